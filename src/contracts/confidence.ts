import { choiceConfidence, scoreConfidence, shareOf } from "../core/confidence.js";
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
  const confidence = jevConfidence(answer, outcomes, probability);
  return { ...answer, confidence, confidence_derived: true, vendor_confidence: answer.confidence ?? undefined };
}

function jevConfidence(answer: Rated, outcomes: number, probability: number | null): number | null {
  const { probabilities } = answer;
  if (answer.type === "score") return probabilities && scoreConfidence(probabilities, outcomes);
  const chosen = probabilities ? shareOf(probabilities, answer.choice) : probability;
  return chosen === null ? null : choiceConfidence(chosen, outcomes);
}
