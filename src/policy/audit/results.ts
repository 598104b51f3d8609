export type AuditVerdict = "holds" | "broken" | "too early";

export interface AuditSettings {
  /** Only decisions from this time (2027-01-31T09:00Z) or age (30d) on. Choose it before you see their labels. */
  readonly since?: string | Date;
  /** The days in which a sound policy has at most a 5% chance of being called broken. 365 by default. */
  readonly horizon?: number;
  /** The days that a drawn decision may wait for its label before it counts against `holds`. 7 by default. */
  readonly grace?: number;
}

export interface JournalAuditOptions extends AuditSettings {
  /** Journal files, or folders of them. */
  readonly paths: readonly string[];
  /** `sureline.lock.json` by default. */
  readonly lock?: string;
  /** MiB for queries; the rest goes to the temporary folder. */
  readonly memory?: number;
}

/** One promise of a policy, and what the sample says of it. */
export interface ClaimResult {
  /** `error`: among accepted answers. `confirm_error`: among those and the confirm band. The others are a guard's. */
  readonly measure: "error" | "confirm_error" | "false_positive_rate" | "miss_rate";
  /** The stage of a cascade, when each has its own target. */
  readonly stage: string | null;
  /** The answer, when it has its own target. */
  readonly option: string | null;
  readonly target: number;
  readonly verdict: AuditVerdict;
  readonly reason: string;
  readonly decisions: number;
  readonly drawn: number;
  readonly labelled: number;
  readonly errors: number;
  /** The time of the last draw that `estimate` and `upper_bound` cover. */
  readonly through: string | null;
  /** Draws up to then that have no label. */
  readonly gaps: number;
  /** The weighted rate if every gap is right, and if every gap is wrong. */
  readonly estimate: readonly [low: number, high: number] | null;
  readonly upper_bound: number | null;
  /** When it is broken: the stretch of draws that raised the alarm. */
  readonly alarm: {
    readonly from: string;
    readonly at: string;
    readonly drawn: number;
    readonly errors: number;
  } | null;
}

/** A change that shows without labels. */
export interface AuditFlag {
  readonly kind: "new_model" | "question_changed" | "coverage" | "answer_mix" | "shadow_disagreement";
  readonly message: string;
}

export interface PolicyAudit {
  readonly policy: string;
  readonly question: string;
  readonly engine: string;
  readonly verdict: AuditVerdict;
  readonly decisions: number;
  readonly accepted: number;
  /** Drawn decisions that have no label. */
  readonly waiting: number;
  /** Labels that were corrected to agree with the model, with its answer in sight. They count as right. */
  readonly conceded: number;
  /** Labels on decisions that were not drawn. They count for nothing. */
  readonly volunteered: number;
  readonly claims: readonly ClaimResult[];
  readonly flags: readonly AuditFlag[];
}

export interface AuditReport {
  readonly verdict: AuditVerdict;
  /** The chance of a false `holds` ever, and of a false `broken` within the horizon, for each policy. */
  readonly risk: number;
  readonly horizon_days: number;
  readonly grace_days: number;
  /** Those that the journal's decisions were gated by. */
  readonly policies: readonly PolicyAudit[];
  readonly warnings: readonly string[];
}

/** One break is enough, and `holds` needs them all. */
export function overall(parts: readonly { readonly verdict: AuditVerdict }[]): AuditVerdict {
  if (parts.some(({ verdict }) => verdict === "broken")) return "broken";
  return parts.length > 0 && parts.every(({ verdict }) => verdict === "holds") ? "holds" : "too early";
}
