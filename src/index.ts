/// <reference lib="esnext.disposable" preserve="true" />
export * from "./bench/index.js";
export * from "./contracts/index.js";
export type { Answer, ChoiceAnswer, Failure, FailureKind, NoulAnswer, Result, ScoreAnswer } from "./core/answer.js";
export { defineEngine } from "./core/define-engine.js";
export type { Call, DecideOptions, Decision, DecisionRequest, Engine, EngineInfo, Price } from "./core/engine.js";
export { SurelineError } from "./core/errors.js";
export type { ChoiceQuestion, NoulQuestion, Question, Questions, ScoreQuestion, State } from "./core/question.js";
export * from "./engines/embedded/index.js";
export * from "./engines/index.js";
export * from "./evaluators/index.js";
export * from "./policy/index.js";
export * from "./report/index.js";
export * from "./server/index.js";
export * from "./stats/index.js";
export * from "./suite/index.js";
export * from "./tracing/index.js";
