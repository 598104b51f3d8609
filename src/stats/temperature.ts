/** Turns logits into probabilities, in place. */
export function softmax(logits: Float64Array, temperature = 1): Float64Array {
  let top = -Infinity;
  for (let at = 0; at < logits.length; at++) if (logits[at]! > top) top = logits[at]!;
  let sum = 0;
  for (let at = 0; at < logits.length; at++) {
    logits[at] = Math.exp((logits[at]! - top) / temperature);
    sum += logits[at]!;
  }
  for (let at = 0; at < logits.length; at++) logits[at]! /= sum;
  return logits;
}

const SHARPEST = 1e3;
const FLATTEST = 1e-3;

/**
 * The temperature T that makes the truths most likely under `softmax(logits / T)` (Guo et al. 2017), from 0.001 to
 * 1,000. Rows may differ in length, and log probabilities serve as logits. A row whose truth is at -Infinity is left
 * out, since no temperature changes it. Null when no row says anything about T.
 */
export function fitTemperature(rows: readonly ArrayLike<number>[], truths: ArrayLike<number>): number | null {
  // The loss is convex in 1 / T: take Newton steps, and halve the bracket when one leaves it.
  let [low, high, sharpness] = [FLATTEST, SHARPEST, 1];
  for (let step = 0; step < 100; step++) {
    const { slope, curvature } = derivatives(rows, truths, sharpness);
    if (step === 0 && slope === 0 && curvature === 0) return null;
    if (slope > 0) high = sharpness;
    else low = sharpness;
    const newton = sharpness - slope / curvature;
    const next = newton >= low && newton <= high ? newton : Math.sqrt(low * high);
    if (Math.abs(next - sharpness) < 1e-7 * sharpness) return 1 / next;
    sharpness = next;
  }
  return 1 / sharpness;
}

function derivatives(
  rows: readonly ArrayLike<number>[],
  truths: ArrayLike<number>,
  sharpness: number,
): { slope: number; curvature: number } {
  let [slope, curvature] = [0, 0];
  rows.forEach((logits, row) => {
    const truth = logits[truths[row]!]!;
    if (truth === -Infinity) return;
    let top = truth;
    for (let at = 0; at < logits.length; at++) top = Math.max(top, logits[at]!);
    let [mass, first, second] = [0, 0, 0];
    for (let at = 0; at < logits.length; at++) {
      const weight = Math.exp((logits[at]! - top) * sharpness);
      if (weight === 0) continue;
      const gap = logits[at]! - truth;
      mass += weight;
      first += weight * gap;
      second += weight * gap * gap;
    }
    slope += first / mass;
    curvature += second / mass - (first / mass) ** 2;
  });
  return { slope, curvature };
}
