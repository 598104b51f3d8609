import { calibrateRun } from "../src/policy/calibrate.js";
import type { Candidate } from "../src/policy/lock.js";
import { seededRandom } from "../src/stats/random.js";
import { runOf } from "../test/runs.js";
import { readPopulation } from "./population.js";

/** The three ImageNet files answer the same cases. Each is priced by its billions of operations, at $0.001 each. */
const ENGINES = { efficientnet_b1: { usd: 0.0007 }, resnet101: { usd: 0.0078 }, gluon_senet154: { usd: 0.0208 } };

interface Design {
  readonly draws: number;
  readonly cases: number;
  readonly maxError: number;
  readonly reviewCost: number;
  /** Rounds every probability to two places, as vendors do. */
  readonly rounded?: boolean;
}

/** Calibrates on draws of the cases, and measures all that is certified on the whole population. */
export function simulateChoice({ draws, cases, maxError, reviewCost, rounded }: Design) {
  const populations = new Map(
    Object.keys(ENGINES).map((name) => {
      const { scores, correct } = readPopulation(name);
      return [name, { correct, scores: rounded ? scores.map((score) => Math.round(score * 100) / 100) : scores }];
    }),
  );
  const size = populations.get("resnet101")!.scores.length;
  function truthOf({ stages, thresholds }: Candidate): { error: number; coverage: number } {
    const columns = stages.map((name) => populations.get(name)!);
    let [accepted, errors] = [0, 0];
    for (let row = 0; row < size; row++) {
      let stage = 0;
      while (stage < columns.length && columns[stage]!.scores[row]! < thresholds[stage]!) stage++;
      if (stage === columns.length) continue;
      accepted++;
      if (!columns[stage]!.correct[row]) errors++;
    }
    return { error: errors / accepted, coverage: accepted / size };
  }

  const random = seededRandom(cases);
  const totals = { anyBroken: 0, chosenBroken: 0, cascadeChosen: 0, coverage: 0 };
  for (let draw = 0; draw < draws; draw++) {
    const rows = Array.from({ length: cases }, () => {
      const row = Math.floor(random() * size);
      const answers = [...populations].map(([name, { scores, correct }]) => [
        name,
        { value: correct[row] ? "refund" : "other", probability: scores[row] },
      ]);
      return { truth: "refund", ...Object.fromEntries(answers) };
    });
    const { frontier } = calibrateRun(runOf(rows, { engines: ENGINES }), { maxError, reviewCost }).choices[0]!;
    const truths = frontier.map(truthOf);
    totals.anyBroken += Number(truths.some(({ error }) => error > maxError));
    totals.chosenBroken += Number((truths[0]?.error ?? 0) > maxError);
    totals.cascadeChosen += Number((frontier[0]?.stages.length ?? 0) > 1);
    totals.coverage += truths[0]?.coverage ?? 0;
  }
  return Object.fromEntries(Object.entries(totals).map(([name, total]) => [name, total / draws])) as typeof totals;
}
