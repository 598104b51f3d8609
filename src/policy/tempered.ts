import { softmax } from "../stats/conditional-logit.js";
import type { Temperature } from "./lock-schema.js";

/** Log probabilities, with those that were rounded down to nothing raised to the floor. */
export function flooredLogits(probabilities: readonly number[], floor: number): Float64Array {
  const logits = new Float64Array(probabilities.length);
  for (let at = 0; at < logits.length; at++) logits[at] = Math.log(Math.max(probabilities[at]!, floor));
  return logits;
}

export function temperedProbability(
  probabilities: Readonly<Record<string, number | undefined>>,
  outcome: string,
  { value, floor }: Temperature,
): number {
  const logits = flooredLogits(Object.values(probabilities) as number[], floor);
  return softmax(logits, value)[Object.keys(probabilities).indexOf(outcome)]!;
}
