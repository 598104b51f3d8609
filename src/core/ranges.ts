import { usageError } from "./errors.js";

/** Checks an optional setting that must be a whole number. */
export function requireWhole(name: string, value: number | undefined, least: number, most?: number): void {
  if (value === undefined || (Number.isSafeInteger(value) && value >= least && value <= (most ?? value))) return;
  const range = most === undefined ? `from ${least}` : `from ${least} to ${most}`;
  throw usageError(name, `${value} is out of range.`, `Give a whole number ${range}.`);
}
