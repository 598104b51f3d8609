import { boundary } from "./search.js";

/** One observation of an error rate. */
export interface Trial {
  readonly wrong: boolean;
  /** From 0 to 1, in inverse proportion to its chance of being drawn. At 0 it says nothing. */
  readonly weight: number;
}

/** The share of its capital that each bettor loses on an error. Small stakes win when the rate is just under the bound. */
const STAKES = [0.03, 0.07, 0.15, 0.3, 0.45, 0.6, 0.8, 0.99];

/**
 * An upper bound on the error rate that may be read after every trial: the chance that it is ever too low is at most
 * `risk`. It is the least rate against which a mixture of bettors has multiplied its capital by 1 / risk (Waudby-Smith
 * and Ramdas, arXiv 2010.09686). The stakes are fixed, so calling a right trial wrong can only raise the bound.
 */
export function anytimeUpperBound(trials: Iterable<Trial>, risk: number): number {
  const byWeight = new Map<number, [right: number, wrong: number]>();
  for (const { wrong, weight } of trials) {
    if (!byWeight.has(weight)) byWeight.set(weight, [0, 0]);
    byWeight.get(weight)![wrong ? 1 : 0]++;
  }
  const capital = (rate: number, stake: number): number => {
    let log = 0;
    for (const [weight, [right, wrong]] of byWeight) {
      log += right * Math.log1p((stake * weight * rate) / (1 - rate)) + wrong * Math.log1p(-stake * weight);
    }
    return Math.exp(log);
  };
  const isRuledOut = (rate: number): boolean =>
    rate < 1 && STAKES.reduce((sum, stake) => sum + capital(rate, stake), 0) >= STAKES.length / risk;
  return isRuledOut(1 - 1e-9) ? boundary(1, 0, isRuledOut) : 1;
}
