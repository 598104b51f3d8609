import { sumByCluster } from "./clusters.js";
import { normalCritical, studentCritical } from "./distributions.js";

export type Interval = readonly [low: number, high: number];

/** Wilson's score interval for a rate. The counts need not be whole. */
export function wilson(successes: number, trials: number, level = 0.95): Interval | null {
  if (!(trials > 0)) return null;
  const z = normalCritical(level);
  const centre = successes + (z * z) / 2;
  const reach = z * Math.sqrt((successes * (trials - successes)) / trials + (z * z) / 4);
  const scale = trials + z * z;
  return [successes <= 0 ? 0 : (centre - reach) / scale, successes >= trials ? 1 : (centre + reach) / scale];
}

/**
 * Wilson's interval for the mean of `hits`, each 0, 1 or a share between. Rows with the same id in `clusters` count
 * for less the more they agree: identical repeats give the interval of one repeat.
 */
export function rateInterval(hits: ArrayLike<number>, clusters?: ArrayLike<number>, level = 0.95): Interval | null {
  if (hits.length === 0) return null;
  const { rows, mean, meanVariance, effectiveClusters } = sumByCluster(hits, clusters);
  if (!clusters) return wilson(mean * rows, rows, level);

  // The effective size is the variance of a row over that of the mean. Few clusters, or few misses, cannot show that
  // whole clusters never go wrong together, so both variances are padded with imagined clusters that do.
  const rowVariance = sumByCluster(hits).meanVariance * rows;
  const padding = normalCritical(level) ** 2 / (2 * effectiveClusters);
  const size = Math.min(rows, (rowVariance + padding) / (meanVariance + padding / effectiveClusters));
  return wilson(mean * size, size, level);
}

/** Student's interval for a mean, from the spread between clusters. Null for fewer than two clusters. */
export function meanInterval(values: ArrayLike<number>, clusters?: ArrayLike<number>, level = 0.95): Interval | null {
  if (values.length === 0) return null;
  const { rows, mean, sums, sizes, effectiveClusters } = sumByCluster(values, clusters);
  if (effectiveClusters === 1 || !Number.isFinite(mean)) return null;

  // A large cluster pulls the mean towards itself, which hides part of its residual (Bell and McCaffrey, 2002).
  let variance = 0;
  for (let at = 0; at < sums.length; at++) {
    const size = sizes ? sizes[at]! : 1;
    variance += (sums[at]! - size * mean) ** 2 / (rows * (rows - size));
  }
  const reach = studentCritical(level, Math.max(1, effectiveClusters - 1)) * Math.sqrt(variance);
  return [mean - reach, mean + reach];
}
