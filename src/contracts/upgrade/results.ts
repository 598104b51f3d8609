import type { Policy } from "../../policy/lock.js";
import type { Interval } from "../../stats/interval.js";

export interface UpgradeOptions {
  /** The folder that `bench` wrote; or two of them, the baseline's and then the candidate's. */
  readonly run: string | readonly [from: string, to: string];
  /** The baseline engine. It may be left out where each of two runs has one engine. */
  readonly from?: string;
  /** The candidate engine. */
  readonly to?: string;
  /** The loss of accuracy that can be borne, as a share. 0.02 by default. */
  readonly margin?: number;
  /** Judges only these questions. */
  readonly questions?: readonly string[];
  /** A file of disagreements with `expected` filled in. */
  readonly labels?: string;
  /** Where unlabelled disagreements go. By default, `disagreements.jsonl` in the candidate's run. */
  readonly out?: string;
  /** Adds each case's text to that file. */
  readonly includeText?: boolean;
  /** The deployed lock file, which is never changed. */
  readonly lock?: string;
  /** Where the candidate's lock goes. By default, `upgraded.lock.json` in the candidate's run. */
  readonly newLock?: string;
}

export type UpgradeVerdict = "pass" | "fail" | "inconclusive";

/** What the verdict on accuracy rests on. docs/upgrade.md explains each. */
export type UpgradeReason =
  | "within_margin"
  | "any_labels"
  | "worse"
  | "needs_cases"
  | "needs_labels"
  | "several_questions"
  | "baseline_outage"
  | "incomplete"
  | "no_cases";

/** What the candidate would do under the deployed policy for a question. */
export interface LockVerdict {
  /** `retune`: it is safe under `new_policy`, whose threshold differs. */
  readonly verdict: "drop-in" | "retune" | "worse" | "inconclusive";
  /** Cases on which the application would do something else, at the deployed threshold. */
  readonly changed_actions: number;
  readonly now_acts: number;
  readonly now_defers: number;
  readonly acts_differently: number;
  readonly threshold: number | null;
  /** The share of cases acted on, at the deployed threshold. */
  readonly coverage: { readonly from: number | null; readonly to: number | null };
  /** The candidate, calibrated to the deployed targets. */
  readonly new_policy: Pick<Policy, "status" | "reason" | "threshold" | "error_bound" | "confidence_level"> & {
    readonly coverage: number | null;
  };
}

export interface QuestionVerdict {
  readonly question: string;
  readonly verdict: UpgradeVerdict;
  readonly reason: UpgradeReason;
  /** About how many more cases, or groups, would settle it if the rates held; and which way. */
  readonly further_cases: number | null;
  readonly further_verdict: "pass" | "fail" | null;
  /** Those that both engines were asked. */
  readonly cases: number;
  readonly labelled: number;
  /** Null unless every case is labelled: those chosen for labelling are no fair sample. */
  readonly accuracy: { readonly from: number | null; readonly to: number | null };
  /** The candidate's accuracy less the baseline's, with its 95% interval. */
  readonly difference: number | null;
  readonly interval: Interval | null;
  /** Cases on which the candidate is right more often, and less often. */
  readonly gained: number;
  readonly lost: number;
  readonly baseline_outages: number;
  /** Cases that the engines answer differently, and how many of those lack a label. */
  readonly differing: number;
  readonly to_label: number;
  /** The chance that the two give different answers to a case. */
  readonly disagreement: number | null;
  readonly disagreement_interval: Interval | null;
  /** The same chance between two repeats of the baseline. Null without repeats. */
  readonly noise: number | null;
  readonly noise_interval: Interval | null;
  /** Present when a lock was given, and has a policy for the question. */
  readonly lock?: LockVerdict;
  /** Present for a guard, when no lock was given. */
  readonly guard?: { readonly recall: RateVerdict; readonly specificity: RateVerdict };
}

/** The same test, on the labelled yeses or the labelled noes alone. */
export type RateVerdict = Pick<QuestionVerdict, "verdict" | "cases" | "difference" | "interval">;

export interface UpgradeEngine {
  readonly engine: string;
  readonly run: string;
  /** The models that answered. */
  readonly models: readonly string[];
  /** It was unavailable too often for a verdict. */
  readonly incomplete: boolean;
}

/** What `upgrade --json` prints. */
export interface UpgradeReport {
  readonly v: 1;
  readonly verdict: UpgradeVerdict;
  readonly from: UpgradeEngine;
  readonly to: UpgradeEngine;
  readonly margin: number;
  readonly questions: readonly QuestionVerdict[];
  /** The file of cases to label, when one was written. */
  readonly disagreements: { readonly path: string; readonly cases: number } | null;
  /** The candidate's lock file, when one was written. */
  readonly new_lock: string | null;
  readonly warnings: readonly string[];
}
