import { usageError } from "./errors.js";

/** Checks an optional setting that must be a whole number. */
export function requireWhole(name: string, value: number | undefined, least: number, most?: number): void {
  if (value === undefined || (Number.isSafeInteger(value) && value >= least && value <= (most ?? value))) return;
  const range = most === undefined ? `from ${least}` : `from ${least} to ${most}`;
  throw usageError(name, `${value} is out of range.`, `Give a whole number ${range}.`);
}

/** A cost, a time or a count: a finite number from 0. */
export function isAmount(value: unknown): value is number {
  return typeof value === "number" && value >= 0 && value < Infinity;
}

export function amountOrNull(value: unknown): number | null {
  return isAmount(value) ? value : null;
}

export function isProbability(value: unknown): value is number {
  return typeof value === "number" && value >= 0 && value <= 1;
}
