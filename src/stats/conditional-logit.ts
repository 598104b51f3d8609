/** One choice that was made: for each signal, its value at every option; and the option that was right. */
export interface LogitChoice {
  readonly signals: readonly ArrayLike<number>[];
  readonly truth: number;
  /** How many choices it counts as; 1 unless given. */
  readonly weight?: number;
}

/** A normal prior on one signal's coefficient. */
export interface Prior {
  readonly mean: number;
  readonly deviation: number;
  /** A coefficient that would fall below this is held at it. */
  readonly least?: number;
}

/** The logit of each option: its signals, weighted. */
export function combine(signals: readonly ArrayLike<number>[], coefficients: readonly number[]): Float64Array {
  const logits = new Float64Array(signals[0]!.length);
  signals.forEach((signal, which) => {
    const coefficient = coefficients[which]!;
    for (let at = 0; at < logits.length; at++) logits[at]! += coefficient * signal[at]!;
  });
  return logits;
}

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

/**
 * McFadden's conditional logit: the most probable coefficients for `softmax(combine(signals, coefficients))`.
 * Signals must be finite.
 */
export function fitConditionalLogit(
  choices: readonly LogitChoice[],
  priors: readonly Prior[],
  start: readonly number[] = priors.map(({ mean }) => mean),
): number[] {
  let coefficients = [...start];
  let here = expansion(choices, priors, coefficients);
  for (let round = 0; round < 100; round++) {
    const step = solve(here.curvature, here.slope);
    const promised = step.reduce((sum, size, at) => sum + size * here.slope[at]!, 0);
    if (!(promised > 1e-9 * (1 + here.loss))) break;
    // Newton's step overshoots where the loss is nearly straight.
    for (let share = 1; share > 1e-30; share /= 4) {
      const moved = coefficients.map((value, at) => value - share * step[at]!);
      const there = expansion(choices, priors, moved);
      if (!(there.loss <= here.loss)) continue;
      [coefficients, here] = [moved, there];
      break;
    }
  }
  const low = priors.findIndex(({ least = -Infinity }, at) => coefficients[at]! < least);
  if (low < 0) return coefficients;
  const least = priors[low]!.least!;
  const held = priors.with(low, { mean: least, deviation: 1e-9 });
  return fitConditionalLogit(choices, held, coefficients.with(low, least)).with(low, least);
}

function expansion(
  choices: readonly LogitChoice[],
  priors: readonly Prior[],
  coefficients: readonly number[],
): { loss: number; slope: number[]; curvature: number[][] } {
  const slope = priors.map(({ mean, deviation }, at) => (coefficients[at]! - mean) / deviation ** 2);
  const curvature = priors.map(({ deviation }, row) => priors.map((_, at) => (at === row ? deviation ** -2 : 0)));
  let loss = priors.reduce((sum, { deviation }, at) => sum + (slope[at]! * deviation) ** 2 / 2, 0);
  const means = new Float64Array(priors.length);
  for (const { signals, truth, weight = 1 } of choices) {
    const logits = combine(signals, coefficients);
    let top = 0;
    for (let at = 1; at < logits.length; at++) if (logits[at]! > logits[top]!) top = at;
    // Going through the top option keeps the loss finite where the truth's probability underflows.
    loss += weight * (logits[top]! - logits[truth]!);
    const probabilities = softmax(logits);
    loss -= weight * Math.log(probabilities[top]!);
    signals.forEach((signal, row) => {
      let mean = 0;
      for (let at = 0; at < probabilities.length; at++) mean += probabilities[at]! * signal[at]!;
      means[row] = mean;
      slope[row]! += weight * (mean - signal[truth]!);
      for (let column = 0; column <= row; column++) {
        const other = signals[column]!;
        let covariance = 0;
        for (let at = 0; at < probabilities.length; at++) {
          covariance += probabilities[at]! * (signal[at]! - mean) * (other[at]! - means[column]!);
        }
        curvature[row]![column]! += weight * covariance;
        curvature[column]![row] = curvature[row]![column]!;
      }
    });
  }
  return { loss, slope, curvature };
}

/** Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting. */
function solve(matrix: readonly (readonly number[])[], values: readonly number[]): number[] {
  let rows = matrix.map((row, at) => [...row, values[at]!]);
  for (let at = 0; at < rows.length; at++) {
    const pivot = rows[at]!.map((value, _, row) => value / row[at]!);
    rows = rows.map((row, which) => (which === at ? pivot : row.map((value, to) => value - row[at]! * pivot[to]!)));
  }
  return rows.map((row) => row.at(-1)!);
}
