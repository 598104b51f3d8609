export function totalOf(values: ArrayLike<number>): number {
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at]!;
  return total;
}

export function mean(values: ArrayLike<number>): number | null {
  return values.length === 0 ? null : totalOf(values) / values.length;
}

/** The middle value, or the mean of the middle two. */
export function median(values: ArrayLike<number>): number | null {
  return medianOfSorted(ascending(values));
}

/** The smallest value that at least a share `q` of the values do not exceed. */
export function nearestRank(values: ArrayLike<number>, q: number): number | null {
  return nearestRankOfSorted(ascending(values), q);
}

/** The median and the 95th percentile by nearest rank. */
export function percentiles(values: ArrayLike<number>): { p50: number | null; p95: number | null } {
  const sorted = ascending(values);
  return { p50: medianOfSorted(sorted), p95: nearestRankOfSorted(sorted, 0.95) };
}

/** A sorted copy. */
export function ascending(values: ArrayLike<number>): Float64Array {
  return new Float64Array(values).sort();
}

function medianOfSorted(sorted: Float64Array): number | null {
  if (sorted.length === 0) return null;
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

function nearestRankOfSorted(sorted: Float64Array, q: number): number | null {
  // 0.07 * 100 is a hair above 7, and must not become rank 8.
  const rank = Math.ceil(q * sorted.length * (1 - 4 * Number.EPSILON));
  return sorted[Math.max(rank, 1) - 1] ?? null;
}
