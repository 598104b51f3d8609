import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { type Failure, failure, valueOfOutcome } from "../core/answer.js";
import { defineEngine, type Reply } from "../core/define-engine.js";
import type { Engine } from "../core/engine.js";
import { inputError } from "../core/errors.js";
import { hashOf } from "../core/identity.js";
import { isRecord, own, put } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import type { PreparedQuestion } from "../core/prepare.js";
import type { Questions } from "../core/question.js";
import { MiB } from "../core/units.js";
import type { RawAnswer } from "../core/validate.js";
import type { Column, Records, Row } from "../formats/records/index.js";
import { decimalMarkOf, embeddedJson, isBlank, isMissingMark, isScalar, numberOf } from "../formats/records/values.js";
import type { EngineSettings } from "./engine-settings.js";
import { type LabelReader, labelReaders, shown } from "./labels.js";
import type { Suite } from "./load.js";
import { type AnswerColumns, openPredictions, type PredictionFile } from "./prediction-file.js";
import { joinToCases } from "./prediction-join.js";

/** What a row says about one question, with its numbers read. */
interface Recorded {
  readonly answer: unknown;
  readonly probability: number | null;
  readonly noul: number | null;
  /** By label as written, or in the options' order. */
  readonly distribution: { readonly labels?: readonly string[]; readonly values: readonly number[] } | null;
}

interface Prediction extends Pick<Row, "line" | "key"> {
  readonly id: string | undefined;
  /** In the order of the file's questions. */
  readonly recorded: readonly Recorded[];
  readonly latencyMs: number | null;
  readonly costUsd: number | null;
  readonly model: string | null;
}

const NO_ROW = failure("unavailable", "no_prediction", "The file of predictions has no row with the id of this case.");
const NO_COLUMN = failure("unsupported", "no_prediction", "The file of predictions has no column for this question.");
const NOT_OFFERED = failure("invalid", "unknown_choice", "The answer is not one of the options offered.");

/** An engine that looks up answers recorded elsewhere, by the id of the case. */
export async function predictionsEngine(
  name: string,
  settings: EngineSettings,
  suite: Suite,
  assumptions?: Set<string>,
): Promise<Engine> {
  const ownQuestions = new Map<string, Questions>();
  for (const { id, questions } of suite.cases) if (questions !== suite.questions) ownQuestions.set(id, questions);
  const sets = [...new Set([suite.questions, ...ownQuestions.values()])];
  const ids = [...new Set(sets.flatMap((questions) => Object.keys(questions)))];
  const bare = sets.every((questions) => Object.keys(questions).length <= 1);
  const opened = await openPredictions(name, settings, suite.folder, ids, bare);
  const file = settings.columns?.id === undefined ? withCaseIds(opened, suite) : opened;
  const rows = await readPredictions(file, settings.model ?? null, suite.questions);
  const { byCase, byId } = await joinToCases(file, rows, suite, settings);
  if (!byId) assumptions?.add(`The rows of ${file.path} are joined to the cases by position.`);
  for (const id of suite.inferred ?? []) checkInferred(file, rows, id, suite);
  const positions = new Map([...file.answers.keys()].map((id, at) => [id, at]));
  const rules = sets.map((questions) => [...labelReaders(questions).values()].map((reader) => reader.rules));
  const version = hashOf([
    await contentHash(file.path),
    settings.columns ?? {},
    byId || [...byCase.keys()],
    rules,
    statesById(suite),
  ]);

  return defineEngine({
    name,
    info: { provider: "predictions", model: settings.model, decimals: settings.probability_decimals, version },
    answer({ caseId = "", questions }): Reply {
      const row = byCase.get(caseId);
      if (!row) return { failure: NO_ROW, latencyMs: null, costUsd: null };
      const readers = labelReaders(ownQuestions.get(caseId) ?? suite.questions);
      const answers: Record<string, RawAnswer | Failure> = {};
      for (const question of questions) {
        const recorded = row.recorded[positions.get(question.id) ?? -1];
        const reader = readers.get(question.id);
        put(answers, question.id, recorded && reader ? rawAnswer(recorded, question, reader) : NO_COLUMN);
      }
      return { answers, model: row.model, latencyMs: row.latencyMs, costUsd: row.costUsd };
    },
  });
}

/** The column that holds the cases' ids serves here too, where this file has one of its name. */
function withCaseIds(file: PredictionFile, { caseFile }: Suite): PredictionFile {
  const name = caseFile?.columns.id?.ref;
  return { ...file, id: (typeof name === "string" && file.records.find(name)) || file.id };
}

/** Options that come from the data take in any answer, and have no order of the user's, so a mismatch would only score 0. */
function checkInferred(
  { records, answers }: PredictionFile,
  rows: readonly Prediction[],
  id: string,
  suite: Suite,
): void {
  const reader = labelReaders(suite.questions).get(id);
  const position = [...answers.keys()].indexOf(id);
  if (position < 0 || reader?.question.type !== "choice") return;
  const given = rows.map(({ recorded }) => recorded[position]!);
  const columns = answers.get(id)!;
  const remedy = `List the options of ${quoted(id)} as its \`criteria\``;
  if (given.some(({ answer, distribution }) => isBlank(answer) && distribution && !distribution.labels)) {
    const problem = "a list does not say which option each probability is for.";
    throw inputError(records.place(undefined, columns.probabilities), problem, `${remedy}, in the order of the list.`);
  }
  const labels = new Set(suite.cases.flatMap(({ labels }) => own(labels, id)?.acceptable ?? []));
  const said = [...new Set(given.map(({ answer }) => answer))].filter((answer) => !isBlank(answer)).filter(isScalar);
  if (labels.size === 0 || said.length === 0 || said.some((answer) => labels.has(reader.read(answer)!))) return;
  const problem = `no answer is among the labels: ${shown(said[0]!)} against ${shown([...labels][0]!)}.`;
  throw inputError(
    records.place(undefined, columns.answer),
    problem,
    `Write them alike. ${remedy} if they truly differ.`,
  );
}

