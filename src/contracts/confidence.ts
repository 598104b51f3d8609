import { own } from "../core/json.js";
import { tidy } from "../core/rounding.js";
import type { ReplayAnswer } from "../formats/jevcheck/replay.js";

// Contracts state their floors on Jev's scale, where a blind guess is 0. Other vendors' `confidence` may be an entropy
// or the top probability, which would break or clear a floor when the probabilities are the same.

type Rated = Exclude<ReplayAnswer, { type: "noul" }>;

/** Jev keeps its name through gateways, as in "typesafe/jev-1.13". */
export function isJev(model: string): boolean {
  return /(?:^|\/)jev(?![a-z])/i.test(model);
}

/** The answer with Jev's confidence in place of its vendor's. `probability` serves a choice that has no distribution. */
export function onJevScale(answer: Rated, outcomes: number, probability: number | null = null): Rated {
  if (answer.confidence_derived) return answer;
  const confidence =
    answer.type === "choice"
      ? scaledPeak(shareOf(answer, answer.choice) ?? probability, outcomes)
      : modalDistance(answer, outcomes);
  return { ...answer, confidence, confidence_derived: true, vendor_confidence: answer.confidence ?? undefined };
}

function shareOf({ probabilities }: Rated, outcome: string): number | null {
  if (probabilities === null) return null;
  return (own(probabilities, outcome) ?? 0) / Object.values(probabilities).reduce((sum, share) => sum + share, 0);
}

function scaledPeak(probability: number | null, options: number): number | null {
  if (probability === null) return null;
  return options === 1 ? 1 : tidy(Math.max(0, (options * probability - 1) / (options - 1)));
}

function modalDistance(answer: Rated, levels: number): number | null {
  if (answer.probabilities === null) return null;
  if (levels === 1) return 1;
  const shares = Array.from({ length: levels }, (_, level) => shareOf(answer, String(level))!);
  const likeliest = shares.indexOf(Math.max(...shares));
  const spread = shares.reduce((sum, share, level) => sum + share * Math.abs(level - likeliest), 0);
  const blindSpread = shares.reduce((sum, _, level) => sum + Math.abs(level - (levels - 1) / 2), 0) / levels;
  return tidy(Math.max(0, 1 - spread / blindSpread));
}
