import type { ReplayOptions, ReplayResult } from "./replay.js";
import type { Summary, SummaryOptions } from "./summary/types.js";

export type { ActionStatus } from "../journal/events.js";
export { type Journal, type JournalOptions, type LabelOptions, openJournal } from "./journal.js";
export { type AuditOptions, type Recorder, type RecorderOptions, recorder } from "./recorder.js";
export type { TelemetryProviders } from "./registry.js";
export type { Trace, TraceOptions } from "./trace.js";
export type { ReplayOptions, ReplayResult, Summary, SummaryOptions };

/** Volume, latency, cost, actions and accuracy by engine, deployment and phase. */
export async function summarize(options: SummaryOptions): Promise<Summary> {
  return (await import("./summary/summarize.js")).summarize(options);
}

/** Sends packets, or the inputs that a journal kept, to an engine, and journals its answers. */
export async function replay(options: ReplayOptions): Promise<ReplayResult> {
  return (await import("./replay.js")).replay(options);
}
