/** Values added up by cluster. Without cluster ids, each row is a cluster. */
export interface ClusterSums {
  readonly rows: number;
  readonly mean: number;
  /** By cluster id. An id that no row has is left at 0. */
  readonly sums: ArrayLike<number>;
  /** Null when each row is a cluster. */
  readonly sizes: ArrayLike<number> | null;
  /** The variance of the mean, estimated from the spread between clusters with no small-sample correction. */
  readonly meanVariance: number;
  /** What the rows are worth if those of a cluster always agree (Kish): the number of clusters, when of equal size. */
  readonly effectiveClusters: number;
}

/** The length of arrays that can be indexed by these dense ids. */
export function idCount(ids: ArrayLike<number>): number {
  let highest = -1;
  for (let row = 0; row < ids.length; row++) if (ids[row]! > highest) highest = ids[row]!;
  return highest + 1;
}

/** Needs at least one row. */
export function sumByCluster(values: ArrayLike<number>, clusters?: ArrayLike<number>): ClusterSums {
  const rows = values.length;
  let sums = values;
  let sizes: Int32Array | null = null;
  if (clusters) {
    const totals = new Float64Array(idCount(clusters));
    sizes = new Int32Array(totals.length);
    for (let row = 0; row < rows; row++) {
      totals[clusters[row]!]! += values[row]!;
      sizes[clusters[row]!]!++;
    }
    sums = totals;
  }
  let total = 0;
  for (let at = 0; at < sums.length; at++) total += sums[at]!;
  const mean = total / rows;
  let squaredResiduals = 0;
  let squaredSizes = 0;
  for (let at = 0; at < sums.length; at++) {
    const size = sizes ? sizes[at]! : 1;
    const residual = sums[at]! - size * mean;
    squaredResiduals += residual * residual;
    squaredSizes += size * size;
  }
  const squaredRows = rows * rows;
  return {
    rows,
    mean,
    sums,
    sizes,
    meanVariance: squaredResiduals / squaredRows,
    effectiveClusters: squaredRows / squaredSizes,
  };
}
