import type { QuestionType } from "../../core/question.js";
import type { Database } from "../../journal/sql/database.js";

export const PAGE_SIZE = 50;
export const FILTERS = ["engine", "question", "verdict", "only"] as const;
export type Filters = Readonly<Partial<Record<(typeof FILTERS)[number], string>>>;

/** The values that each filter can take. */
export type Facets = Readonly<Record<"engine" | "question" | "verdict", readonly string[]>>;

/** A row of `answers`. */
export interface AnswerRow {
  readonly decision_id: string;
  readonly subject: string;
  readonly ms: number;
  readonly engine: string;
  readonly shadow_of: string | null;
  readonly question: string;
  readonly type: QuestionType;
  readonly status: string;
  readonly value: string | null;
  readonly probability: number | null;
  readonly band: string | null;
}

export interface ListedRow extends AnswerRow {
  readonly expected: string | null;
  readonly acceptable: readonly string[] | null;
  readonly state: string | null;
}

export interface FullAnswer extends Pick<AnswerRow, "question" | "type" | "status" | "value" | "probability" | "band"> {
  readonly question_hash: string;
  readonly code: string | null;
  readonly probabilities: readonly number[] | null;
  readonly eligible: readonly string[] | null;
  readonly confidence: number | null;
  readonly engine: string | null;
  readonly model: string | null;
  readonly reason: string | null;
  readonly policy: string | null;
  readonly threshold: number | null;
  readonly fallback: string | null;
  readonly escalated: boolean | null;
}

export interface CallRow {
  readonly engine: string;
  readonly model: string | null;
  readonly status: string;
  readonly code: string | null;
  readonly latency_ms: number | null;
  readonly input_tokens: number | null;
  readonly cost_usd: number | null;
}

export interface DecisionRow {
  readonly decision_id: string;
  readonly subject: string;
  readonly written_ms: number;
  readonly engine: string;
  readonly phase: string;
  readonly case_id: string | null;
  readonly state: string | null;
  readonly state_hash: string | null;
  readonly latency_ms: number | null;
  readonly deadline_ms: number | null;
  readonly deadline_missed: boolean | null;
  readonly sample_probability: number | null;
  readonly answers: readonly FullAnswer[];
  readonly calls: readonly CallRow[];
}

const LABELLED = "SELECT place FROM answers b JOIN labels l ON l.decision_id = b.subject AND l.question = b.question";
const ONLY: ReadonlyMap<string, string> = new Map([
  ["wrong", `place IN (${LABELLED} WHERE list_contains(acceptable, value) IS NOT TRUE)`],
  ["disagreeing", "place IN (FROM disputes)"],
  ["labelled", `place IN (${LABELLED})`],
  ["drawn for audit", "chance IS NOT NULL"],
  ["failed", "status <> 'ok'"],
]);
export const ONLY_CHOICES = [...ONLY.keys()];

/** Does once what every listing would otherwise repeat. */
export async function prepareListing(database: Database): Promise<Facets> {
  await database.rows(`CREATE TABLE disputes AS SELECT place FROM answers SEMI JOIN (SELECT subject, question FROM answers
    WHERE subject IN (SELECT subject FROM answers WHERE subject <> decision_id)
    GROUP BY ALL HAVING min(value) <> max(value) AND min(engine) <> max(engine)) USING (subject, question)`);
  const commonest = async (column: string): Promise<string[]> => {
    const rows = await database.rows<{ name: string }>(
      `SELECT ${column} AS name FROM answers WHERE name IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 200`,
    );
    return rows.map(({ name }) => name).sort();
  };
  return { engine: await commonest("engine"), question: await commonest("question"), verdict: await commonest("band") };
}

/** Newest first. Shadows are listed only when their engine is asked for. */
export async function listAnswers(
  database: Database,
  { engine, question, verdict: band, only = "" }: Filters,
  page: number,
): Promise<{ total: number; rows: ListedRow[] }> {
  const equal = Object.entries({ engine, question, band }).flatMap(([name, value]) => (value ? [[name, value]] : []));
  const tests = equal.map(([name]) => `${name} = $${name}`);
  const where = [...tests, engine ? "true" : "shadow_of IS NULL", ONLY.get(only) ?? "true"].join(" AND ");
  const parameters = Object.fromEntries(equal);
  const order = "ORDER BY ms DESC, seq DESC, question";
  const [{ total = 0 } = {}] = await database.rows<{ total: number }>(
    `SELECT count(*) AS total FROM answers a WHERE ${where}`,
    parameters,
  );
  // Sorting two narrow columns and then fetching the few rows is several times quicker than sorting whole rows.
  const places = await database.rows<{ place: number; seq: number }>(
    `SELECT place, seq FROM answers a WHERE ${where}
    ORDER BY ms DESC, place DESC LIMIT ${PAGE_SIZE} OFFSET ${Math.min(page * PAGE_SIZE, total)}`,
    parameters,
  );
  if (places.length === 0) return { total, rows: [] };
  const rows = await database.rows<ListedRow>(
    `FROM (SELECT a.*, expected, acceptable, left(state ->> '$', 200) AS state
      FROM (FROM answers WHERE place IN (${places.map(({ place }) => place).join()})) a
      JOIN (SELECT seq, state FROM events WHERE seq IN (${places.map(({ seq }) => seq).join()})) e USING (seq)
      LEFT JOIN labels l ON l.decision_id = a.subject AND l.question = a.question) ${order}`,
  );
  return { total, rows };
}

export async function decisionById(database: Database, id: string): Promise<DecisionRow | undefined> {
  const [found] = await database.rows<{ seq: number; subject: string }>(
    "SELECT seq, subject FROM answers WHERE decision_id = $id LIMIT 1",
    { id },
  );
  if (!found) return undefined;
  const [row] = await database.rows<DecisionRow>(`FROM events WHERE seq = ${found.seq}`);
  return { ...row!, subject: found.subject };
}

/** Every engine's answers about one subject. */
export function answersAbout(database: Database, subject: string): Promise<AnswerRow[]> {
  return database.rows("FROM answers WHERE subject = $subject ORDER BY shadow_of NULLS FIRST, engine, seq", {
    subject,
  });
}

export async function actionOn(database: Database, id: string): Promise<string | undefined> {
  const [action] = await database.rows<{ words: string }>(
    `SELECT concat_ws(': ', status, reason) AS words FROM events WHERE event = 'action' AND decision_id = $id
    ORDER BY written_ms DESC, seq DESC LIMIT 1`,
    { id },
  );
  return action?.words;
}
