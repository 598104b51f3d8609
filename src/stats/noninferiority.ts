import { usageError } from "../core/errors.js";
import { describeValue, requireShare } from "./arguments.js";
import { sumByCluster } from "./clusters.js";
import { normalCritical } from "./distributions.js";
import type { Interval } from "./interval.js";
import { comparePaired, type PairedComparison, subtractRows } from "./paired.js";
import { type PairedSummary, summarisePairs, tangoInterval, tangoScore } from "./tango.js";

export interface NonInferiorityOptions {
  /** The loss that can be borne, as a share of the cases. 0.02 by default. */
  readonly margin?: number;
  readonly clusters?: ArrayLike<number>;
  /** Of the two-sided interval. 0.95 by default. */
  readonly level?: number;
}

/** The comparison is of the candidate, as `a`, with the baseline, as `b`: a negative difference is a loss. */
export interface NonInferiority extends Omit<PairedComparison, "interval" | "pValue"> {
  readonly interval: Interval;
  /** `pass`: the interval rules out a loss of the margin or more. `fail`: it does not, and it lies below 0. */
  readonly verdict: "pass" | "fail" | "inconclusive";
  /** When inconclusive: about how many more cases (or clusters) would settle it if the rates held, and which way. */
  readonly further: { readonly cases: number; readonly verdict: "pass" | "fail" } | null;
}

/**
 * Tests whether a candidate is at most `margin` less accurate than a baseline on the same rows. Null without rows.
 *
 * It reads Tango's two-sided interval, so each wrong verdict has a nominal chance of half of `1 - level`. The other
 * half is the room that a score interval needs on small sets: a one-sided 95% bound would pass 6.8% of the candidates
 * that are 2 points worse, at 133 cases.
 */
export function testNonInferiority(
  candidate: ArrayLike<number>,
  baseline: ArrayLike<number>,
  { margin = 0.02, clusters, level = 0.95 }: NonInferiorityOptions = {},
): NonInferiority | null {
  if (!(margin >= 0 && margin < 1)) {
    throw usageError(
      "margin",
      `${describeValue(margin)} cannot be used.`,
      "Give a share from 0 to below 1, such as 0.02 for 2 points.",
    );
  }
  requireShare("level", level, 0.95);
  const comparison = comparePaired(candidate, baseline, clusters, level);
  if (!comparison) return null;
  const { difference, onlyA, onlyB } = comparison;
  const pairs = summarisePairs(sumByCluster(subtractRows(candidate, baseline).differences, clusters));

  // Small gains on many clusters can be significant and yet hide rare outright losses, so the wider ends are kept.
  const [scoreLow, scoreHigh] = tangoInterval(pairs, normalCritical(level));
  const interval: Interval = [Math.min(scoreLow, comparison.interval[0]), Math.max(scoreHigh, comparison.interval[1])];
  const measured = { difference, interval, onlyA, onlyB };
  if (interval[0] > -margin) return { ...measured, verdict: "pass", further: null };
  if (interval[1] < 0) return { ...measured, verdict: "fail", further: null };
  const cases = clusters ? new Set(Array.from(clusters)).size : candidate.length;
  return { ...measured, verdict: "inconclusive", further: forecast(pairs, cases, margin, level) };
}

/** Null only when the engines are level and the margin is 0, which no number of cases settles. */
function forecast(pairs: PairedSummary, cases: number, margin: number, level: number): NonInferiority["further"] {
  const z = normalCritical(level);
  const [aboveMargin, belowZero] = [tangoScore(pairs, -margin), -tangoScore(pairs, 0)];
  // A score grows with the root of the cases. The exact test behind a fail also asks for one more lost pair.
  const toPass = aboveMargin > 0 ? (z / aboveMargin) ** 2 : Infinity;
  const netLosses = (pairs.lost - pairs.won) * pairs.size;
  const toFail = belowZero > 0 ? (z / belowZero) ** 2 + 2 / netLosses : Infinity;
  const growth = Math.min(toPass, toFail);
  if (growth === Infinity) return null;
  return { cases: Math.max(1, Math.ceil(cases * (growth - 1))), verdict: toPass <= toFail ? "pass" : "fail" };
}
