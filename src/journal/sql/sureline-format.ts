import { JOURNAL_VERSION } from "../events.js";
import { checkVersion } from "../read.js";
import { FULL_COLUMNS, type JournalFormat, malformedEvent } from "./columns.js";

const ANSWER = "question VARCHAR, question_hash VARCHAR, type VARCHAR, status VARCHAR, value VARCHAR, code VARCHAR";

const BRIEF_FIELDS = {
  v: "DOUBLE",
  event: "VARCHAR",
  run_id: "VARCHAR",
  at: "TIMESTAMP",
  id: "VARCHAR",
  decision_id: "VARCHAR",
  engine: "VARCHAR",
  deployment: "VARCHAR",
  requested_model: "VARCHAR",
  phase: "VARCHAR",
  shadow_of: "VARCHAR",
  status: "VARCHAR",
  latency_ms: "DOUBLE",
  deadline_ms: "DOUBLE",
  observation_age_ms: "DOUBLE",
  deadline_missed: "BOOLEAN",
  answers: `STRUCT(${ANSWER}, forced BOOLEAN, verdict STRUCT(band VARCHAR))[]`,
  calls: "STRUCT(model VARCHAR, status VARCHAR, input_tokens BIGINT, output_tokens BIGINT, cost_usd DOUBLE)[]",
  question: "VARCHAR",
  expected: "VARCHAR",
  acceptable: "VARCHAR[]",
  source: "VARCHAR",
  hash: "VARCHAR",
  outcomes: "VARCHAR[]",
  metadata: "JSON",
  outcome: "VARCHAR",
  metrics: "JSON",
};

const FULL_FIELDS = {
  ...BRIEF_FIELDS,
  answers: `STRUCT(${ANSWER}, forced BOOLEAN, probability DOUBLE, probabilities DOUBLE[], eligible VARCHAR[],
    score DOUBLE, confidence DOUBLE, engine VARCHAR, model VARCHAR, checkpoint VARCHAR, escalated BOOLEAN,
    unsure BOOLEAN,
    verdict STRUCT(band VARCHAR, reason VARCHAR, policy VARCHAR, threshold DOUBLE, fallback VARCHAR))[]`,
  calls: FULL_COLUMNS.calls,
  setup: "VARCHAR",
  case_id: "VARCHAR",
  state_hash: "VARCHAR",
  state: "JSON",
  definition: "JSON",
  sample_probability: "DOUBLE",
  reason: "VARCHAR",
  details: "JSON",
  labeler: "VARCHAR",
};

const SOUND = `v = ${JOURNAL_VERSION} AND run_id IS NOT NULL AND "at" IS NOT NULL AND CASE event
  WHEN 'decision' THEN id IS NOT NULL AND engine IS NOT NULL AND phase IS NOT NULL
    AND answers IS NOT NULL AND calls IS NOT NULL
  WHEN 'action' THEN decision_id IS NOT NULL AND status IS NOT NULL
  WHEN 'label' THEN decision_id IS NOT NULL AND expected IS NOT NULL
  ELSE event IS NOT NULL END`;

const BRIEF_ANSWER = `question := a.question, question_hash := a.question_hash, status := a.status,
  value := a.value, band := a.verdict.band`;
const FULL_ANSWER = `${BRIEF_ANSWER}, type := a.type, code := a.code, probability := a.probability, probabilities := a.probabilities,
  eligible := a.eligible, score := a.score, confidence := a.confidence, engine := a.engine, model := a.model,
  checkpoint := a.checkpoint, reason := a.verdict.reason, policy := a.verdict.policy,
  threshold := a.verdict.threshold, fallback := a.verdict.fallback, escalated := a.escalated, unsure := a.unsure`;

const countOf = (list: string, test: string): string => `len([1 FOR x IN ${list} IF ${test}])`;
const totalOf = (field: string): string => `list_sum([x.${field} FOR x IN calls])`;

export const SURELINE_FORMAT: JournalFormat = {
  name: "sureline",
  lineBytes: 350,
  claims: (first) => "v" in first,

  async checker() {
    const { journalEventSchema } = await import("../schema.js");
    const known: string[] = journalEventSchema.options.map(({ shape }) => shape.event.value);
    return (value, path, line) => {
      checkVersion(value, path, line);
      const { event, at } = value;
      if (!/^\d{4}-\d\d-\d\d/.test(String(at)) || Number.isNaN(Date.parse(String(at))))
        throw malformedEvent(path, line, "at");
      if (typeof event === "string" && !known.includes(event)) return;
      const issue = journalEventSchema.safeParse(value).error?.issues[0];
      if (issue) throw malformedEvent(path, line, issue.path.join("."));
    };
  },

  sql(full) {
    const fields = full ? FULL_FIELDS : BRIEF_FIELDS;
    const sameName = Object.keys(fields).map((name) => [name, `"${name}"`]);
    return {
      fields,
      sound: SOUND,
      columns: {
        ...Object.fromEntries(sameName),
        written_ms: 'epoch_ms("at")',
        decision_id: "coalesce(id, decision_id)",
        status: `CASE WHEN event <> 'decision' THEN status
          WHEN ${countOf("answers", "x.status = 'ok'")} > 0
            AND (len(calls) = 0 OR ${countOf("calls", "x.status = 'ok'")} > 0) THEN 'ok' ELSE 'error' END`,
        forced: `${countOf("answers", "x.forced IS NOT TRUE")} = 0`,
        gated: `${countOf("answers", "x.verdict IS NOT NULL")} > 0`,
        requests: "len(calls)",
        valid_responses: countOf("calls", "x.status = 'ok'"),
        time_left_ms: "deadline_ms - observation_age_ms",
        input_tokens: totalOf("input_tokens"),
        output_tokens: totalOf("output_tokens"),
        unknown_usage_requests: countOf("calls", "x.input_tokens IS NULL"),
        known_cost_usd: totalOf("cost_usd"),
        unknown_cost_requests: countOf("calls", "x.cost_usd IS NULL"),
        models: "[x.model FOR x IN calls IF x.model IS NOT NULL]",
        question_types: "[x.type FOR x IN answers]",
        error_codes: "list_distinct([coalesce(x.code, x.status) FOR x IN answers IF x.status <> 'ok'])",
        answers: `[struct_pack(${full ? FULL_ANSWER : BRIEF_ANSWER}) FOR a IN answers]`,
        question_hash: "hash",
      },
    };
  },
};
