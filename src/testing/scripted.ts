import { defineEngine, type Reply } from "../core/define-engine.js";
import { type DecisionRequest, type Engine, wrapEngine } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { FREE } from "../core/price.js";
import {
  type FunctionRequest,
  functionRequest,
  type GivenAnswers,
  readGiven,
} from "../engines/adapters/from-function.js";

/** What a function of `fromFunction` would return. */
export type ScriptStep = GivenAnswers;

export interface ScriptedOptions {
  readonly name?: string;
  readonly model?: string;
  /** What each call reports. It does not wait. */
  readonly latencyMs?: number;
  readonly costUsd?: number | null;
}

export interface ScriptedEngine extends Engine {
  /** Every request that it was given, in order. */
  readonly requests: readonly DecisionRequest[];
}

/** An engine for tests. It takes a list's steps in turn and then repeats the last, or asks a function for each. */
export function scripted(
  script: readonly ScriptStep[] | ((request: FunctionRequest, call: number) => ScriptStep | Promise<ScriptStep>),
  { name = "scripted", model = "scripted-1", latencyMs = 0, costUsd = 0 }: ScriptedOptions = {},
): ScriptedEngine {
  if (typeof script !== "function" && !(Array.isArray(script) && script.length > 0)) {
    throw usageError("scripted", "it has no script.", "Give a list of steps, or a function.");
  }
  const requests: DecisionRequest[] = [];
  let calls = 0;
  const engine = defineEngine({
    name,
    info: { provider: "scripted", model, price: costUsd === 0 ? FREE : undefined },
    async answer(ask): Promise<Reply> {
      const call = calls++;
      const step =
        typeof script === "function"
          ? await script(functionRequest(ask), call)
          : script[Math.min(call, script.length - 1)];
      return { model, latencyMs, costUsd, answers: readGiven(ask, step) };
    },
  });
  const recording = wrapEngine(engine, (request, options) => {
    requests.push(request);
    return engine.decide(request, options);
  });
  return { ...recording, requests };
}
