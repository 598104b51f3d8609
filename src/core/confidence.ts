import { own } from "./json.js";
import { tidy } from "./rounding.js";

// Jev's two formulas for `confidence`, on which a blind guess is 0 and certainty is 1.

type Distribution = Readonly<Record<string, number | undefined>>;

/** An outcome's probability, after the distribution is rescaled to sum to 1. */
export function shareOf(probabilities: Distribution, outcome: string): number {
  const sum = Object.values(probabilities).reduce((total: number, share = 0) => total + share, 0);
  return (own(probabilities, outcome) ?? 0) / sum;
}

/** How far the chosen option's probability is from an equal share. */
export function choiceConfidence(probability: number, options: number): number {
  return options === 1 ? 1 : tidy(Math.max(0, (options * probability - 1) / (options - 1)));
}

/** 1 less the mean distance from the likeliest level, over that of a blind guess from the middle. */
export function scoreConfidence(probabilities: Distribution, levels: number): number {
  if (levels === 1) return 1;
  const shares = Array.from({ length: levels }, (_, level) => shareOf(probabilities, String(level)));
  const likeliest = shares.indexOf(Math.max(...shares));
  const spread = shares.reduce((sum, share, level) => sum + share * Math.abs(level - likeliest), 0);
  const blindSpread = shares.reduce((sum, _, level) => sum + Math.abs(level - (levels - 1) / 2), 0) / levels;
  return tidy(Math.max(0, 1 - spread / blindSpread));
}
