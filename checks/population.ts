import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import type { Random } from "../src/stats/random.js";
import { dataPath } from "./data.js";

/** An image classifier's recorded answers, taken as all the traffic there is, so that true errors are known. */
export interface Population {
  readonly scores: readonly number[];
  readonly correct: readonly boolean[];
  readonly predicted: readonly number[];
}

export interface Outcome {
  /** The share of thresholds whose true error is above the target. */
  readonly broken: number;
  /** The mean share accepted, 0 counting for no threshold. */
  readonly coverage: number;
}

/** Each file with an error target, and the mean coverage to reach from 1,000 labels. */
export const COVERAGE_FLOORS = [
  { file: "resnet101", maxError: 0.05, floor: 0.37 },
  { file: "efficientnet_b1", maxError: 0.1, floor: 0.64 },
  { file: "probs_resnet110_c10_logits", maxError: 0.02, floor: 0.72 },
] as const;

export function readPopulation(file: string): Population {
  const rows: string[][] = parse(readFileSync(dataPath(`recorded/imagenet-cifar-top1/${file}.csv`)), { from: 2 });
  return {
    scores: rows.map((row) => Number(row[2])),
    correct: rows.map((row) => row[0] === row[1]),
    predicted: rows.map((row) => Number(row[1])),
  };
}

/** Rows drawn with replacement. */
export function drawSample({ scores, correct }: Population, size: number, random: Random) {
  const rows: number[] = [];
  while (rows.length < size) rows.push(Math.floor(random() * scores.length));
  return { scores: rows.map((row) => scores[row]!), correct: rows.map((row) => correct[row]!) };
}

/** What these thresholds do on the whole population. */
export function measure(
  { scores, correct }: Population,
  maxError: number,
  thresholds: readonly (number | null)[],
): Outcome {
  const rows = [...scores.keys()].sort((a, b) => scores[b]! - scores[a]!);
  let [accepted, errors, broken, covered] = [0, 0, 0, 0];
  for (const threshold of thresholds.filter((value) => value !== null).sort((a, b) => b - a)) {
    for (; accepted < rows.length && scores[rows[accepted]!]! >= threshold; accepted++) {
      if (!correct[rows[accepted]!]) errors++;
    }
    if (errors > accepted * maxError) broken++;
    covered += accepted / rows.length;
  }
  return { broken: broken / thresholds.length, coverage: covered / thresholds.length };
}
