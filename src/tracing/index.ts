export type { ActionStatus } from "../journal/events.js";
export { type Journal, type JournalOptions, type LabelOptions, openJournal } from "./journal.js";
export { type AuditOptions, type Recorder, type RecorderOptions, recorder } from "./recorder.js";
export type { Trace, TraceOptions } from "./trace.js";
