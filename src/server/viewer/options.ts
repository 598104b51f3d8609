import type { AuditSettings } from "../../policy/audit/results.js";

export const DEFAULT_PORT = 8485;
export const DEFAULT_CASES = "kept-cases.jsonl";
export const DEFAULT_CONTRACT = "kept-contract.json";

export interface ViewOptions extends AuditSettings {
  /** One run's folder, or journal files and folders. */
  readonly paths: readonly string[];
  /** `sureline.lock.json` by default, if there is one. */
  readonly lock?: string;
  /** For a journal, the folder that takes labels. For a run, the file of disagreements. */
  readonly labels?: string;
  readonly labeler?: string;
  readonly cases?: string;
  readonly contract?: string;
  readonly host?: string;
  readonly port?: number;
  /** MiB for queries; the rest goes to the temporary folder. */
  readonly memory?: number;
  onFault?(error: unknown): void;
}
