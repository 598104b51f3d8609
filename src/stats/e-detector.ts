import type { Trial } from "./confidence-sequence.js";

/** The rises that it bets on, as multiples of the target's odds. */
const RISES = [1.25, 1.6, 2.2, 3.5, 7, 20];

/**
 * Watches for an error rate above `target` (Shin, Ramdas and Rinaldo, arXiv 2203.03532). It starts new bets at every
 * trial, so a good past costs it nothing. While the rate is within the target, the chance that `evidence` ever reaches
 * 1 / risk is at most `risk` times the sum of the budgets given. Calling a wrong trial right can only lower it.
 */
export class ErrorDetector {
  private readonly bets: { readonly stake: number; total: number; best: number; since: number }[];
  private trials = 0;

  constructor(private readonly target: number) {
    this.bets = RISES.map((rise) => {
      const rate = (rise * target) / (1 - target + rise * target);
      return { stake: (rate - target) / (target * (1 - target)), total: 0, best: 1, since: 0 };
    });
  }

  /** `budget` is the capital of the bets that start here. It must not depend on any outcome. */
  add({ wrong, weight }: Trial, budget: number): void {
    for (const bet of this.bets) {
      const gain = 1 + bet.stake * weight * (Number(wrong) - this.target);
      if (bet.best <= 1) bet.since = this.trials;
      bet.total = (bet.total + budget) * gain;
      bet.best = Math.max(1, bet.best) * gain;
    }
    this.trials++;
  }

  /** Shiryaev and Roberts' sum over all starts. */
  get evidence(): number {
    return this.bets.reduce((sum, { total }) => sum + total, 0) / this.bets.length;
  }

  /** The run of trials up to now that looks worst: where it starts, and its likelihood ratio against the target. */
  get worstStretch(): { readonly start: number; readonly ratio: number } {
    const { since, best } = this.bets.reduce((worst, bet) => (bet.best > worst.best ? bet : worst));
    return { start: since, ratio: best };
  }
}

/** The part of a period's budget that goes to its trial at this position. They sum to under 1, however many come. */
export function budgetShare(position: number): number {
  const left = (spent: number): number => 1 / Math.sqrt(1 + spent / 10);
  return left(position) - left(position + 1);
}
