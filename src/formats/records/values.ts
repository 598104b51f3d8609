import { isRecord, parseJson } from "../../core/json.js";

/** Text as people compare it: case, Unicode form and stray spaces aside. */
export function fold(text: string): string {
  return text
    .normalize("NFC")
    .replace(/\u200b/g, "")
    .trim()
    .replace(/\s+/g, " ")
    .toLowerCase();
}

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
const THOUSANDS_OR_DECIMAL = /^[+-]?[1-9]\d{0,2},\d{3}$/;
const GROUPED = /^[+-]?[1-9]\d{0,2}([., '’\u00a0\u202f])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?$/;

/**
 * A number with a decimal point or comma, thousands marks or a percent sign. Undefined for anything else, and for
 * "1,234" unless the comma is known to be decimal.
 */
export function numberOf(value: unknown, decimalComma = false): number | undefined {
  if (typeof value !== "string") return typeof value === "number" ? value : undefined;
  if (DECIMAL.test(value)) return Number(value);
  const text = value.trim().replace("−", "-");
  const percent = text.endsWith("%");
  const digits = withDecimalPoint(percent ? text.slice(0, -1).trimEnd() : text, decimalComma);
  // Moving the point in the text keeps 7% at exactly 0.07.
  const number = DECIMAL.test(digits) ? Number(percent ? `${digits}e-2` : digits) : Number.NaN;
  return Number.isNaN(number) ? undefined : number;
}

function withDecimalPoint(text: string, decimalComma: boolean): string {
  if (DECIMAL.test(text)) return text;
  if (THOUSANDS_OR_DECIMAL.test(text)) return decimalComma ? text.replace(",", ".") : text;
  const mark = GROUPED.exec(text)?.[1];
  return (mark ? text.replaceAll(mark, "") : text).replace(",", ".");
}

/** The list or object that a cell holds as JSON text. Any other value comes back as it is. */
export function embeddedJson(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    const parsed = parseJson(value);
    return Array.isArray(parsed) || isRecord(parsed) ? parsed : value;
  } catch {
    return value;
  }
}
