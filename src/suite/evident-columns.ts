import { distance } from "fastest-levenshtein";
import { inputError, type SurelineError } from "../core/errors.js";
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

/** The one column with one of these names. Two are an error that asks for `setting`. */
export function byUsualName(
  records: Records,
  columns: readonly Column[],
  names: readonly string[],
  setting: string,
): Column | undefined {
  const keys = new Set(names.map(nameKey));
  const found = columns.filter(({ ref }) => typeof ref === "string" && keys.has(nameKey(ref)));
  if (found.length > 1) throw unclear(records, setting, found);
  return found[0];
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

export function unclear(records: Records, setting: string, candidates: readonly Column[]): SurelineError {
  const headless = records.isTable && candidates.some(({ ref }) => !isName(ref));
  return inputError(
    records.place(),
    `it is not evident which column to use as \`${setting}\`, among ${listColumns(candidates)}.`,
    `Name it as \`${setting}\` in a suite file${headless ? " (with no header, by its position from 1)" : ""}.`,
  );
}

function profile(records: Records, column: Column) {
  const values = records.sample.map(column.read).filter((value) => !isBlank(value));
  const texts = values.map((value) => (isScalar(value) ? String(value) : JSON.stringify(value)));
  const distinct = new Set(texts).size;
  const length = texts.reduce((sum, text) => sum + text.length, 0) / texts.length;
  return { column, distinct, length, repeats: distinct < texts.length, scalar: values.every(isScalar) };
}
