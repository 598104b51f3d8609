import { inputError } from "../../core/errors.js";
import { isRecord, own } from "../../core/json.js";
import { type JournalFormat, malformedEvent } from "../../journal/sql/columns.js";

/** DecisionMetrics asks one question at a time, and sends it under this name. */
export const QUESTION_ID = "action";

const BRIEF_FIELDS = {
  schema_version: "DOUBLE",
  event: "VARCHAR",
  run_id: "VARCHAR",
  timestamp: "TIMESTAMP",
  decision_id: "VARCHAR",
  phase: "VARCHAR",
  question_type: "VARCHAR",
  backend: "STRUCT(name VARCHAR, deployment VARCHAR, requested_model VARCHAR)",
  source: "VARCHAR",
  status: "VARCHAR",
  request_attempted: "BOOLEAN",
  latency_ms: "DOUBLE",
  deadline_missed: "BOOLEAN",
  returned_model: "VARCHAR",
  usage: "STRUCT(input_tokens BIGINT, output_tokens BIGINT)",
  estimated_api_cost_usd: "DOUBLE",
  error: "STRUCT(kind VARCHAR, code VARCHAR)",
  deadline_ms: "DOUBLE",
  observation_age_ms: "DOUBLE",
  metadata: "JSON",
  outcome: "VARCHAR",
  metrics: "JSON",
};

const FULL_FIELDS = {
  ...BRIEF_FIELDS,
  observation_id: "VARCHAR",
  packet_hash: "VARCHAR",
  candidate_order: "VARCHAR[]",
  request: "STRUCT(state JSON)",
  result: "STRUCT(choice VARCHAR, probability DOUBLE, score DOUBLE, probabilities JSON, confidence DOUBLE)",
  reason: "VARCHAR",
  details: "JSON",
};

/** By event, the keys that a summary cannot do without, and their types in JavaScript. */
const REQUIRED: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  decision: {
    decision_id: "string",
    "backend.name": "string",
    phase: "string",
    source: "string",
    status: "string",
    request_attempted: "boolean",
    latency_ms: "number",
  },
  action: { decision_id: "string", status: "string" },
  run_start: { run_id: "string" },
  run_outcome: { run_id: "string" },
};

const present = (keys: object): string =>
  Object.keys(keys)
    .map((key) => `${key} IS NOT NULL`)
    .join(" AND ");
const SOUND = `schema_version = 1 AND CASE event
  ${Object.entries(REQUIRED)
    .map(([event, keys]) => `WHEN '${event}' THEN ${present(keys)}`)
    .join(" ")}
  ELSE event IS NOT NULL END`;

const ATTEMPT = "(source = 'provider' AND request_attempted)";
const LEVELS = "CAST(result.probabilities AS DOUBLE[])";
const VALUE = `CASE question_type WHEN 'noul' THEN CAST(result.probability >= 0.5 AS VARCHAR)
  WHEN 'score' THEN CAST(coalesce(list_position(${LEVELS}, list_max(${LEVELS})) - 1,
    CAST(round_even(result.score, 0) AS INTEGER)) AS VARCHAR)
  ELSE result.choice END`;
const STATUS = `CASE WHEN status = 'ok' THEN 'ok' WHEN error.code = 'model_refusal' THEN 'refused'
  WHEN error.kind = 'validation' THEN 'invalid' WHEN error.kind = 'capability' THEN 'unsupported'
  ELSE 'unavailable' END`;
const DISTRIBUTION = `CASE WHEN question_type = 'score' THEN ${LEVELS}
  WHEN question_type = 'noul' AND status = 'ok' THEN [1 - result.probability, result.probability]
  WHEN result.probabilities IS NOT NULL THEN
    [CAST(result.probabilities AS MAP(VARCHAR, DOUBLE))[x] FOR x IN candidate_order] END`;

const TYPE = "coalesce(question_type, 'choice')";
const ANSWER = `question := '${QUESTION_ID}', type := ${TYPE}, status := ${STATUS},
  value := ${VALUE}, code := error.code, probabilities := ${DISTRIBUTION},
  probability := list_max(${DISTRIBUTION}) / list_sum(${DISTRIBUTION}), eligible := candidate_order,
  score := result.score, confidence := result.confidence, model := returned_model`;

const ifAttempt = (value: string): string => `CASE WHEN ${ATTEMPT} THEN ${value} END`;
const ifDecision = (value: string): string => `CASE WHEN event = 'decision' THEN ${value} END`;
const oneIf = (test: string): string => `CAST(${ATTEMPT} AND ${test} AS INTEGER)`;

export function checkTheirEvent(value: unknown, path: string, line: number): void {
  if (!isRecord(value) || value.schema_version !== 1) {
    const problem = "this is not a line of a DecisionMetrics journal with schema_version 1.";
    throw inputError(`${path}:${line}`, problem, "Keep each format in files of its own.");
  }
  if (typeof value.event !== "string") throw malformedEvent(path, line, "event");
  for (const [key, type] of Object.entries(own(REQUIRED, value.event) ?? {})) {
    const held = key.split(".").reduce<unknown>((from, step) => (isRecord(from) ? from[step] : undefined), value);
    if (typeof held !== type) throw malformedEvent(path, line, key);
  }
}

/** DecisionMetrics' journal, schema 1. */
export const DECISION_METRICS_FORMAT: JournalFormat = {
  name: "decision-metrics",
  lineBytes: 800,
  claims: (first) => "schema_version" in first && "event" in first,
  checker: async () => checkTheirEvent,
  sql: (full) => ({
    fields: full ? FULL_FIELDS : BRIEF_FIELDS,
    sound: SOUND,
    columns: {
      event: "event",
      run_id: "run_id",
      written_ms: 'epoch_ms("timestamp")',
      decision_id: "decision_id",
      engine: ifDecision("backend.name"),
      deployment: ifDecision("backend.deployment"),
      requested_model: ifDecision("backend.requested_model"),
      phase: ifDecision("phase"),
      status: "status",
      forced: "source = 'forced'",
      requests: oneIf("true"),
      valid_responses: oneIf("status = 'ok'"),
      latency_ms: "latency_ms",
      deadline_missed: "deadline_missed",
      time_left_ms: "deadline_ms - observation_age_ms",
      input_tokens: ifAttempt("usage.input_tokens"),
      output_tokens: ifAttempt("usage.output_tokens"),
      unknown_usage_requests: oneIf("usage IS NULL"),
      known_cost_usd: ifAttempt("estimated_api_cost_usd"),
      unknown_cost_requests: oneIf("estimated_api_cost_usd IS NULL"),
      models: `CASE WHEN ${ATTEMPT} AND returned_model <> '' THEN [returned_model] END`,
      error_codes: "CASE WHEN source = 'provider' AND status = 'error' THEN [error.code] END",
      question_types: ifDecision(`[${TYPE}]`),
      // It has no labels and no verdicts, so a summary needs no answers.
      answers: full ? ifDecision(`[struct_pack(${ANSWER})]`) : undefined,
      metadata: "metadata",
      outcome: "outcome",
      metrics: "metrics",
      case_id: "observation_id",
      state_hash: "packet_hash",
      state: "request.state",
      deadline_ms: "deadline_ms",
      observation_age_ms: "observation_age_ms",
      reason: "reason",
      details: "details",
    },
  }),
};
