import type { FailureKind } from "../core/answer.js";
import type { QuestionType } from "../core/question.js";
import type { Interval } from "../stats/interval.js";

// These are the keys of `bench --json`. Intervals are at 95%, and a figure with nothing to measure is null.

export interface Slice {
  readonly kind: string;
  /** Labelled cases. */
  readonly cases: number;
  readonly accuracy: number | null;
  readonly accuracy_interval: Interval | null;
}

export interface ScoreMetrics {
  readonly within_one: number | null;
  readonly within_one_interval: Interval | null;
  readonly mae: number | null;
  readonly spearman: number | null;
  readonly kappa: number | null;
  /** With quadratic weights. */
  readonly weighted_kappa: number | null;
}

export interface NoulMetrics {
  readonly precision: number | null;
  readonly precision_interval: Interval | null;
  readonly recall: number | null;
  readonly recall_interval: Interval | null;
  readonly auroc: number | null;
}

/** Each figure has its interval beside it, as `recall` has `recall_interval`. */
export type Rates<Name extends string> = { readonly [Key in Name]: number | null } & {
  readonly [Key in Name as `${Key}_interval`]: Interval | null;
};

/** Means over the queries that have a relevant candidate, at the ranking's `k`. */
export type OrderMetrics = Rates<"ndcg" | "precision" | "recall" | "mrr">;

/** A paired difference between two orders of the same queries. */
export interface Gain {
  readonly difference: number;
  readonly interval: Interval;
  readonly p_value: number;
}

export interface RankingResult extends OrderMetrics, Rates<"rerank_rate"> {
  readonly k: number;
  /** Labelled queries with no relevant candidate. No order is better than another, so they are not scored. */
  readonly without_relevant: number;
  /** The same queries, in the order that they came in. */
  readonly original: OrderMetrics;
  readonly ndcg_gain: Gain | null;
  readonly precision_gain: Gain | null;
}

export interface GuardResult
  extends Rates<"precision" | "recall" | "specificity" | "f1" | "warning_rate" | "quarantine_rate"> {
  /** These count every repeat. A failure is a false negative on a yes, and in no cell on a no. */
  readonly true_positives: number;
  readonly false_positives: number;
  readonly false_negatives: number;
  readonly true_negatives: number;
}

export interface FailureCause {
  readonly kind: FailureKind;
  readonly code: string;
  readonly count: number;
  readonly message: string;
}

export interface AnsweringModel {
  /** The stage, inside a cascade. */
  readonly engine: string;
  readonly model: string | null;
  readonly answered: number;
  readonly accuracy_answered: number | null;
}

/** One engine on one question. */
export interface EngineResult extends Partial<ScoreMetrics>, Partial<NoulMetrics> {
  readonly engine: string;
  readonly question: string;
  readonly type: QuestionType;
  /** `partial`: the run stopped before asking everything. `incomplete`: over 5% was unavailable. */
  readonly status: "complete" | "partial" | "incomplete";
  /** From 1, by accuracy, or for a ranking by NDCG. Null when incomplete or without labels. */
  readonly rank: number | null;
  /** Cases asked, and how many of them have a label. */
  readonly cases: number;
  readonly labelled: number;
  readonly planned_cases: number;
  /** These count every repeat. */
  readonly asked: number;
  readonly answered: number;
  readonly correct: number;
  readonly failures: Readonly<Record<FailureKind, number>>;
  readonly failure_causes: readonly FailureCause[];
  /** Invalid, refused or unsupported at first, and answered when the run was resumed. */
  readonly answered_on_resume: number;
  readonly accuracy: number | null;
  readonly accuracy_interval: Interval | null;
  readonly accuracy_answered: number | null;
  readonly ece: number | null;
  readonly brier: number | null;
  readonly log_loss: number | null;
  /** Labelled answers that lack a probability, and so are not in the ECE. */
  readonly without_probability: number;
  readonly latency_ms: { readonly p50: number | null; readonly p95: number | null };
  readonly usd_per_1k: number | null;
  /** Attempts that brought no reply and may have been billed. */
  readonly unpriced_attempts: number;
  /** How often two repeats of a case give the same answer. */
  readonly repeat_agreement: number | null;
  readonly repeat_agreement_interval: Interval | null;
  readonly distinct_answers: number;
  readonly truncated: number;
  readonly self_reported: boolean;
  readonly out_of_fold: boolean;
  readonly models: readonly AnsweringModel[];
  readonly slices: readonly Slice[];
  /** For a ranking. Its cases are then queries, and one is correct when its first candidate is relevant. */
  readonly ranking?: RankingResult;
  /** For a noul whose policy is a guard, at lines that are not calibrated. */
  readonly guard?: GuardResult;
}

/** Two engines on the labelled cases that both were asked. `a` is ranked above `b`. */
export interface Comparison {
  readonly question: string;
  readonly a: string;
  readonly b: string;
  readonly cases: number;
  readonly metric: "accuracy" | "ndcg";
  /** That of `a` minus that of `b`. */
  readonly difference: number;
  readonly interval: Interval;
  readonly p_value: number;
  readonly tie: boolean;
}

export interface RunResults {
  readonly v: 1;
  readonly name: string;
  /** The run's folder. */
  readonly run: string;
  readonly dataset_hash: string;
  readonly cases: number;
  readonly repeats: number;
  /** False when the run stopped before asking everything. */
  readonly complete: boolean;
  /**
   * Why it is not complete: `limit`, `cost_limit`, `unknown_cost`, `interrupted`, or `other_engines` when only engines
   * that the latest command did not name have work left.
   */
  readonly stopped: string | null;
  readonly spent_usd: number;
  /** Calls that may have been billed, and that `spent_usd` leaves out since their cost is unknown. */
  readonly unpriced_calls: number;
  /** By question, best first. */
  readonly results: readonly EngineResult[];
  readonly comparisons: readonly Comparison[];
  readonly warnings: readonly string[];
}
