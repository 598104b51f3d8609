import { dirname, relative, resolve, sep } from "node:path";
import { stringify } from "yaml";
import { usageError } from "../core/errors.js";
import { unicodeEscape } from "../core/format.js";
import { orderedObject } from "../core/json.js";
import { type PreparedQuestion, prepareIfAny } from "../core/prepare.js";
import type { Column, ColumnRef } from "../formats/records/records.js";
import { columnsIn } from "./case-columns.js";
import type { ReadCases } from "./case-sources.js";
import { loadWithColumns } from "./load.js";
import type { CaseMapping } from "./schema.js";

export interface DraftOptions {
  readonly train?: string;
  /** A column's name, or its position from 1. */
  readonly state?: string;
  /** Each column holds the labels of a question, which is named after it. */
  readonly labels?: readonly string[];
}

/** The commented suite that `sureline init` writes for a case file. Paths are relative to the working folder. */
export async function draftSuite(casesPath: string, suitePath: string, options: DraftOptions = {}): Promise<string> {
  if (/\.ya?ml$/i.test(casesPath)) throw usageError(casesPath, "this is a suite already.", "Name a file of cases.");
  const { suite, read, trained } = await loadWithColumns(casesPath, options, mappingOf(options));
  const { columns, records } = read!;
  const pathTo = (path: string): string =>
    scalar(relative(dirname(resolve(suitePath)), resolve(path)).replaceAll(sep, "/"));
  const questions = prepareIfAny(suite.questions);
  const present = (field: unknown): field is Column => records.has(field);
  // A column that holds labels by question, or sits beside a case's own questions, needs no mapping.
  const labels = present(columns.labels) && columns.labels.ref !== "expected" ? columns.labels : undefined;
  const named = options.labels && columns.labels instanceof Map ? [...columns.labels] : [];
  const bare =
    questions.length === 1 &&
    !present(columns.questions) &&
    records.sample.every((row) => typeof labels?.read(row) !== "object");

  // The training file may name its columns in another way.
  const trainMapping = ({ columns: own, records: file }: ReadCases): string[] =>
    (["state", "labels"] as const).flatMap((field) => {
      const [column] = columnsIn(own[field]);
      const differs =
        !(own[field] instanceof Map) && file.has(column) && column.ref !== columnsIn(columns[field])[0]?.ref;
      return differs ? [`${field}: ${scalar(column.ref)}`] : [];
    });
  const isPositional = [columns.state, labels, ...named.map(([, column]) => column)].some(
    (column) => present(column) && typeof column.ref === "number",
  );

  return [
    "# A Sureline suite: run it with `sureline bench`. Paths are relative to this file.",
    `name: ${scalar(suite.name)}`,
    "",
    "cases:",
    `  path: ${pathTo(casesPath)}`,
    ...(present(columns.state)
      ? [`  state: ${scalar(columns.state.ref)} # what the model reads; a list of columns gives an object`]
      : []),
    ...(labels
      ? [`  labels: ${bare ? `{ ${scalar(questions[0]!.id)}: ${scalar(labels.ref)} }` : scalar(labels.ref)}`]
      : []),
    ...(named.length > 0
      ? [`  labels: { ${named.map(([id, { ref }]) => `${scalar(id)}: ${scalar(ref)}`).join(", ")} }`]
      : []),
    ...(isPositional && records.isTable ? [`  header: ${records.source.header!.some(Boolean)}`] : []),
    ...(present(columns.group) ? [] : ["  # group: thread # related cases count once, and never straddle a split"]),
    "",
    "# What tfidf and majority learn from. Without it, they are scored out of fold.",
    options.train === undefined || !trained
      ? "# train: { path: train.csv } # or { share: 0.5 }"
      : `train: { ${[`path: ${pathTo(options.train)}`, ...trainMapping(trained)].join(", ")} }`,
    "",
    ...(questions.length > 0 ? ["questions:", ...questions.flatMap(questionLines), ""] : []),
    "engines:",
    "  tfidf: { provider: tfidf }",
    "  lexical: { provider: lexical }",
    "  majority: { provider: majority }",
    "  # jev: { provider: jev, model: jev-1.14.0 }",
    '  # mine: { provider: systemone, endpoint: "http://127.0.0.1:8009/v1/systemone", model: kev-latest }',
    "  # old: { provider: predictions, path: old.csv, columns: { answer: pred_label, probability: confidence } }",
    "",
    "# The error that `sureline calibrate` may allow among the answers you act on.",
    "# policies:",
    `#   ${scalar(questions[0]?.id ?? "question")}: { max_error: 0.05, confidence_level: 0.95 }`,
    "",
  ].join("\n");
}

function mappingOf({ state, labels }: DraftOptions): CaseMapping {
  const ref = (word: string): ColumnRef => (/^[1-9]\d{0,2}$/.test(word) ? Number(word) : word);
  const byQuestion = labels?.map((word) => [ref(word) === word ? word : `label_${word}`, ref(word)] as const);
  return {
    ...(state !== undefined && { state: ref(state) }),
    ...(byQuestion && { labels: orderedObject(byQuestion) }),
  };
}

function questionLines({ id, type, outcomes }: PreparedQuestion): string[] {
  const lines = [
    `  ${scalar(id)}:`,
    `    type: ${type}`,
    "    instructions: # write the question that the model is asked",
  ];
  if (type !== "choice") return lines;
  // YAML allows a key on the line of its value only up to 1,024 characters.
  const option = (name: string): string =>
    scalar(name).length > 1000 ? `      ? ${scalar(name)}` : `      ${scalar(name)}:`;
  return [
    ...lines,
    "    criteria: # describe each option after its colon: models and `lexical` read this",
    ...outcomes.map(option),
  ];
}

/** On one line, and in quotes unless every YAML reader would take it for this same text. */
function scalar(value: string | number): string {
  if (typeof value === "number") return String(value);
  if (/^[\p{L}_][\p{L}\p{N}_./-]*$/u.test(value) && stringify(value, { version: "1.1" }) === `${value}\n`) return value;
  return JSON.stringify(value).replace(/[\u007f-\u009f\u2028\u2029\ufeff]/g, unicodeEscape);
}
