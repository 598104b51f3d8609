import type { DecideOptions } from "../core/engine.js";
import { usageError } from "../core/errors.js";

export interface TraceOptions extends DecideOptions {
  /** The part of the application that asks. Summaries and metrics are split by it, so keep to a few names. */
  readonly phase?: string;
  /** Your own name for what was observed, such as a ticket or a frame. */
  readonly observationId?: string | number;
  /** When the state was observed, from `performance.now()` or `Date.now()`. By default, the start of the call. */
  readonly observedAt?: number;
  /** Counted from the observation. Missing it is recorded and cancels nothing: pass a `signal` for that. */
  readonly deadlineMs?: number;
}

/** What a recorder adds to a decision. Times are on the clock of `performance.now()`. */
export interface Trace {
  readonly id: string;
  readonly phase: string;
  readonly observedAt: number;
  readonly decidedAt: number;
  readonly deadlineMs: number | null;
  /** It was drawn for audit, so someone should label it. */
  readonly sampled: boolean;
  /** False when the journal could not take it. */
  readonly recorded: boolean;
  /** Whether the deadline has passed by now. */
  expired(): boolean;
}

/** A decision from a recorder. Behind a gate, an answer that was handed over has no `value`. */
export type TracedDecision = Trace & {
  readonly answers: Readonly<Record<string, { readonly ok: boolean; readonly value?: unknown }>>;
};

export const DEFAULT_PHASE = "decision";
/** No process has run this many milliseconds, and the calendar passed it in 2001. */
const CALENDAR_TIMES = 1e12;
const CLOCK_SKEW_MS = 1_000;

/** Checks the options of one call, and gives the time of its observation. */
export function observationTime({ phase, observedAt, deadlineMs }: TraceOptions, now: number): number {
  if (phase !== undefined && (typeof phase !== "string" || phase === "")) {
    throw usageError("phase", "it is not a name.", "Give some text, or leave it out.");
  }
  if (deadlineMs !== undefined && !(Number.isFinite(deadlineMs) && deadlineMs > 0)) {
    throw usageError("deadlineMs", "it is not a length of time.", "Give milliseconds, above 0.");
  }
  if (observedAt === undefined) return now;
  const age = (observedAt > CALENDAR_TIMES ? Date.now() : now) - observedAt;
  if (!(Number.isFinite(age) && age >= -CLOCK_SKEW_MS)) {
    throw usageError("observedAt", "it is not a time in the past.", "Take it from performance.now() or Date.now().");
  }
  return now - Math.max(0, age);
}
