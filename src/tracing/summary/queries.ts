import { NO_OPTION } from "../../core/question.js";
import { ACCEPTED, IS_TRUTH } from "../../journal/sql/columns.js";
import type { Period } from "./period.js";

/** Somewhere that holds the table of events, with the little in which its SQL differs from the other's. */
export interface Warehouse {
  readonly table: string;
  /** A `FROM` item with a row for each `answer` of these decisions, which it names `d`. */
  eachAnswer(decisions: string): string;
  lengthOf(list: string): string;
  /** What to partition a window by, to tell apart the values of these columns. */
  partition(columns: string): string;
  /** The column by which events come in the order that they were read or written. */
  readonly readingOrder: "seq" | "written_ms";
  rows<Row>(sql: string): Promise<Row[]>;
}

/** The decisions that are counted together. */
export interface Slice {
  readonly engine: string;
  readonly deployment: string | null;
  readonly requested_model: string | null;
  readonly shadow: boolean;
  readonly phase: string | null;
  readonly window_ms: number | null;
}

export interface IntegrityRow {
  readonly repeated_decision: string | null;
  readonly repeated_action: string | null;
  /** DecisionMetrics' journals may hold neither a repeated action nor a stray one. */
  readonly their_repeated_action: string | null;
  readonly their_stray_action: string | null;
  readonly stray_actions: number;
  readonly stray_labels: number;
  readonly labelled: number;
  readonly self_labelled: number;
}

export interface CountRow extends Slice {
  readonly status: string;
  readonly forced: boolean;
  readonly action: string | null;
  readonly question_types: readonly string[] | null;
  readonly error_codes: readonly string[] | null;
  readonly models: readonly string[] | null;
  readonly first_seen: number;
  readonly decisions: number;
  readonly requests: number | null;
  readonly valid_responses: number | null;
  readonly with_deadline: number;
  readonly deadline_misses: number;
  readonly action_deadline_misses: number;
  readonly input_tokens: number | null;
  readonly output_tokens: number | null;
  readonly unknown_usage_requests: number | null;
  readonly known_cost_usd: number | null;
  readonly unknown_cost_requests: number | null;
  readonly gated: number;
}

export interface LatencyRow extends Slice {
  readonly median: number | null;
  readonly p95: number | null;
  readonly answered_median: number | null;
  readonly answered_p95: number | null;
}

export interface AnswerRow extends Slice {
  readonly question: string;
  readonly gated: number;
  readonly accepted: number;
  readonly labelled: number;
  readonly correct: number;
  readonly labelled_answered: number;
  readonly labelled_accepted: number;
  readonly correct_accepted: number;
  /** Labels that name none of the question's outcomes. */
  readonly foreign_labels: number;
}

export interface RunRow {
  readonly run_id: string;
  readonly event: "run_start" | "run_outcome";
  readonly metadata: string | null;
  readonly outcome: string | null;
  readonly metrics: string | null;
}

export const MOST_GROUPS = 100_000;

const ENTRY = "engine, deployment, requested_model, shadow";
const SLICE = `${ENTRY}, phase, window_ms`;
const NEWEST_FIRST = "ORDER BY written_ms DESC, seq DESC";

const countIf = (test: string): string => `count(CASE WHEN ${test} THEN 1 END)`;
const least = (value: string, test: string): string => `min(CASE WHEN ${test} THEN ${value} END)`;
const total = (column: string): string => `sum(${column}) AS ${column}`;

/** The queries behind a summary, written once for DuckDB and Trino. No text from a user or a journal goes into them. */
export class SummaryQueries {
  private readonly decisions: string;
  private readonly inPeriod: string;

  constructor(
    private readonly warehouse: Warehouse,
    private readonly period: Period,
  ) {
    const { since, until, every } = period;
    const bounds = [since !== undefined && `written_ms >= ${since}`, until !== undefined && `written_ms < ${until}`];
    this.inPeriod = bounds.filter(Boolean).join(" AND ") || "true";
    const window = every ? `written_ms - written_ms % ${every}` : "0";
    this.decisions = `(SELECT *, shadow_of IS NOT NULL AS shadow, ${window} AS window_ms
      FROM ${warehouse.table} WHERE event = 'decision' AND ${this.inPeriod})`;
  }

