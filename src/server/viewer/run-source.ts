import { existsSync } from "node:fs";
import { join } from "node:path";
import { DISAGREEMENTS_FILE, readLabels } from "../../contracts/upgrade/disagreements.js";
import { inputError, SurelineError } from "../../core/errors.js";
import { writeAtomically } from "../../core/files.js";
import { isRecord, jsonLines, orderedObject, own, parseJson } from "../../core/json.js";
import { plainQuestion, prepareQuestions } from "../../core/prepare.js";
import { readText } from "../../formats/records/text.js";
import { journalFiles, readJournal } from "../../journal/read.js";
import { type Database, literalPath } from "../../journal/sql/database.js";
import { loadAnswers } from "../../policy/audit/tables.js";
import { type RunCase, type RunQuestion, readPlan } from "../../run/plan.js";
import { Run } from "../../run/run.js";
import { type RunStates, reloadStates } from "../../run/states.js";
import type { ViewOptions } from "./options.js";
import { type Inputs, type Item, Queue, replaceLabel, type Source } from "./source.js";

interface Disagreement {
  readonly upgrade: { readonly case_key: string };
  readonly compared: Readonly<Record<string, unknown>>;
  readonly expected?: unknown;
  readonly acceptable?: unknown;
  readonly eligible?: Readonly<Record<string, readonly string[]>>;
}

/** A run's subjects are its cases. Its queue is the file of disagreements that `upgrade` wrote. */
export async function runSource(database: Database, options: ViewOptions): Promise<Source> {
  const folder = options.paths[0]!;
  const { labels: labelPath = join(folder, DISAGREEMENTS_FILE) } = options;
  const run = new Run(folder, await readPlan(folder));
  const cases = new Map(run.plan.cases.map((one) => [one.key, one]));
  const warnings = await loadAnswers(database, [folder], true);
  const states = await reloadStates(run).catch((error) => {
    if (!(error instanceof SurelineError)) throw error;
    return void warnings.push(`The cases' text cannot be shown. ${error.message}`);
  });
  const hasQueue = options.labels !== undefined || existsSync(labelPath);
  const given = hasQueue ? await readLabels(labelPath, run) : undefined;
  const lines = hasQueue ? await disagreementsIn(labelPath) : [];
  const eligible = new Map(lines.map((line) => [line.upgrade.case_key, line.eligible]));
  const items = lines.flatMap(({ upgrade: { case_key: subject }, compared }) =>
    Object.keys(compared ?? {}).map((question) => ({
      subject,
      question,
      labelled: given!.get(subject)!.has(question),
    })),
  );
  const queue = new Queue(items);

  await tieToCases(database, run);
  const labels = run.plan.cases.flatMap(({ key, labels }) =>
    [...new Map([...Object.entries(labels), ...(given?.get(key) ?? [])])].map(([question, label]) => ({
      decision_id: key,
      question,
      ...label,
      source: given?.get(key)?.has(question) ? "disagreements" : "case file",
    })),
  );
  const columns =
    "decision_id: 'VARCHAR', question: 'VARCHAR', expected: 'VARCHAR', acceptable: 'VARCHAR[]', source: 'VARCHAR'";
  await tableFrom(database, "labels", labels, `${columns}, labeler: 'VARCHAR'`);

  const askedOf = (one: RunCase): RunQuestion[] => one.questions.map((at) => run.plan.questions[at]!);
  async function save(item: Item, expected: string): Promise<void> {
    const { type } = askedOf(cases.get(item.subject)!).find(({ id }) => id === item.question)!;
    await writeLabel(labelPath, item, type === "noul" ? expected === "true" : expected);
    await replaceLabel(database, item, expected, "disagreements");
  }

  return {
    kind: "run",
    warnings,
    queue,
    labelPath,
    async inputs(subject) {
      const one = cases.get(subject);
      return one && inputsOf(one, askedOf(one), states, eligible.get(subject));
    },
    canLabel: (item) => queue.has(item),
    save,
    audit: async () => undefined,
    close: async () => {},
  };
}

function inputsOf(
  one: RunCase,
  asked: readonly RunQuestion[],
  states: RunStates | undefined,
  narrowed: Disagreement["eligible"],
): Inputs {
  const source = states?.caseOf(one);
  const worded = source ? prepareQuestions(source.questions) : [];
  const questions = asked.map(({ id, hash, type, outcomes }) => {
    const eligible = own(source?.eligible ?? narrowed, id);
    const prepared = worded.find((question) => question.hash === hash);
    const offered = outcomes.filter((outcome) => eligible?.includes(outcome) ?? true);
    return {
      id,
      type,
      outcomes: offered,
      narrowed: eligible !== undefined,
      definition: prepared && plainQuestion(prepared),
    };
  });
  return { name: one.id, state: source?.state, partial: Boolean(source?.images?.length), questions };
}

/** As scoring does, it drops the answers to cases, questions and engines that have been edited since. */
async function tieToCases(database: Database, { folder, plan }: Run): Promise<void> {
  const keys = new Set(plan.cases.map(({ key }) => key));
  const setups = new Set(plan.engines.map(({ setup }) => setup));
  const ties: object[] = [];
  await readJournal(await journalFiles(folder), (event) => {
    if (event.event !== "decision" || !keys.has(event.case_key ?? "") || !setups.has(event.setup)) return;
    ties.push({ decision_id: event.id, case_key: event.case_key });
  });
  await tableFrom(database, "ties", ties, "decision_id: 'VARCHAR', case_key: 'VARCHAR'");
  await database.rows(
    `CREATE TABLE case_answers AS SELECT a.* REPLACE (case_key AS subject) FROM answers a JOIN ties USING (decision_id)
    WHERE question_hash IN (SELECT unnest($hashes))`,
    { hashes: plan.questions.map(({ hash }) => hash) },
  );
  await database.rows("CREATE OR REPLACE VIEW answers AS FROM case_answers");
}

async function tableFrom(database: Database, name: string, rows: readonly object[], columns: string): Promise<void> {
  const path = join(database.folder, `${name}.jsonl`);
  writeAtomically(path, jsonLines(rows));
  const read = `read_json($path, format = 'newline_delimited', columns = {${columns}})`;
  await database.rows(`CREATE OR REPLACE TABLE ${name} AS FROM ${read}`, { path: literalPath(path) });
}

async function disagreementsIn(path: string): Promise<Disagreement[]> {
  const lines = (await readText(path)).split("\n").filter((line) => line.trim() !== "");
  try {
    return lines.map((line) => parseJson(line) as object as Disagreement);
  } catch {
    throw inputError(path, "a line is not JSON.", "Mend it, then give the label again.");
  }
}

/** The file is read again each time, so that what was typed into it meanwhile is kept. */
async function writeLabel(path: string, { subject, question }: Item, label: unknown): Promise<void> {
  const lines = await disagreementsIn(path);
  const at = lines.findIndex((line) => line?.upgrade?.case_key === subject);
  if (at < 0) throw inputError(path, "this case is no longer in it.", "Press Reload.");
  const line = lines[at]!;
  const withLabel = (field: unknown, value: unknown): object =>
    orderedObject([...Object.entries(isRecord(field) ? field : {}), [question, value]]);
  const acceptable = line.acceptable === undefined ? undefined : withLabel(line.acceptable, null);
  writeAtomically(path, jsonLines(lines.with(at, { ...line, expected: withLabel(line.expected, label), acceptable })));
}
