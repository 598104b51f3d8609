export { failure } from "../core/answer.js";
export { type ConformanceOptions, testEngine } from "./conformance.js";
export { type ScriptedEngine, type ScriptedOptions, type ScriptStep, scripted } from "./scripted.js";
