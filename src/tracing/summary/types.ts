import type { JsonObject } from "../../core/json.js";
import type { Interval } from "../../stats/interval.js";

export interface SummaryOptions {
  /** Journal files, folders of them, benchmark runs, or folders of exported Parquet. */
  readonly paths?: readonly string[];
  /** Reads a table of exported Parquet on a Trino server, in place of `paths`. */
  readonly trino?: { readonly url: string; readonly table: string };
  /** Keeps decisions from this time on: an ISO 8601 date or time (UTC unless it says), or an age such as `24h`. */
  readonly since?: string | Date;
  /** Keeps decisions before this time. */
  readonly until?: string | Date;
  /** Adds figures for each window of this length, such as `15m`, `1h` or `1d`. */
  readonly every?: string;
  /** MiB for DuckDB. What does not fit goes to the temporary folder. */
  readonly memory?: number;
}

/** About the answers to one question. A rate is null when it has nothing to measure. */
export interface QuestionFigures {
  /** Results that a gate judged. */
  readonly gated: number;
  readonly accepted: number;
  readonly acceptance_rate: number | null;
  readonly acceptance_interval: Interval | null;
  readonly labelled: number;
  /** Over all labelled results, so that a failure counts as wrong. */
  readonly accuracy: number | null;
  readonly accuracy_interval: Interval | null;
  readonly accuracy_answered: number | null;
  readonly labelled_accepted: number;
  readonly accuracy_accepted: number | null;
  readonly accuracy_accepted_interval: Interval | null;
}

/** DecisionMetrics' fields, under its names, and then ours. */
export interface Figures {
  readonly decisions: number;
  readonly question_types: Readonly<Record<string, number>>;
  readonly backend_evaluations: number;
  readonly model_requests: number;
  readonly forced_decisions: number;
  readonly valid_responses: number;
  readonly errors: Readonly<Record<string, number>>;
  readonly actions: Readonly<Record<string, number>>;
  readonly decisions_without_action_result: number;
  readonly deadline_misses: number;
  readonly action_deadline_misses: number;
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly unknown_usage_requests: number;
  readonly known_estimated_api_cost_usd: number;
  readonly unknown_cost_requests: number;
  /** Failed requests included. */
  readonly median_latency_ms: number | null;
  readonly p95_latency_ms: number | null;
  readonly returned_models: readonly string[];

  readonly failed_decisions: number;
  readonly decisions_with_deadline: number;
  readonly answered_median_latency_ms: number | null;
  readonly answered_p95_latency_ms: number | null;
  /** Over all questions together. */
  readonly acceptance_rate: number | null;
  readonly labelled: number;
  readonly accuracy: number | null;
  /** Only those with a verdict or a label. */
  readonly questions: Readonly<Record<string, QuestionFigures>>;
}

export interface SummaryEntry extends Figures {
  readonly backend: string;
  readonly deployment: string | null;
  readonly requested_model: string | null;
  /** Nobody acted on these decisions. They take the labels of the decisions that they shadow. */
  readonly shadow: boolean;
  readonly phases: Readonly<Record<string, Figures>>;
  /** With `every`: oldest first, and only those that hold a decision. */
  readonly windows?: readonly (Figures & { readonly start: string })[];
}

export interface SummaryRun {
  readonly run_id: string;
  readonly metadata: JsonObject;
  readonly outcome: string | null;
  readonly metrics: JsonObject;
}

export interface Summary {
  readonly schema_version: 1;
  readonly entries: readonly SummaryEntry[];
  readonly runs: readonly SummaryRun[];
  readonly warnings: readonly string[];
}