async function readPredictions(
  file: PredictionFile,
  model: string | null,
  questions: Questions,
): Promise<Prediction[]> {
  const { records } = file;
  const readers = labelReaders(questions);
  const answers = [...file.answers].map(([id, columns]) => ({
    columns,
    isNoul: readers.get(id)?.question.type === "noul",
  }));
  const latencyIn = amountReader(records, file.latency_ms);
  const costIn = amountReader(records, file.cost_usd);
  const rows: Prediction[] = [];
  await records.each((row) => {
    rows.push({
      line: row.line,
      key: row.key,
      id: records.name(row, file.id),
      recorded: answers.map(({ columns, isNoul }) => recordedIn(records, row, columns, isNoul)),
      latencyMs: latencyIn(row),
      costUsd: costIn(row),
      model: records.name(row, file.model) ?? model,
    });
  });
  return rows;
}

function recordedIn(records: Records, row: Row, columns: AnswerColumns, isNoul: boolean): Recorded {
  const chance = (column: Column | undefined, value = column?.read(row)) => probabilityIn(records, row, column, value);
  const probability = chance(columns.probability);
  if (isNoul && probability !== null && probability < 0.495) {
    const remedy = "If the column holds the probability of yes, map it as `columns.noul`.";
    throw records.error(
      row,
      columns.probability,
      "the probability of a yes-or-no answer cannot be under one half.",
      remedy,
    );
  }
  const given = embeddedJson(columns.probabilities?.read(row));
  if (!isBlank(given) && typeof given !== "object") {
    const remedy = 'Write it as JSON, such as {"a": 0.9, "b": 0.1}.';
    throw records.error(row, columns.probabilities, "this is not a distribution.", remedy);
  }
  const values = isBlank(given)
    ? []
    : Object.values(given as object).map((value) => chance(columns.probabilities, value) ?? 0);
  const distribution =
    values.length === 0 ? null : { labels: isRecord(given) ? Object.keys(given) : undefined, values };
  return { answer: columns.answer?.read(row), probability, noul: chance(columns.noul), distribution };
}

function probabilityIn(records: Records, row: Row, column: Column | undefined, value: unknown): number | null {
  if (isBlank(value)) return null;
  // No probability has thousands, so "1,000" is one.
  const number = numberOf(value) ?? numberOf(value, ",");
  if (number !== undefined && number >= 0 && number <= 1) return number;
  if (isMissingMark(value)) return null;
  throw records.error(
    row,
    column,
    "this is not a probability.",
    "Give a number from 0 to 1, or a percentage with its sign.",
  );
}

function amountReader(records: Records, column: Column | undefined): (row: Row) => number | null {
  const mark = column && decimalMarkOf(records.sample.map(column.read), records.source.delimiter);
  return (row) => {
    const value = column?.read(row);
    if (isBlank(value) || isMissingMark(value)) return null;
    const number = numberOf(value, mark);
    if (number !== undefined && number >= 0 && number < Number.POSITIVE_INFINITY) return number;
    throw number === undefined && numberOf(value, ".") !== undefined
      ? records.error(
          row,
          column,
          `the mark in ${quoted(String(value))} may be for thousands or decimals.`,
          "Leave out thousands marks, or add a decimal place.",
        )
      : records.error(row, column, "this is not a number of 0 or more.", "Write it without a unit.");
  };
}

function rawAnswer(recorded: Recorded, question: PreparedQuestion, reader: LabelReader): RawAnswer | Failure {
  const { answer, probability, noul, distribution } = recorded;
  const outcome = isScalar(answer) ? reader.read(answer) : undefined;
  if (outcome === undefined && !isBlank(answer)) return NOT_OFFERED;
  const value = outcome === undefined ? undefined : valueOfOutcome(question.type, outcome);
  if (distribution === null) return { value, probability, noul };

  const { labels, values } = distribution;
  if (!labels && values.length !== reader.question.outcomes.length) return { value, probabilities: values };
  // Options left out have no probability, and those not eligible may have none.
  const probabilities = question.outcomes.map(() => 0);
  for (const [at, share] of values.entries()) {
    const named = labels ? reader.read(labels[at]!) : reader.question.outcomes[at];
    const position = named === undefined ? undefined : question.positions.get(named);
    if (position !== undefined) probabilities[position]! += share;
    else if (share > 0) return failure("invalid", "option_mismatch", "A probability is for an option not offered.");
  }
  return { value, noul, probabilities };
}

/** A run keeps answers by state, and rows are found by id, so the answers hold only while each id has the same state. */
function statesById({ cases }: Suite): string {
  const hash = createHash("sha256");
  for (const { id, state, images, eligible } of cases) {
    if (state !== undefined) hash.update(JSON.stringify([id, state, images, eligible]));
  }
  return hash.digest("hex");
}

async function contentHash(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const bytes of createReadStream(path, { highWaterMark: MiB })) hash.update(bytes);
  return hash.digest("hex");
}
