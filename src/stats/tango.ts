import type { ClusterSums } from "./clusters.js";
import type { Interval } from "./interval.js";
import { boundary } from "./search.js";

/** Paired differences, each from -1 to 1, reduced to what the score test needs. */
export interface PairedSummary {
  /** The number of independent pairs that the rows are worth. */
  readonly size: number;
  /** The shares of the rows that the first side won and lost, net within each cluster. */
  readonly won: number;
  readonly lost: number;
  /** The variance of one such pair. */
  readonly variance: number;
}

export function summarisePairs({ rows, sums, meanVariance, effectiveClusters }: ClusterSums): PairedSummary {
  let won = 0;
  let lost = 0;
  for (let at = 0; at < sums.length; at++) {
    if (sums[at]! > 0) won += sums[at]!;
    else lost -= sums[at]!;
  }
  return { size: effectiveClusters, won: won / rows, lost: lost / rows, variance: meanVariance * effectiveClusters };
}

/**
 * How many standard errors the observed difference lies above `supposed`: Tango's score statistic (Statistics in
 * Medicine 17, 1998), which takes the variance at the supposed difference.
 *
 * Tango's pairs are won or lost outright. Clusters and shares can be won in part, and then vary less. Their variance
 * is a blend, true to the observed one, of Tango's and that of a constant difference which rare outright wins or losses
 * move to `supposed`. So a sample that shows no spread still leaves room for clusters it has not met.
 */
export function tangoScore({ size, won, lost, variance }: PairedSummary, supposed: number): number {
  const observed = won - lost;
  const gap = observed - supposed;
  if (gap === 0) return 0;
  const linear = won + lost - supposed * (2 - observed);
  const supposedLost = (linear + Math.sqrt(Math.max(0, linear * linear + 8 * lost * supposed * (1 - supposed)))) / 4;
  const outright = 2 * supposedLost + supposed * (1 - supposed);
  const constant = Math.abs(gap) * (1 + Math.sign(gap) * supposed);

  const observedOutright = won + lost - observed * observed;
  const weight = observedOutright > 0 ? variance / observedOutright : 1;
  return gap * Math.sqrt(size / Math.max(0, weight * outright + Math.max(0, 1 - weight) * constant));
}

/** The differences that lie within `z` standard errors. */
export function tangoInterval(pairs: PairedSummary, z: number): Interval {
  const observed = pairs.won - pairs.lost;
  const plausible = (supposed: number): boolean => Math.abs(tangoScore(pairs, supposed)) <= z;
  return [boundary(observed, -1, plausible), boundary(observed, 1, plausible)];
}
