import { MiB } from "./units.js";

/** Input past these is refused. docs/limits.md states them. */
export const LIMITS = {
  lineBytes: 32 * MiB,
  nesting: 64,
  options: 10_000,
  questions: 1_000,
  replyBytes: 8 * MiB,
} as const;
