import { sumByCluster } from "./clusters.js";
import { normalCritical, normalQuantile } from "./distributions.js";
import type { Interval } from "./interval.js";
import { signFlipPValue } from "./sign-flip.js";
import { type PairedSummary, summarisePairs, tangoInterval } from "./tango.js";

export interface PairedComparison {
  /** The mean of `a` less the mean of `b`. */
  readonly difference: number;
  /** Holds 0 exactly when `pValue >= 1 - level`. */
  readonly interval: Interval;
  /** Two-sided: exact McNemar, or with clusters a sign-flip test on their differences. */
  readonly pValue: number;
  /** The rows that only `a` got right. With shares, the sum of its leads. */
  readonly onlyA: number;
  readonly onlyB: number;
}

/** Compares two engines on the same rows, each 1 for right, 0 for wrong or a share between. Null without rows. */
export function comparePaired(
  a: ArrayLike<number>,
  b: ArrayLike<number>,
  clusters?: ArrayLike<number>,
  level = 0.95,
): PairedComparison | null {
  if (a.length === 0) return null;
  const { differences, onlyA, onlyB } = subtractRows(a, b);
  const clustered = sumByCluster(differences, clusters);
  const pValue = signFlipPValue(clustered.sums);
  const interval = intervalAgreeingWith(pValue, summarisePairs(clustered), level);
  return { difference: clustered.mean, interval, pValue, onlyA, onlyB };
}

export function subtractRows(
  a: ArrayLike<number>,
  b: ArrayLike<number>,
): { differences: Float64Array; onlyA: number; onlyB: number } {
  const differences = new Float64Array(a.length);
  let onlyA = 0;
  let onlyB = 0;
  for (let row = 0; row < a.length; row++) {
    const difference = a[row]! - b[row]!;
    differences[row] = difference;
    if (difference > 0) onlyA += difference;
    else onlyB -= difference;
  }
  return { differences, onlyA, onlyB };
}

/** Tango's interval is approximate and the test exact. Where they differ about 0, the interval gives way. */
function intervalAgreeingWith(pValue: number, pairs: PairedSummary, level: number): Interval {
  const z = normalCritical(level);
  const [low, high] = tangoInterval(pairs, z);
  if (pValue >= 1 - level) return [Math.min(low, 0), Math.max(high, 0)];
  if (low > 0 || high < 0) return [low, high];

  // The near end then comes from the test itself, as in Miettinen's test-based interval.
  const near = (pairs.won - pairs.lost) * Math.max(1 - z / -normalQuantile(pValue / 2), Number.EPSILON);
  return near > 0 ? [near, high] : [low, near];
}
