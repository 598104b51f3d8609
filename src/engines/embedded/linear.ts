import { type Random, shuffle } from "../../stats/random.js";

export interface Vector {
  readonly columns: Int32Array;
  readonly values: Float32Array;
}

export function scoresOf(weights: Float32Array, classes: number, { columns, values }: Vector): Float64Array {
  const scores = new Float64Array(classes);
  for (let at = 0; at < columns.length; at++) {
    const [start, value] = [columns[at]! * classes, values[at]!];
    for (let label = 0; label < classes; label++) scores[label]! += value * weights[start + label]!;
  }
  return scores;
}

/** Passive-aggressive updates against the strongest wrong class. */
export function fitLinear(
  examples: { vector: Vector; truth: number }[],
  width: number,
  classes: number,
  random: Random,
): Float32Array {
  const weights = new Float32Array(width * classes);
  for (let pass = 0; pass < 4; pass++) {
    for (const { vector, truth } of shuffle(examples, random)) {
      const scores = scoresOf(weights, classes, vector);
      const own = scores[truth]!;
      scores[truth] = -Infinity;
      const rival = scores.indexOf(Math.max(...scores));
      const step = (1 - own + scores[rival]!) / 3;
      if (step <= 0) continue;
      vector.columns.forEach((column, at) => {
        weights[column * classes + truth]! += step * vector.values[at]!;
        weights[column * classes + rival]! -= step * vector.values[at]!;
      });
    }
  }
  return weights;
}
