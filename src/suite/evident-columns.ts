import { distance } from "fastest-levenshtein";
import { inputError, type SurelineError } from "../core/errors.js";
import { shellWord } from "../core/shell.js";
import { type Column, isName, listColumns, type Records } from "../formats/records/records.js";
import { isBlank, isScalar, nameKey } from "../formats/records/values.js";

export const STATE_NAMES = [
  ...["text", "input", "message", "body", "content", "prompt", "query", "question", "utterance", "sentence"],
  ...["review", "comment", "description", "document", "payload"],
];
export const LABEL_NAMES = [
  ...["label", "labels", "category", "class", "intent", "target", "sentiment", "gold", "truth"],
  ...["true_label", "gold_label", "ground_truth"],
];

/** The one column with one of these names. Two are an error that asks for `setting`, or gives `remedy`. */
export function byUsualName(
  records: Records,
  columns: readonly Column[],
  names: readonly string[],
  setting: string,
  remedy?: () => string | undefined,
): Column | undefined {
  const found = withNames(columns, names);
  if (found.length > 1) throw unclear(records, setting, found, remedy?.());
  return found[0];
}

function withNames(columns: readonly Column[], names: readonly string[]): Column[] {
  const keys = new Set(names.map(nameKey));
  return columns.filter(({ ref }) => typeof ref === "string" && keys.has(nameKey(ref)));
}

const DATE_OR_TIME = /^\s*\d{1,4}([-./]\d{1,2}[-./]\d|:\d\d)/;
const MOST_SUGGESTED_LABELS = 5;

/** The `init` command that names the likeliest columns, beside those already known. It is only ever a suggestion. */
export function initRemedy(
  records: Records,
  path: string,
  known: { state?: Column; labels: readonly Column[] },
): string {
  const free = plausible(records, records.columns)
    .filter((column) => column !== known.state && !known.labels.includes(column))
    .filter(
      (column) => !records.sample.map(column.read).every((value) => isBlank(value) || DATE_OR_TIME.test(String(value))),
    );
  const usual = (columns: Column[], names: readonly string[]): Column[] =>
    withNames(columns, names).length > 0 ? withNames(columns, names) : columns;
  const texts = usual(free, STATE_NAMES).map((column) => profile(records, column));
  const state = known.state ?? texts.sort((a, b) => b.words - a.words || b.length - a.length)[0]?.column;
  const others = usual(
    free.filter((column) => column !== state),
    LABEL_NAMES,
  ).map((column) => profile(records, column));
  const varied = others
    .filter(({ scalar, distinct }) => scalar && distinct > 1)
    .sort((a, b) => a.distinct - b.distinct);
  const likely = varied
    .filter(({ distinct }, at) => at === 0 || distinct <= records.sample.length / 4)
    .slice(0, MOST_SUGGESTED_LABELS);
  const labels =
    known.labels.length > 0 ? known.labels : free.filter((column) => likely.some((one) => one.column === column));
  // A long heading may be someone's text, which no message may quote.
  const word = (column?: Column): string => {
    if (!column || !(typeof column.ref === "number" || isName(column.ref))) return "COLUMN";
    const isAmbiguous = records.columns.some((other) => other !== column && other.ref === column.ref);
    return shellWord(String(isAmbiguous ? records.columns.indexOf(column) + 1 : column.ref));
  };
  const flags = [
    `--state ${word(state)}`,
    ...(labels.length > 0 ? labels : [undefined]).map((one) => `--label ${word(one)}`),
  ];
  return `Write a suite that names them, with the likeliest filled in here: sureline init ${shellWord(path)} ${flags.join(" ")}`;
}

/** Columns that could hold a text or a label: not empty, not row numbers, and not a model's answers. */
export function plausible(records: Records, columns: readonly Column[]): Column[] {
  return columns.filter((column) => {
    const values = records.sample.map(column.read);
    const counts = values.length > 2 && values.every((value, at) => Number(value) === Number(values[0]) + at);
    return !counts && !values.every(isBlank) && !/^pred(icted|iction)?(_|$)/.test(nameKey(String(column.ref)));
  });
}

/** Of two columns, the text is the longer and the label is the one that repeats. */
export function textAndLabel(records: Records, pair: readonly Column[]): [Column, Column] | undefined {
  if (pair.length !== 2) return undefined;
  const [label, text] = pair.map((column) => profile(records, column)).sort((a, b) => a.length - b.length);
  const evident = text!.length > 1.5 * label!.length && label!.repeats && text!.distinct > label!.distinct;
  return evident && label!.scalar ? [text!.column, label!.column] : undefined;
}

export function looksLikeLabels(records: Records, column: Column): boolean {
  const { repeats, scalar, length } = profile(records, column);
  return scalar && repeats && length <= 80;
}

/** A name that is a slip of the finger away from another. */
export function isSlipFor(name: string, intended: string): boolean {
  if (Math.abs(name.length - intended.length) > 2 || name === intended) return false;
  return distance(nameKey(name), nameKey(intended)) <= (intended.length > 6 ? 2 : intended.length > 3 ? 1 : 0);
}

export function unclear(
  records: Records,
  setting: string,
  candidates: readonly Column[],
  remedy?: string,
): SurelineError {
  const headless = records.isTable && candidates.some(({ ref }) => !isName(ref));
  return inputError(
    records.place(),
    `it is not evident which column to use as \`${setting}\`, among ${listColumns(candidates)}.`,
    remedy ??
      `Name it as \`${setting}\` in a suite file${headless ? " (with no header, by its position from 1)" : ""}.`,
  );
}

function profile(records: Records, column: Column) {
  const values = records.sample.map(column.read).filter((value) => !isBlank(value));
  const texts = values.map((value) => (isScalar(value) ? String(value) : JSON.stringify(value)));
  const distinct = new Set(texts).size;
  const length = texts.reduce((sum, text) => sum + text.length, 0) / texts.length;
  const words = texts.reduce((sum, text) => sum + text.trim().split(/\s+/).length, 0) / texts.length;
  return { column, distinct, length, words, repeats: distinct < texts.length, scalar: values.every(isScalar) };
}
