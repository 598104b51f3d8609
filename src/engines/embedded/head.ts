import { seededRandom } from "../../stats/random.js";
import { splitUnits } from "../../stats/split.js";
import { fitTemperature } from "../../stats/temperature.js";
import { fitLinear, scoresOf, type Vector } from "./linear.js";
import type { Task } from "./training.js";

/** A calibrated linear model for one question. */
export interface Head {
  readonly key: string;
  readonly outcomes: readonly string[];
  readonly weights: Float32Array;
  readonly temperature: number;
}

export function fitHead(task: Task, vectors: readonly Vector[], units: Int32Array, width: number, seed: number): Head {
  const { outcomes } = task.question;
  const examples = task.rows.map((row, at) => ({ vector: vectors[row]!, truth: task.truths[at]! }));
  const parts = splitUnits(
    task.rows.map((row) => units[row]!),
    { shares: [4, 1], strata: task.truths, seed },
  );
  const [fitted, held] = [0, 1].map((part) => examples.filter((_, at) => parts[at] === part));
  const trial = fitLinear(fitted!, width, outcomes.length, seededRandom(seed));
  const temperature = fitTemperature(
    held!.map(({ vector }) => scoresOf(trial, outcomes.length, vector)),
    held!.map(({ truth }) => truth),
  );
  const weights = fitLinear(examples, width, outcomes.length, seededRandom(seed));
  return { key: task.key, outcomes, weights, temperature: Math.max(temperature ?? 1, 1 / Math.log(3 + held!.length)) };
}

export function logitsOf({ weights, outcomes, temperature }: Head, vector: Vector): Float64Array {
  return scoresOf(weights, outcomes.length, vector).map((score) => score / temperature);
}
