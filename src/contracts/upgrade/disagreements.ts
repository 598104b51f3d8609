import { existsSync } from "node:fs";
import { inputError, SurelineError } from "../../core/errors.js";
import { writeAtomically } from "../../core/files.js";
import { count } from "../../core/format.js";
import { groupBy } from "../../core/group.js";
import { isRecord, orderedObject, own } from "../../core/json.js";
import { quoted } from "../../core/nearest.js";
import type { PreparedQuestion } from "../../core/prepare.js";
import { type Records, readRecords } from "../../formats/records/index.js";
import { jsonlSource } from "../../formats/records/json.js";
import { isBlank, isScalar, numberOf } from "../../formats/records/values.js";
import type { Observation } from "../../run/observation.js";
import type { RunCase, RunQuestion } from "../../run/plan.js";
import type { Run } from "../../run/run.js";
import { type RunStates, reloadStates } from "../../run/states.js";
import type { Label } from "../../suite/case.js";
import { labelReader } from "../../suite/labels.js";
import type { Pair } from "./pairs.js";

export const DISAGREEMENTS_FILE = "disagreements.jsonl";
const FILE_VERSION = 1;

type Row = Readonly<Record<string, unknown>>;

/** Writes the pairs as a case file, one case a line, with both engines' answers beside an empty label. */
export async function writeDisagreements(
  path: string,
  pairs: readonly Pair[],
  context: { readonly run: Run; readonly from: string; readonly to: string; readonly includeText?: boolean },
  warnings: string[],
): Promise<number> {
  const { run, from, to, includeText } = context;
  const byCase = groupBy(pairs, (pair) => pair.case);
  const states = includeText ? await reloadStates(run) : undefined;
  const edited = states ? [...byCase.keys()].filter((one) => !states.caseOf(one)).length : 0;
  if (edited > 0) warnings.push(`${path} lacks the text of ${count(edited, "case")}, edited since the run.`);
  function* lines(): Generator<string> {
    for (const one of run.plan.cases) {
      const ofCase = byCase.get(one);
      if (ofCase) yield `${JSON.stringify(rowOf(one, ofCase, { from, to }, states))}\n`;
    }
  }
  writeAtomically(path, lines());
  return byCase.size;
}

function rowOf(one: RunCase, pairs: readonly Pair[], engines: object, states: RunStates | undefined): Row {
  const source = states?.caseOf(one);
  const byQuestion = (read: (pair: Pair) => unknown): Row => orderedObject(pairs.map((p) => [p.question.id, read(p)]));
  const answers = (rows: readonly Observation[]): Row[] =>
    rows.map(({ answer: { status, value, probability } }) =>
      status === "ok" ? { value, probability: probability ?? null } : { failure: status },
    );
  const narrowed = pairs.flatMap(({ question, to }) => {
    const { eligible } = to[0]!.answer;
    return eligible ? [[question.id, eligible] as const] : [];
  });
  return {
    id: one.id,
    state: source?.state,
    // A case's own questions may quote its state.
    questions: source?.questions === states?.suite.questions ? undefined : source?.questions,
    expected: byQuestion(() => null),
    compared: byQuestion((pair) => ({ from: answers(pair.from), to: answers(pair.to) })),
    eligible: narrowed.length > 0 ? orderedObject(narrowed) : undefined,
    kind: one.kind,
    group: one.group,
    upgrade: { v: FILE_VERSION, ...engines, case_key: one.key },
  };
}

/** Whether writing here would lose nothing: there is no file, or only one of ours that nobody has labelled. */
export async function isReplaceable(path: string): Promise<boolean> {
  if (!existsSync(path)) return true;
  const isEmpty = (label: unknown): boolean => (isRecord(label) ? Object.values(label).every(isBlank) : isBlank(label));
  try {
    for await (const { row } of rowsOf(path)) if (!isEmpty(row.expected) || !isEmpty(row.acceptable)) return false;
    return true;
  } catch (error) {
    if (error instanceof SurelineError) return false;
    throw error;
  }
}

