import { binomialCdf, binomialPmf } from "./binomial.js";
import { normalCdf } from "./distributions.js";

/** Differences are counted in these parts of 1, which makes every fraction down to sixteenths whole. */
const PARTS = 720_720;

/** The most terms that the exact distribution is given. */
const EXACT_BUDGET = 500_000;

type Batch = readonly [magnitude: number, count: number];

/**
 * The two-sided chance of a total at least this far from 0, were each difference as likely to have the other sign.
 * When all differences have one magnitude, this is the exact sign test, and so exact McNemar, at any size.
 *
 * Magnitudes are enumerated from the largest down. If the budget runs out, those left are many and small beside the
 * total's spread, and only they are taken as normal.
 */
export function signFlipPValue(differences: ArrayLike<number>): number {
  const counts = new Map<number, number>();
  let observed = 0;
  for (let at = 0; at < differences.length; at++) {
    const parts = Math.round(Math.abs(differences[at]!) * PARTS);
    if (parts === 0) continue;
    counts.set(parts, (counts.get(parts) ?? 0) + 1);
    observed += Math.sign(differences[at]!) * parts;
  }
  if (observed === 0) return 1;
  const batches = Array.from(
    Float64Array.from(counts.keys()).sort().reverse(),
    (parts): Batch => [parts, counts.get(parts)!],
  );

  let totals = new Map([[0, 1]]);
  let next = 0;
  for (let budget = EXACT_BUDGET; next < batches.length - 1; next++) {
    budget -= totals.size * (batches[next]![1] + 1);
    if (budget < 0) break;
    totals = addBatch(totals, batches[next]!);
  }
  const restAtMost = next === batches.length - 1 ? exactCdf(batches[next]!) : approximateCdf(batches, next);
  let tail = 0;
  for (const [total, chance] of totals) tail += chance * restAtMost(-Math.abs(observed) - total);
  return Math.min(1, 2 * tail);
}

function addBatch(totals: ReadonlyMap<number, number>, [magnitude, count]: Batch): Map<number, number> {
  const added = new Map<number, number>();
  for (let positive = 0; positive <= count; positive++) {
    const weight = binomialPmf(positive, count, 0.5);
    if (weight === 0) continue;
    const shift = magnitude * (2 * positive - count);
    for (const [total, chance] of totals) added.set(total + shift, (added.get(total + shift) ?? 0) + chance * weight);
  }
  return added;
}

function exactCdf([magnitude, count]: Batch): (total: number) => number {
  return (total) => binomialCdf(Math.floor((total / magnitude + count) / 2), count, 0.5);
}

function approximateCdf(batches: readonly Batch[], first: number): (total: number) => number {
  let variance = 0;
  let halfStep = 0;
  for (const [at, [magnitude, count]] of batches.entries()) {
    if (at >= first) variance += count * magnitude * magnitude;
    halfStep = greatestCommonDivisor(magnitude, halfStep);
  }
  return (total) => normalCdf((total + halfStep) / Math.sqrt(variance));
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
