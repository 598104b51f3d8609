import { binomialCdf } from "./binomial.js";
import type { ErrorTarget } from "./checkpoints.js";
import { ascending } from "./quantile.js";
import { boundary } from "./search.js";

/**
 * The lowest cutoff that at most a share `maxError` of the population lies strictly above, or null with too few scores.
 * On harmless cases it bounds a guard's false positives. On the negated scores of harmful ones it bounds the misses.
 *
 * That share can only grow as the cutoff falls, so the tests run in a fixed sequence and each gets the whole risk. The
 * result is the classical one-sided tolerance limit, which ties only make safer.
 */
export function certifyTailCutoff(scores: ArrayLike<number>, { maxError, risk }: ErrorTarget): number | null {
  const passes = (above: number): boolean => binomialCdf(Math.floor(above), scores.length, maxError) <= risk;
  if (!passes(0)) return null;
  return ascending(scores)[scores.length - 1 - Math.floor(boundary(0, scores.length, passes))]!;
}