/** The labels written into a file of disagreements, by case key and then question. */
export async function readLabels(path: string, run: Run): Promise<Map<string, Map<string, Label>>> {
  const cases = new Map(run.plan.cases.map((one) => [one.key, one]));
  const labels = new Map<string, Map<string, Label>>();
  const records = await readRecords(path, { names: ["id", "label", "expected", ...run.questionIds] });
  for await (const { row, key, place } of records.isTable ? await tableRows(records, run) : rowsOf(path)) {
    const one = cases.get(key);
    if (!one) throw inputError(place, `this case is not in ${run.folder}.`, "Use the file written for that run.");
    if (labels.has(key)) throw inputError(place, "this case is listed twice.", "Remove one of its lines.");
    const asked = one.questions.map((at) => run.plan.questions[at]!);
    const [expected, acceptable] = [row.expected, row.acceptable].map((field) => byQuestion(field, row, place));
    const ofCase = new Map<string, Label>();
    for (const id of new Set([...Object.keys(expected!), ...Object.keys(acceptable!)])) {
      const question = asked.find((candidate) => candidate.id === id);
      if (!question) throw inputError(place, `this case has no question ${quoted(id)}.`, "Check its spelling.");
      const written = [own(expected, id), own(acceptable, id)].flat().filter((label) => !isBlank(label));
      const outcomes = [...new Set(written.map((label) => outcomeOf(label, question, place)))];
      if (outcomes.length > 0) ofCase.set(id, { expected: outcomes[0]!, acceptable: outcomes });
    }
    labels.set(key, ofCase);
  }
  return labels;
}

/** A bare label is for the one question that the line compares. */
function byQuestion(field: unknown, { compared }: Row, place: string): Row {
  if (isRecord(field) || isBlank(field)) return isRecord(field) ? field : {};
  const [id, ...others] = isRecord(compared) ? Object.keys(compared) : [];
  if (id !== undefined && others.length === 0) return { [id]: field };
  throw inputError(place, "a label does not say which question it is for.", 'Write it as {"question": label}.');
}

function outcomeOf(label: unknown, question: RunQuestion, place: string): string {
  if (!isScalar(label)) throw inputError(place, "a label is an object.", "Give a name, a level, true or false.");
  const { outcomes, descriptions = [] } = question;
  const positions = new Map(outcomes.map((outcome, at) => [outcome, at]));
  const prepared: PreparedQuestion = { ...question, instructions: null, descriptions, positions };
  // Levels are counted as the answers beside them are.
  const reader = labelReader(prepared, { first_level: 0 });
  const outcome = reader.read(label);
  if (typeof label === "number" && outcome !== labelReader(prepared, question).read(label)) {
    const remedy = 'Give the level\'s words, or its "value" from 0 in quotes, as in the answers beside it.';
    throw inputError(place, `${label} is ambiguous: levels count from 0 here, and otherwise in the suite.`, remedy);
  }
  if (outcome !== undefined) return outcome;
  const { problem, remedy } = reader.explain(label);
  throw inputError(place, problem, remedy);
}

interface LabelledRow {
  readonly row: Row;
  readonly key: string;
  readonly place: string;
}

/** A spreadsheet has the cases' ids, and a column of labels for each question, or one for the only question. */
async function tableRows(records: Records, run: Run): Promise<LabelledRow[]> {
  const ids = run.questionIds;
  const idColumn = await records.require("id", "--labels");
  const only = ids.length === 1 ? (records.find("expected") ?? records.find("label")) : undefined;
  const columns = ids.map((id) => [id, records.find(`expected.${id}`) ?? records.find(id) ?? only] as const);
  if (columns.every(([, column]) => !column)) {
    throw inputError(
      records.place(),
      "it has no column of labels.",
      `Name one after a question, such as ${quoted(ids[0]!)}.`,
    );
  }
  const keys = new Map(run.plan.cases.map(({ id, key }) => [id, key]));
  const rows: LabelledRow[] = [];
  await records.each((row) => {
    const given = columns
      .map(([id, column]) => [id, column?.read(row)] as const)
      .filter(([, label]) => !isBlank(label));
    // A number in a spreadsheet is a number, and so meets the check on how levels are counted.
    const expected = orderedObject(
      given.map(([id, label]) => [id, isLevel(run, id) ? (numberOf(label) ?? label) : label]),
    );
    rows.push({ row: { expected }, key: keys.get(records.name(row, idColumn) ?? "") ?? "", place: records.place(row) });
  });
  return rows;
}

function isLevel({ plan }: Run, question: string): boolean {
  return plan.questions.some(({ id, type }) => id === question && type === "score");
}

async function* rowsOf(path: string): AsyncGenerator<LabelledRow> {
  for await (const batch of jsonlSource(path).batches()) {
    for (const { line, value: row } of batch) {
      const place = `${path}, line ${line}`;
      const ours = isRecord(row) && isRecord(row.upgrade) ? row.upgrade : {};
      if (ours.v !== FILE_VERSION || typeof ours.case_key !== "string") {
        const remedy = "Label the file that `upgrade` wrote, keeping each line's other keys.";
        throw inputError(place, "this line was not written by this version of `upgrade`.", remedy);
      }
      yield { row: row as Row, key: ours.case_key, place };
    }
  }
}
