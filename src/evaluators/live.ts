import { AsyncResource } from "node:async_hooks";
import { hash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { failure } from "../core/answer.js";
import { usageError } from "../core/errors.js";
import { put } from "../core/json.js";
import { checkNames } from "../core/options.js";
import { requireWhole } from "../core/ranges.js";
import { thrownText } from "../core/thrown.js";
import { Attempt, checkEvaluator, type Evaluation, type Evaluator, evaluatorFailure } from "./evaluator.js";
import { Ledger, type LiveBudget } from "./live-budget.js";

export interface LiveOptions<Value> {
  /** The share of ids to evaluate, from 0 to 1. */
  readonly rate: number;
  /** Another salt draws another sample. */
  readonly salt?: string;
  readonly budget?: LiveBudget;
  /** Evaluations at once. 4 by default. */
  readonly concurrency?: number;
  /** Inputs that may wait their turn; more are dropped. 1,000 by default. */
  readonly maxQueued?: number;
  /** For one evaluation. 60,000 by default. */
  readonly timeoutMs?: number;
  /** Gets every verdict, hand-off and failure. What it throws is counted, and goes no further. */
  readonly onResult?: (evaluation: Evaluation<Value>, id: string) => unknown;
}

export interface LiveCounts {
  submitted: number;
  /** Each input in the sample ends in one of the next five. */
  sampled: number;
  verdicts: number;
  handOffs: number;
  failures: number;
  overBudget: number;
  /** The queue was full, it was closed, or the input could not be read. */
  dropped: number;
  /** Inputs without an id, which no stable sample can hold. */
  withoutId: number;
  handlerErrors: number;
}

export interface LiveEvaluation<Input> extends AsyncDisposable {
  /** Returns at once, and never throws. True when the input was queued. */
  readonly submit: (id: string | number, input: Input) => boolean;
  readonly counts: Readonly<LiveCounts>;
  /** Resolves when nothing is queued or running. */
  flush(): Promise<void>;
  /** Takes no more, and finishes what it has. The evaluator stays open. */
  close(): Promise<void>;
}

/** Where an id falls from 0 to 1, in every process and on every day. It is evalr's draw, so a sample carries over. */
export function bucketOf(id: string, salt: string): number {
  return Number.parseInt(hash("sha256", `${salt}\0${id}`).slice(0, 13), 16) / 2 ** 52;
}

const OPTIONS = ["rate", "salt", "budget", "concurrency", "maxQueued", "timeoutMs", "onResult"];
const COUNTED_AS = { verdict: "verdicts", handoff: "handOffs", failure: "failures" } as const;

/** Evaluates a stable sample of traffic in the background, under a budget. */
export function liveEvaluation<Input, Value>(
  evaluator: Evaluator<Input, Value>,
  options: LiveOptions<Value>,
): LiveEvaluation<Input> {
  checkEvaluator("liveEvaluation", evaluator);
  checkNames("liveEvaluation", options, OPTIONS);
  const { rate, salt = "evalr-online", concurrency = 4, maxQueued = 1_000, timeoutMs = 60_000, onResult } = options;
  if (!(typeof rate === "number" && rate >= 0 && rate <= 1))
    throw usageError("rate", "it is not a share.", "Give a number from 0 to 1.");
  requireWhole("concurrency", concurrency, 1, 1_024);
  requireWhole("maxQueued", maxQueued, 1);
  requireWhole("timeoutMs", timeoutMs, 1, 2 ** 31 - 1);
  const ledger = new Ledger(options.budget);
  const counts: LiveCounts = {
    submitted: 0,
    sampled: 0,
    verdicts: 0,
    handOffs: 0,
    failures: 0,
    overBudget: 0,
    dropped: 0,
    withoutId: 0,
    handlerErrors: 0,
  };
  const queue: (() => Promise<void>)[] = [];
  const flushing: (() => void)[] = [];
  let workers = 0;
  let closed = false;

  async function evaluate(id: string, input: Input): Promise<void> {
    const settle = ledger.admit();
    if (!settle) return void counts.overBudget++;
    const evaluation = await withinTime(evaluator, input, timeoutMs);
    settle(evaluation);
    counts[COUNTED_AS[evaluation.status]]++;
    try {
      await onResult?.(evaluation, id);
    } catch (error) {
      const cause = thrownText(`The onResult of ${evaluator.name}`, error);
      if (counts.handlerErrors++ === 0) process.emitWarning(`A result was lost. ${cause}`, "SurelineWarning");
    }
  }

  /** A turn before each input lets the application go first, even past an engine that never waits. */
  async function work(): Promise<void> {
    for (await nextTurn(); queue.length > 0; await nextTurn()) await queue.shift()!();
    if (--workers === 0) for (const resume of flushing.splice(0)) resume();
  }

  function turnAway(why: keyof LiveCounts): false {
    counts[why]++;
    return false;
  }

  function submit(id: string | number, input: Input): boolean {
    counts.submitted++;
    if (!((typeof id === "string" && id !== "") || Number.isFinite(id))) return turnAway("withoutId");
    if (bucketOf(String(id), salt) >= rate) return false;
    counts.sampled++;
    if (ledger.exhausted) return turnAway("overBudget");
    if (closed || queue.length >= maxQueued) return turnAway("dropped");
    let copy: Input;
    try {
      copy = snapshot(input, new Map());
    } catch {
      return turnAway("dropped");
    }
    // Its span joins the trace of the request that submitted it.
    const origin = new AsyncResource("sureline.live");
    queue.push(() => origin.runInAsyncScope(evaluate, null, String(id), copy));
    if (workers < (ledger.oneAtATime ? 1 : concurrency)) {
      workers++;
      void work();
    }
    return true;
  }

  async function flush(): Promise<void> {
    if (workers > 0) await new Promise<void>((resume) => flushing.push(resume));
  }
  function close(): Promise<void> {
    closed = true;
    return flush();
  }
  return { submit, counts, flush, close, [Symbol.asyncDispose]: close };
}

/** Gives up on an evaluator that ignores its signal too. What such a call cost is unknown. */
async function withinTime<Input, Value>(
  evaluator: Evaluator<Input, Value>,
  input: Input,
  timeoutMs: number,
): Promise<Evaluation<Value>> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      controller.abort();
      reject(controller.signal.reason);
    }, timeoutMs);
  });
  try {
    return await Promise.race([evaluator.evaluate(input, { signal: controller.signal }), late]);
  } catch (error) {
    const timedOut = failure("unavailable", "timeout", `There was no result within ${timeoutMs / 1000} s.`);
    const failed = new Attempt(evaluator).failed(controller.signal.aborted ? timedOut : evaluatorFailure(error));
    return { ...failed, latencyMs: null, costUsd: null };
  } finally {
    clearTimeout(timer);
  }
}

/** The application goes on editing its lists and objects while they wait. Text is shared, not copied. */
function snapshot<T>(value: T, copies: Map<unknown, unknown>): T {
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value) as T;
  if (![Object.prototype, Array.prototype, null].includes(Object.getPrototypeOf(value))) return value;
  const copy = (Array.isArray(value) ? [] : {}) as Record<string, unknown>;
  copies.set(value, copy);
  for (const key of Object.keys(value)) put(copy, key, snapshot((value as typeof copy)[key], copies));
  return copy as T;
}
