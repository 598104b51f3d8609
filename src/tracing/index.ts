import { optionCheck } from "../core/options.js";
import type { ReplayOptions, ReplayResult } from "./replay.js";
import type { Summary, SummaryOptions } from "./summary/types.js";

export type { ActionStatus } from "../journal/events.js";
export { type Journal, type JournalOptions, type LabelOptions, openJournal } from "./journal.js";
export { type AuditOptions, type Recorder, type RecorderOptions, recorder } from "./recorder.js";
export type { TelemetryProviders } from "./registry.js";
export type { Trace, TraceOptions } from "./trace.js";
export type { ReplayOptions, ReplayResult, Summary, SummaryOptions };

const checkSummary = optionCheck<SummaryOptions>("summarize")("paths", "trino", "since", "until", "every", "memory");

/** Volume, latency, cost, actions and accuracy by engine, deployment and phase. */
export async function summarize(options: SummaryOptions): Promise<Summary> {
  checkSummary(options);
  return (await import("./summary/summarize.js")).summarize(options);
}

const checkReplay = optionCheck<ReplayOptions>("replay")(
  "input",
  "engine",
  "out",
  "limit",
  "maxCost",
  "concurrency",
  "cadenceMs",
  "deadlineMs",
  "recordInputs",
  "signal",
  "onProgress",
);

/** Sends packets, or the inputs that a journal kept, to an engine, and journals its answers. */
export async function replay(options: ReplayOptions): Promise<ReplayResult> {
  checkReplay(options);
  return (await import("./replay.js")).replay(options);
}