  async integrity(): Promise<IntegrityRow> {
    const [row] = await this.warehouse.rows<IntegrityRow>(`SELECT
        ${least("decision_id", "decisions > 1")} AS repeated_decision,
        ${least("decision_id", "actions > 1")} AS repeated_action,
        ${least("decision_id", "their_actions > 1")} AS their_repeated_action,
        ${least("decision_id", "their_actions > 0 AND decisions = 0")} AS their_stray_action,
        ${countIf("actions > 0 AND decisions = 0")} AS stray_actions,
        ${countIf("labels > 0 AND decisions = 0")} AS stray_labels,
        ${countIf("labels > 0 AND decisions > 0")} AS labelled,
        ${countIf("self_labels > 0")} AS self_labelled
      FROM (SELECT decision_id, ${countIf("event = 'decision'")} AS decisions, ${countIf("event = 'action'")} AS actions,
          ${countIf("event = 'action' AND format <> 'sureline'")} AS their_actions, ${countIf(IS_TRUTH)} AS labels,
          ${countIf("event = 'label' AND source = 'self'")} AS self_labels
        FROM ${this.warehouse.table} WHERE decision_id IS NOT NULL GROUP BY decision_id) ids`);
    return row!;
  }

  /** Finding the latest action is dear, and is done only when a decision has several. */
  counts(repeatedActions: boolean): Promise<CountRow[]> {
    const rank = repeatedActions ? `row_number() OVER (PARTITION BY decision_id ${NEWEST_FIRST})` : "1";
    const keys = `${SLICE}, status, forced, action, question_types, error_codes, models`;
    const totals = ["requests", "valid_responses", "input_tokens", "output_tokens", "known_cost_usd"];
    // An action recorded by id alone is timed by the two events' clocks.
    const actedLate = "action IS NOT NULL AND coalesce(action_late, action_ms - written_ms > time_left_ms)";
    return this.warehouse.rows(`SELECT ${keys}, min(${this.warehouse.readingOrder}) AS first_seen, count(*) AS decisions,
        ${[...totals, "unknown_usage_requests", "unknown_cost_requests"].map(total).join(", ")},
        ${countIf("time_left_ms IS NOT NULL")} AS with_deadline,
        ${countIf("requests > 0 AND deadline_missed")} AS deadline_misses,
        ${countIf(actedLate)} AS action_deadline_misses,
        ${countIf("gated")} AS gated
      FROM ${this.decisions} d LEFT JOIN (
        SELECT * FROM (SELECT decision_id AS acted_on, status AS action, deadline_missed AS action_late,
            written_ms AS action_ms, ${rank} AS recency
          FROM ${this.warehouse.table} WHERE event = 'action') ranked WHERE recency = 1
      ) a ON acted_on = decision_id
      GROUP BY ${keys} LIMIT ${MOST_GROUPS + 1}`);
  }

  /**
   * Exact percentiles, from running counts of each distinct latency. DuckDB's own hold every value in memory, and
   * Trino's are approximate. A row's `phase` or `window_ms` is null when it covers them all.
   */
  latencies(): Promise<LatencyRow[]> {
    const sets = ["", ", phase", ...(this.period.every ? [", window_ms"] : [])];
    const window = this.period.every ? "window_ms" : "CAST(NULL AS BIGINT) AS window_ms";
    const slice = this.warehouse.partition(SLICE);
    const running = (n: string): string => `sum(${n}) OVER (PARTITION BY ${slice} ORDER BY latency_ms
      ROWS UNBOUNDED PRECEDING) AS ${n}_so_far, sum(${n}) OVER (PARTITION BY ${slice}) AS ${n}_total`;
    const reaching = (n: string, test: string): string => least("latency_ms", `${n} > 0 AND ${n}_so_far ${test}`);
    const percentiles = (n: string, prefix: string): string =>
      `(${reaching(n, `* 2 >= ${n}_total`)} + ${reaching(n, `* 2 > ${n}_total`)}) / 2 AS ${prefix}median,
       ${reaching(n, `* 100 >= 95 * ${n}_total`)} AS ${prefix}p95`;
    return this.warehouse.rows(`SELECT ${SLICE}, ${percentiles("sent", "")}, ${percentiles("answered", "answered_")}
      FROM (SELECT *, ${running("sent")}, ${running("answered")}
        FROM (SELECT ${ENTRY}, phase, ${window}, latency_ms, count(*) AS sent, ${countIf("status = 'ok'")} AS answered
          FROM ${this.decisions} d WHERE requests > 0 AND latency_ms IS NOT NULL
          GROUP BY GROUPING SETS (${sets.map((set) => `(${ENTRY}${set}, latency_ms)`).join(", ")})) histogram) running
      GROUP BY ${SLICE}`);
  }

