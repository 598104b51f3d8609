import { idCount } from "./clusters.js";
import { normalCdf, studentCritical } from "./distributions.js";
import type { Interval } from "./interval.js";
import { ascending } from "./quantile.js";
import { seededRandom } from "./random.js";

const RESAMPLES = 2_000;

/**
 * A 95% interval for a quantile of `a` less the same quantile of `b`, where rows are paired. Whole clusters are
 * resampled, and the percentiles are widened for their number (Hesterberg, 2015).
 *
 * Null when there are too few clusters for even their extremes to enclose the quantile: under 6 for the median, and
 * under 72 for the 95th percentile.
 */
export function quantileGapInterval(
  a: ArrayLike<number>,
  b: ArrayLike<number>,
  clusters: ArrayLike<number>,
  quantile: number,
  seed = 0,
): Interval | null {
  const count = idCount(clusters);
  if (Math.max(quantile, 1 - quantile) ** count > 0.025) return null;
  const [ofA, ofB] = [weightedQuantile(a, clusters, quantile), weightedQuantile(b, clusters, quantile)];
  const sizes = new Int32Array(count);
  for (let row = 0; row < clusters.length; row++) sizes[clusters[row]!]!++;
  const random = seededRandom(seed);
  const draws = new Int32Array(count);
  const gaps = Float64Array.from({ length: RESAMPLES }, () => {
    let rows = 0;
    draws.fill(0);
    for (let draw = 0; draw < count; draw++) {
      const cluster = Math.floor(random() * count);
      draws[cluster]!++;
      rows += sizes[cluster]!;
    }
    return ofA(draws, rows) - ofB(draws, rows);
  }).sort();
  const tail = Math.floor(RESAMPLES * normalCdf(-Math.sqrt(count / (count - 1)) * studentCritical(0.95, count - 1)));
  return [gaps[tail]!, gaps[RESAMPLES - 1 - tail]!];
}

/** Sorts once, so that each resample is one pass. As elsewhere, the median takes the mean of the middle two. */
function weightedQuantile(values: ArrayLike<number>, clusters: ArrayLike<number>, quantile: number) {
  const sorted = ascending(values);
  const owners = Int32Array.from(values, (_, row) => row)
    .sort((x, y) => values[x]! - values[y]!)
    .map((row) => clusters[row]!);
  const ranked = (draws: Int32Array, rank: number): number => {
    let at = 0;
    for (let seen = draws[owners[0]!]!; seen < rank; seen += draws[owners[at]!]!) at++;
    return sorted[at]!;
  };
  return (draws: Int32Array, rows: number): number => {
    const value = ranked(draws, Math.ceil(quantile * rows - 1e-9));
    return quantile === 0.5 && rows % 2 === 0 ? (value + ranked(draws, rows / 2 + 1)) / 2 : value;
  };
}
