import { inputError } from "../../core/errors.js";
import { quoted } from "../../core/nearest.js";
import { type ColumnName, FULL_COLUMNS, IS_TRUTH } from "../../journal/sql/columns.js";
import { type Database, tableFor } from "../../journal/sql/database.js";
import { loadSources } from "../../journal/sql/load.js";
import { findSources } from "../../journal/sql/sources.js";
import { SURELINE_FORMAT } from "../../journal/sql/sureline-format.js";
import { SLIM_FORMAT, SLIM_SHAPE } from "./slim-format.js";

/** What the viewer reads beyond an audit. Each column left out makes loading quicker. */
const VIEWED: readonly ColumnName[] = [
  "answers",
  "calls",
  "phase",
  "status",
  "reason",
  "latency_ms",
  "deadline_ms",
  "deadline_missed",
  "known_cost_usd",
  "unknown_cost_requests",
  "case_id",
  "state",
  "state_hash",
  "question_hash",
  "outcomes",
  "definition",
];
const VIEWED_SHAPE = { ...SLIM_SHAPE, ...Object.fromEntries(VIEWED.map((name) => [name, FULL_COLUMNS[name]])) };

/**
 * Loads `events`, and makes from it `answers`, a row for each question of each decision, and `labels`, the latest
 * label for each of those. An answer and its shadows have one `subject`. Without `full`, only the columns that an audit
 * reads are filled. Resolves with warnings.
 */
export async function loadAnswers(database: Database, paths: readonly string[], full = false): Promise<string[]> {
  const found = await findSources(paths, [full ? SURELINE_FORMAT : SLIM_FORMAT]);
  const warnings = [
    ...found.warnings,
    ...(await loadSources(database, found.sources, true, full ? VIEWED_SHAPE : SLIM_SHAPE)),
  ];
  const [twice] = await database.rows<{ id: string }>(
    "SELECT decision_id AS id FROM events WHERE event = 'decision' GROUP BY 1 HAVING count(*) > 1 LIMIT 1",
  );
  if (twice) {
    throw inputError(paths[0]!, `decision ${quoted(twice.id)} appears twice.`, "Leave out the file that is a copy.");
  }
  const [size] = await database.rows<{ rows: number }>("SELECT coalesce(sum(len(answers)), 0) AS rows FROM events");
  const table = await tableFor(database, "answer_rows", 2 * size!.rows);
  await database.rows(`CREATE TABLE ${table} AS
    SELECT seq, decision_id, run_id, written_ms AS ms, engine, shadow_of, sample_probability AS chance, alone,
      coalesce(shadow_of, decision_id) AS subject,
      a.question, a.question_hash, a.type, a.status, a.value, a.probability, a.model, a.engine AS stage,
      coalesce(a.escalated, false) AS escalated, a.band, a.reason, a.policy, a.threshold
    FROM (SELECT seq, decision_id, run_id, written_ms, engine, shadow_of, sample_probability,
        len(answers) = 1 AS alone, unnest(answers) AS a FROM events WHERE event = 'decision')`);
  await database.rows(`CREATE VIEW answers AS SELECT rowid AS place, * FROM ${table}`);
  await database.rows(`CREATE OR REPLACE TABLE labels AS
    SELECT a.decision_id, a.question, l.expected, list_append(coalesce(l.acceptable, []), l.expected) AS acceptable,
      l.source, l.labeler
    FROM answers a JOIN (SELECT decision_id, question, expected, acceptable, source, labeler, written_ms, seq
        FROM events WHERE event = 'label' AND ${IS_TRUTH}) l ON l.decision_id = a.decision_id
    WHERE coalesce(l.question = a.question, a.alone)
    QUALIFY row_number() OVER (PARTITION BY a.decision_id, a.question ORDER BY l.written_ms DESC, l.seq DESC) = 1`);
  return warnings;
}
