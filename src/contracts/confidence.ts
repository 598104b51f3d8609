import type { ChoiceAnswer, ScoreAnswer } from "../core/answer.js";
import { tidy } from "../core/rounding.js";

/**
 * Jev's confidence, worked out from another engine's probabilities. Contracts state their floors on that scale, where
 * a blind guess is 0; the answer's own probability is higher, and would clear floors that Jev's answer would not.
 */
export function derivedConfidence(answer: ChoiceAnswer | ScoreAnswer, outcomes: number): number | null {
  if (answer.probability === null) return null;
  if (outcomes === 1) return 1;
  if (answer.type === "choice") return tidy(Math.max(0, (outcomes * answer.probability - 1) / (outcomes - 1)));
  if (answer.probabilities === null) return null;
  let total = 0;
  let spread = 0;
  let blindSpread = 0;
  for (let level = 0; level < outcomes; level++) {
    const share = answer.probabilities[level]!;
    total += share;
    spread += share * Math.abs(level - answer.value);
    blindSpread += Math.abs(level - (outcomes - 1) / 2) / outcomes;
  }
  return tidy(Math.max(0, 1 - spread / total / blindSpread));
}
