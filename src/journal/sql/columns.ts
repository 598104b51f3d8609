import { ACCEPTED_BANDS } from "../../core/band.js";
import { inputError } from "../../core/errors.js";
import { RESTORE } from "../read.js";

const BRIEF_ANSWER = `question VARCHAR, question_hash VARCHAR, status VARCHAR, value VARCHAR, band VARCHAR`;

/**
 * The table `events`: a row for each journal line, whichever tool wrote it, and the same in DuckDB, Parquet and
 * Trino. A column is null where the event has no such thing. docs/journal.md describes each.
 */
export const BRIEF_COLUMNS = {
  format: "VARCHAR",
  event: "VARCHAR",
  run_id: "VARCHAR",
  written_ms: "BIGINT",
  decision_id: "VARCHAR",
  engine: "VARCHAR",
  deployment: "VARCHAR",
  requested_model: "VARCHAR",
  phase: "VARCHAR",
  shadow_of: "VARCHAR",
  status: "VARCHAR",
  forced: "BOOLEAN",
  gated: "BOOLEAN",
  requests: "INTEGER",
  valid_responses: "INTEGER",
  latency_ms: "DOUBLE",
  deadline_missed: "BOOLEAN",
  time_left_ms: "DOUBLE",
  input_tokens: "BIGINT",
  output_tokens: "BIGINT",
  unknown_usage_requests: "INTEGER",
  known_cost_usd: "DOUBLE",
  unknown_cost_requests: "INTEGER",
  models: "VARCHAR[]",
  question_types: "VARCHAR[]",
  error_codes: "VARCHAR[]",
  answers: `STRUCT(${BRIEF_ANSWER})[]`,
  question: "VARCHAR",
  expected: "VARCHAR",
  acceptable: "VARCHAR[]",
  source: "VARCHAR",
  question_hash: "VARCHAR",
  outcomes: "VARCHAR[]",
  metadata: "VARCHAR",
  outcome: "VARCHAR",
  metrics: "VARCHAR",
} as const;

/** With what one needs to explain a single decision. It takes longer to load. */
export const FULL_COLUMNS = {
  ...BRIEF_COLUMNS,
  answers: `STRUCT(${BRIEF_ANSWER}, type VARCHAR, code VARCHAR, probability DOUBLE, probabilities DOUBLE[],
    eligible VARCHAR[], score DOUBLE, confidence DOUBLE, engine VARCHAR, model VARCHAR, checkpoint VARCHAR,
    reason VARCHAR, policy VARCHAR, threshold DOUBLE, fallback VARCHAR, escalated BOOLEAN, unsure BOOLEAN)[]`,
  calls: `STRUCT(engine VARCHAR, requested_model VARCHAR, model VARCHAR, status VARCHAR, code VARCHAR,
    latency_ms DOUBLE, input_tokens BIGINT, output_tokens BIGINT, cost_usd DOUBLE, request_id VARCHAR)[]`,
  setup: "VARCHAR",
  case_id: "VARCHAR",
  state_hash: "VARCHAR",
  state: "VARCHAR",
  definition: "VARCHAR",
  deadline_ms: "DOUBLE",
  observation_age_ms: "DOUBLE",
  sample_probability: "DOUBLE",
  reason: "VARCHAR",
  details: "VARCHAR",
  labeler: "VARCHAR",
} as const;

/** True for an answer whose `band` means that it was acted on with nobody asked. */
export const ACCEPTED = `band IN (${ACCEPTED_BANDS.map((band) => `'${band}'`).join(", ")})`;

/** True for a label to score by. A model's own answer, copied as a label, would agree with it every time. */
export const IS_TRUTH = "event = 'label' AND source IS DISTINCT FROM 'self'";

export type ColumnName = keyof typeof FULL_COLUMNS;

/** How the lines of one tool's journals become rows of `events`. */
export interface JournalFormat {
  readonly name: string;
  /** About how long its lines are, on the short side. */
  readonly lineBytes: number;
  /** Whether a file whose first line is this object has this format. */
  claims(first: Readonly<Record<string, unknown>>): boolean;
  /** Gives a function that throws, naming the place, for a line that `sound` or the types of `fields` would refuse. */
  checker(): Promise<(value: unknown, path: string, line: number) => void>;
  sql(full: boolean): {
    /** The keys to read from each line, with their DuckDB types. */
    readonly fields: Readonly<Record<string, string>>;
    /** True for a line that holds what its event must. */
    readonly sound: string;
    /** An expression for each column that the format has. */
    readonly columns: Readonly<Partial<Record<ColumnName, string>>>;
  };
}

export function malformedEvent(path: string, line: number, field: string): Error {
  const problem = `\`${field}\` is missing from this event, or is not what it should be.`;
  return inputError(`${path}:${line}`, problem, RESTORE);
}
