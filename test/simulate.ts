import { type Random, seededRandom } from "../src/stats/random.js";

/** The share of seeded trials in which `happens` is true. */
export function frequency(trials: number, happens: (random: Random) => boolean): number {
  const random = seededRandom(trials);
  let count = 0;
  for (let trial = 0; trial < trials; trial++) if (happens(random)) count++;
  return count / trials;
}

/** The most that a true `chance` shows in this many trials, by three standard errors. */
export function withNoise(chance: number, trials: number): number {
  return chance + 3 * Math.sqrt((chance * (1 - chance)) / trials);
}

export interface ClusterDesign {
  readonly count: number;
  readonly size: (random: Random) => number;
  /** Each engine's chance of being right on a row of one cluster. */
  readonly rates: (random: Random) => readonly [a: number, b?: number];
}

export function drawClusters({ count, size, rates }: ClusterDesign, random: Random) {
  const rows = { a: [] as number[], b: [] as number[], clusters: [] as number[] };
  for (let cluster = 0; cluster < count; cluster++) {
    const [a, b = 0] = rates(random);
    for (let left = size(random); left > 0; left--) {
      rows.a.push(Number(random() < a));
      rows.b.push(Number(random() < b));
      rows.clusters.push(cluster);
    }
  }
  return rows;
}

/** Rows of two engines that differ on the first `onlyA + onlyB` of them. */
export function pairedRows(onlyA: number, onlyB: number, rows: number): [Uint8Array, Uint8Array] {
  return [new Uint8Array(rows).fill(1, 0, onlyA), new Uint8Array(rows).fill(1, onlyA, onlyA + onlyB)];
}

export function repeatEach<Value>(values: ArrayLike<Value>, times: number): Value[] {
  return Array.from({ length: values.length * times }, (_, row) => values[Math.floor(row / times)]!);
}
