import { tidy } from "../core/rounding.js";
import { idCount, sumByCluster } from "./clusters.js";
import { ascending } from "./quantile.js";
import { firstFailing } from "./search.js";

/** Rank correlation, with tied values sharing their average rank. Null when either list is constant. */
export function spearman(a: ArrayLike<number>, b: ArrayLike<number>): number | null {
  const [ranksA, ranksB] = [centredRanks(a), centredRanks(b)];
  let product = 0;
  let squaresA = 0;
  let squaresB = 0;
  for (let row = 0; row < a.length; row++) {
    product += ranksA[row]! * ranksB[row]!;
    squaresA += ranksA[row]! * ranksA[row]!;
    squaresB += ranksB[row]! * ranksB[row]!;
  }
  return squaresA === 0 || squaresB === 0 ? null : product / Math.sqrt(squaresA * squaresB);
}

/** Average ranks, less their mean. */
function centredRanks(values: ArrayLike<number>): Float64Array {
  const sorted = ascending(values);
  const distinct = new Float64Array(sorted.length);
  const rankOfDistinct = new Float64Array(sorted.length);
  let count = 0;
  for (let start = 0, end = 1; end <= sorted.length; end++) {
    if (end < sorted.length && sorted[end] === sorted[start]) continue;
    distinct[count] = sorted[start]!;
    rankOfDistinct[count++] = (start + end - sorted.length) / 2;
    start = end;
  }
  const ranks = new Float64Array(values.length);
  for (let row = 0; row < ranks.length; row++) {
    ranks[row] = rankOfDistinct[firstFailing(0, count, (at) => distinct[at]! < values[row]!)]!;
  }
  return ranks;
}

/**
 * Agreement beyond chance between two lists of codes from 0. Quadratic weights use the distance between the codes
 * themselves, so a level that nobody chose still lies between its neighbours. Null when chance alone agrees always.
 */
export function cohenKappa(
  a: ArrayLike<number>,
  b: ArrayLike<number>,
  weights: "none" | "quadratic" = "none",
): number | null {
  if (a.length === 0) return null;
  let observed = 0;
  for (let row = 0; row < a.length; row++) {
    const gap = a[row]! - b[row]!;
    if (gap !== 0) observed += weights === "none" ? 1 : gap * gap;
  }
  const expected = weights === "none" ? chanceMismatch(a, b) : chanceSquaredGap(a, b);
  return expected === 0 ? null : 1 - tidy(observed / a.length / expected);
}

function chanceMismatch(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const countsA = new Int32Array(idCount(a));
  for (let row = 0; row < a.length; row++) countsA[a[row]!]!++;
  let matches = 0;
  for (let row = 0; row < b.length; row++) matches += countsA[b[row]!] ?? 0;
  return 1 - matches / (a.length * b.length);
}

function chanceSquaredGap(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const [first, second] = [sumByCluster(a), sumByCluster(b)];
  return (first.meanVariance + second.meanVariance) * a.length + (first.mean - second.mean) ** 2;
}
