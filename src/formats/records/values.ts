import { fold } from "../../core/fold.js";
import { parseJson } from "../../core/json.js";

/** The same for `True Label`, `true_label` and `true-label`. */
export function nameKey(name: string): string {
  return fold(name).replace(/[ _-]+/g, "_");
}

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "string" && value.trim() === "");
}

export function isScalar(value: unknown): value is string | number | boolean {
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean";
}

const YES_NO = new Map([
  ...["yes", "y", "true", "1"].map((word) => [word, true] as const),
  ...["no", "n", "false", "0"].map((word) => [word, false] as const),
]);

/** Undefined for a word that is neither. */
export function yesOrNo(text: string): boolean | undefined {
  return YES_NO.get(fold(text).replace(/^([01])[.,]0+$/, "$1"));
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const THOUSANDS_OR_DECIMAL = /^[+-]?[1-9]\d{0,2}([.,])\d{3}$/;
const GROUPED = /^[+-]?[1-9]\d{0,2}([., '’\u00a0\u202f])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?$/;

/** What a column is known to use as its decimal mark. With "?", even "1.234" is in doubt. */
export type DecimalMark = "." | "," | "?";

/**
 * A number with a decimal point or comma, thousands marks or a percent sign. Undefined for anything else, and for
 * "1,234" unless `mark` says which it is.
 */
export function numberOf(value: unknown, mark?: DecimalMark): number | undefined {
  if (typeof value !== "string") return typeof value === "number" ? value : undefined;
  if (mark !== "," && mark !== "?" && DECIMAL.test(value)) return Number(value);
  const text = value.trim().replace("−", "-");
  const percent = text.endsWith("%");
  const digits = withDecimalPoint(percent ? text.slice(0, -1).trimEnd() : text, mark);
  // Moving the point in the text keeps 7% at exactly 0.07.
  const number = DECIMAL.test(digits) ? Number(percent ? `${digits}e-2` : digits) : Number.NaN;
  return Number.isNaN(number) ? undefined : number;
}

/** The decimal mark that a column's clear values show. Files with semicolons come from places that use either. */
export function decimalMarkOf(values: readonly unknown[], delimiter: string | undefined): DecimalMark | undefined {
  const marks = new Set(
    values.flatMap((value) => {
      const text = String(value).trim();
      const isFraction = !THOUSANDS_OR_DECIMAL.test(text) && !Number.isInteger(numberOf(text) ?? 0);
      return (isFraction && /([.,])\d+$/.exec(text)?.[1]) || [];
    }),
  );
  if (marks.size === 1) return marks.has(",") ? "," : ".";
  return marks.size > 1 || delimiter === ";" ? "?" : undefined;
}

function withDecimalPoint(text: string, mark: DecimalMark | undefined): string {
  const doubtful = THOUSANDS_OR_DECIMAL.exec(text)?.[1];
  if (doubtful) {
    if (mark === undefined) return text;
    return mark === "?" ? "" : text.replace(doubtful, doubtful === mark ? "." : "");
  }
  const grouping = GROUPED.exec(text)?.[1];
  return (grouping ? text.replaceAll(grouping, "") : text).replace(",", ".");
}

/** What spreadsheets and data frames write for a missing value. */
export function isMissingMark(value: unknown): boolean {
  return typeof value === "string" && /^\s*(nan|na|n\/a|#n\/a|null|-)\s*$/i.test(value);
}

/** The list or object that a cell holds as JSON, or as Python prints one. Any other value comes back as it is. */
export function embeddedJson(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return parseJson(value.includes('"') ? value : value.replaceAll("'", '"'));
  } catch {
    return value;
  }
}
