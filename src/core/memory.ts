import { getHeapStatistics } from "node:v8";
import { inputError } from "./errors.js";
import { mebibytes } from "./format.js";
import { MiB } from "./units.js";

/** The collector runs before garbage fills half of the free heap, so a heap this full is mostly live. */
const NEARLY_FULL = 0.85;

/** The part of the limit that is kept for short-lived objects. */
const YOUNG_BYTES = 48 * MiB;

/** Refuses work that will need more heap than there is, which Node would answer by aborting. */
export function requireHeap(place: string, bytes: number): void {
  const { heap_size_limit, used_heap_size: used } = getHeapStatistics();
  const limit = heap_size_limit - YOUNG_BYTES;
  if (bytes <= limit && used <= NEARLY_FULL * limit) return;
  const enough = 1024 * Math.ceil((2 * Math.max(bytes, limit)) / (1024 * MiB));
  throw inputError(
    place,
    `it needs more than Node's ${mebibytes(limit)} of memory.`,
    `Set NODE_OPTIONS=--max-old-space-size=${enough} or more, or use fewer cases.`,
  );
}
