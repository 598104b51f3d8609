import { optionCheck } from "../core/options.js";
import type { AuditReport, JournalAuditOptions } from "./audit/results.js";
import type { CalibrateOptions, Calibration } from "./calibrate.js";

export type { Band } from "../core/band.js";
export { type Cascaded, type CascadeOptions, cascade } from "../engines/wrappers/cascade.js";
export { type Gate, type Gated, type GatedDecision, type GatedResult, gate } from "./gate.js";
export { type LoadedGate, type LoadGateOptions, loadGate } from "./load-gate.js";
export { type Lock, type Policy, readLock } from "./lock.js";
export { type Reranked, type RerankRequest, rerank } from "./rerank.js";
export type { Reason, Verdict } from "./verdict.js";
export type { AuditReport, CalibrateOptions, Calibration, JournalAuditOptions };

/** Fits a policy for each engine and question of a run, chooses among them, and updates the lock file. */
export async function calibrate(options: CalibrateOptions): Promise<Calibration> {
  return (await import("./calibrate.js")).calibrateFolder(options);
}

const checkAudit = optionCheck<JournalAuditOptions>("audit")("paths", "lock", "memory", "since", "horizon", "grace");

/** Judges a lock by the labelled random sample in some journals. */
export async function audit(options: JournalAuditOptions): Promise<AuditReport> {
  checkAudit(options);
  return (await import("./audit/audit.js")).auditJournals(options);
}
