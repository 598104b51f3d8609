import { fitConditionalLogit, type LogitChoice } from "./conditional-logit.js";

const WIDEST_FACTOR = 1e3;

/**
 * The temperature T that makes the truths most likely under `softmax(logits / T)` (Guo et al. 2017), from 0.001 to
 * 1,000. Rows may differ in length, and log probabilities serve as logits. A row whose truth is at -Infinity is left
 * out, since no temperature changes it. Null when no row says anything about T.
 */
export function fitTemperature(rows: readonly ArrayLike<number>[], truths: ArrayLike<number>): number | null {
  const choices = rows.flatMap((row, at): LogitChoice[] => {
    const truth = row[truths[at]!]!;
    const possible = Float64Array.from(row).filter((logit) => logit > -Infinity);
    if (truth === -Infinity || possible.every((logit) => logit === truth)) return [];
    return [{ signals: [possible], truth: possible.indexOf(truth) }];
  });
  if (choices.length === 0) return null;
  const [sharpness] = fitConditionalLogit(choices, [{ mean: 0, deviation: 1e6 }]);
  return 1 / Math.min(Math.max(sharpness!, 1 / WIDEST_FACTOR), WIDEST_FACTOR);
}
