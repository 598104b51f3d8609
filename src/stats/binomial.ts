import { betaCdf, betaQuantile, logChoose } from "./distributions.js";

/** The chance of exactly `events` in `trials`, for a rate strictly between 0 and 1. */
export function binomialPmf(events: number, trials: number, rate: number): number {
  return Math.exp(logChoose(trials, events) + events * Math.log(rate) + (trials - events) * Math.log1p(-rate));
}

/** The chance of at most `events` in `trials`. */
export function binomialCdf(events: number, trials: number, rate: number): number {
  if (events < 0) return 0;
  if (events >= trials) return 1;
  return betaCdf(1 - rate, trials - events, events + 1);
}

/** The one-sided Clopper-Pearson bound: the rate is at most this, with confidence `level`. */
export function binomialUpperBound(events: number, trials: number, level = 0.95): number {
  return events >= trials ? 1 : betaQuantile(level, events + 1, trials - events);
}

/** The one-sided Clopper-Pearson bound: the rate is at least this, with confidence `level`. */
export function binomialLowerBound(events: number, trials: number, level = 0.95): number {
  return events <= 0 ? 0 : betaQuantile(1 - level, events, trials - events + 1);
}
