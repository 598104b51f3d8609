import { JOURNAL_VERSION } from "../../journal/events.js";
import type { JournalFormat } from "../../journal/sql/columns.js";
import { SURELINE_FORMAT } from "../../journal/sql/sureline-format.js";

const ANSWER = `question VARCHAR, status VARCHAR, value VARCHAR, engine VARCHAR, model VARCHAR, escalated BOOLEAN,
  verdict STRUCT(band VARCHAR, reason VARCHAR, policy VARCHAR, threshold DOUBLE)`;
const PACKED = `question := a.question, status := a.status, value := a.value, engine := a.engine, model := a.model,
  escalated := a.escalated, band := a.verdict.band, reason := a.verdict.reason, policy := a.verdict.policy,
  threshold := a.verdict.threshold`;
const SAME_NAME = {
  event: "VARCHAR",
  run_id: "VARCHAR",
  engine: "VARCHAR",
  shadow_of: "VARCHAR",
  sample_probability: "DOUBLE",
  question: "VARCHAR",
  expected: "VARCHAR",
  acceptable: "VARCHAR[]",
  source: "VARCHAR",
};

/** With nulls for the few that `loadAnswers` names and only the viewer reads. */
export const SLIM_SHAPE = {
  ...SAME_NAME,
  format: "VARCHAR",
  written_ms: "BIGINT",
  decision_id: "VARCHAR",
  labeler: "VARCHAR",
  answers: `STRUCT(question VARCHAR, status VARCHAR, value VARCHAR, engine VARCHAR, model VARCHAR, escalated BOOLEAN,
    band VARCHAR, reason VARCHAR, policy VARCHAR, threshold DOUBLE, question_hash VARCHAR, type VARCHAR, probability DOUBLE)[]`,
};

/** Our journals, with only what an audit reads. States and distributions, which are most of the bytes, stay behind. */
export const SLIM_FORMAT: JournalFormat = {
  ...SURELINE_FORMAT,
  sql: () => ({
    fields: {
      ...SAME_NAME,
      v: "DOUBLE",
      at: "TIMESTAMP",
      id: "VARCHAR",
      decision_id: "VARCHAR",
      answers: `STRUCT(${ANSWER})[]`,
    },
    sound: `v = ${JOURNAL_VERSION} AND run_id IS NOT NULL AND "at" IS NOT NULL AND CASE event
      WHEN 'decision' THEN id IS NOT NULL AND answers IS NOT NULL
      WHEN 'label' THEN decision_id IS NOT NULL AND expected IS NOT NULL ELSE event IS NOT NULL END`,
    columns: {
      ...Object.fromEntries(Object.keys(SAME_NAME).map((name) => [name, `"${name}"`])),
      written_ms: 'epoch_ms("at")',
      decision_id: "CASE event WHEN 'decision' THEN id WHEN 'label' THEN decision_id END",
      answers: `[struct_pack(${PACKED}) FOR a IN answers]`,
    },
  }),
};
