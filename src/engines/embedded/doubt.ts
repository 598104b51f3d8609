import { softmax } from "../../stats/conditional-logit.js";

const UNTRAINED_DOUBT = 0.15;

/** For similarities that no label has calibrated. The more options, the further the best must stand out by chance. */
export function modestProbabilities(similarities: Float64Array, tellingGap: number): Float64Array {
  return withDoubt(softmax(similarities, tellingGap / Math.log(similarities.length)), UNTRAINED_DOUBT);
}

/** Spreads a share of the probability evenly, in place. */
export function withDoubt(probabilities: Float64Array, doubt: number): Float64Array {
  const floor = doubt / probabilities.length;
  for (let at = 0; at < probabilities.length; at++) probabilities[at] = (1 - doubt) * probabilities[at]! + floor;
  return probabilities;
}