  answers(): Promise<AnswerRow[]> {
    const { table, eachAnswer, lengthOf } = this.warehouse;
    const correct = "answer_status = 'ok' AND (answer_value = truth OR contains(also_right, answer_value))";
    // As a WITH query that is named twice, DuckDB would store it whole.
    const results = `(SELECT ${SLICE.replace(/\w+/g, "d.$&")}, coalesce(d.shadow_of, d.decision_id) AS about,
          ${lengthOf("d.question_types")} = 1 AS alone, answer.question AS asked, answer.question_hash AS asked_hash,
          answer.status AS answer_status, answer.value AS answer_value, answer.band AS band
        FROM ${eachAnswer(this.decisions)}) results`;
    const counts = {
      gated: "count(band)",
      accepted: countIf(ACCEPTED),
      labelled: "count(truth)",
      correct: countIf(correct),
      labelled_answered: countIf("truth IS NOT NULL AND answer_status = 'ok'"),
      labelled_accepted: countIf(`truth IS NOT NULL AND ${ACCEPTED}`),
      correct_accepted: countIf(`${correct} AND ${ACCEPTED}`),
    };
    const isForeign = `NOT shadow AND truth <> '${NO_OPTION}' AND NOT contains(outcomes, truth)`;
    // The options are joined after counting, since each join of all the labels takes its share of the memory.
    return this.warehouse.rows(`WITH labels AS (
        SELECT about AS label_about, asked AS label_asked, expected AS truth, acceptable AS also_right,
          row_number() OVER (PARTITION BY about, asked ${NEWEST_FIRST}) AS recency
        FROM ${results} JOIN (SELECT decision_id, question, expected, acceptable, written_ms, seq
          FROM ${table} WHERE ${IS_TRUTH}) l ON decision_id = about AND (question = asked OR (question IS NULL AND alone))
        WHERE NOT shadow
      ), options AS (
        SELECT question_hash, arbitrary(outcomes) AS outcomes FROM ${table} WHERE event = 'question' GROUP BY question_hash
      ), counted AS (
        SELECT ${SLICE}, asked, CASE WHEN truth IS NOT NULL THEN asked_hash END AS labelled_hash, truth,
          ${Object.entries(counts)
            .map(([name, sql]) => `${sql} AS ${name}`)
            .join(", ")}
        FROM ${results} LEFT JOIN (SELECT * FROM labels WHERE recency = 1) latest ON label_about = about AND label_asked = asked
        WHERE band IS NOT NULL OR truth IS NOT NULL
        GROUP BY ${SLICE}, asked, CASE WHEN truth IS NOT NULL THEN asked_hash END, truth
      )
      SELECT ${SLICE}, asked AS question, ${Object.keys(counts).map(total).join(", ")},
        sum(CASE WHEN ${isForeign} THEN labelled ELSE 0 END) AS foreign_labels
      FROM counted LEFT JOIN options ON question_hash = labelled_hash
      GROUP BY ${SLICE}, asked`);
  }

  /** How many labels name none of their decision's questions, or none at all when it had several. */
  async unplacedLabels(): Promise<number> {
    const { table, eachAnswer, lengthOf } = this.warehouse;
    const placed = `question = answer.question OR (question IS NULL AND ${lengthOf("question_types")} = 1)`;
    const labelled = `(SELECT decision_id, l.question, answers, question_types FROM ${this.decisions} asked
      JOIN (SELECT DISTINCT decision_id, question FROM ${table} WHERE ${IS_TRUTH}) l USING (decision_id))`;
    const [row] = await this.warehouse.rows<{ labels: number }>(`SELECT count(*) AS labels FROM (SELECT 1 AS one
      FROM ${eachAnswer(labelled)} GROUP BY decision_id, question HAVING ${countIf(placed)} = 0) unplaced`);
    return row!.labels;
  }

  runs(): Promise<RunRow[]> {
    const { table } = this.warehouse;
    const active = this.inPeriod === "true" ? "true" : `run_id IN (SELECT run_id FROM ${table} WHERE ${this.inPeriod})`;
    return this.warehouse.rows(`SELECT run_id, event, metadata, outcome, metrics FROM ${table}
      WHERE event IN ('run_start', 'run_outcome') AND ${active} ORDER BY ${this.warehouse.readingOrder}, seq`);
  }
}
