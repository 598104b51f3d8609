import { usageError } from "../core/errors.js";

/** Refuses anything but a number strictly between 0 and 1. `example` is a sensible value. */
export function requireShare(place: string, value: unknown, example: number): void {
  if (typeof value === "number" && value > 0 && value < 1) return;
  const remedy = `Give a share above 0 and below 1, such as ${example} for ${Math.round(example * 100)}%.`;
  throw usageError(place, `${describeValue(value)} cannot be used.`, remedy);
}

/** Names a value without quoting text, which might be a user's state. */
export function describeValue(value: unknown): string {
  if (value == null || typeof value === "number" || typeof value === "boolean") return String(value);
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}
