import { judgeDraws } from "../src/policy/audit/judge.js";
import { seededRandom } from "../src/stats/random.js";
import { drawsOf, TERMS } from "../test/draws.js";

const TRIALS = Number(process.env.SURELINE_TRIALS ?? 400);
const GOOD = 10_000;
const random = seededRandom(1);
const trials = <T>(times: number, run: () => T): T[] => Array.from({ length: times }, run);
const share = (hits: readonly boolean[]): string =>
  `${((100 * hits.filter(Boolean).length) / hits.length).toFixed(1)}%`;
function spread(values: number[]): string {
  const at = (part: number): number => values[Math.floor(part * values.length)]!;
  values.sort((a, b) => a - b);
  return `${at(0.5)} (${at(0.1)} to ${at(0.9)})`;
}

// An alarm stays raised, so the verdict at a year's end tells whether any check in it said broken.
console.log("Years in which a sound policy with a 5% target is called broken");
console.table(
  [10, 100].flatMap((perDay) =>
    [0.03, 0.05].map((error) => {
      const years = trials(
        TRIALS,
        () =>
          judgeDraws(
            drawsOf(365 * perDay, perDay, () => error, random),
            TERMS,
          ).alarm !== null,
      );
      return { "labels a day": perDay, error, years: TRIALS, broken: share(years) };
    }),
  ),
);

console.log("Labels after a jump from 3% to 10% that follows 10,000 good ones: median (10th to 90th percentile)");
console.table(
  [30, 300].map((perDay) => {
    const runs = trials(TRIALS / 4, () => {
      const draws = drawsOf(GOOD + 3000, perDay, (at) => (at < GOOD ? 0.03 : 0.1), random);
      const alarmMs = Date.parse(judgeDraws(draws, TERMS).alarm!.at);
      let withdrawn = 0;
      while (judgeDraws(draws.slice(0, GOOD + withdrawn), TERMS).verdict === "holds") withdrawn += 30;
      return { withdrawn, broken: draws.findIndex(({ ms }) => ms === alarmMs) + 1 - GOOD };
    });
    return {
      "labels a day": perDay,
      "held at the jump": share(runs.map(({ withdrawn }) => withdrawn > 0)),
      "to stop holding": spread(runs.map(({ withdrawn }) => withdrawn)),
      "to broken": spread(runs.map(({ broken }) => broken)),
    };
  }),
);

console.log("Labels until the first holds, with a 5% target");
console.table(
  [0, 0.01, 0.02, 0.03].map((error) => {
    const needed = trials(TRIALS / 4, () => {
      const draws = drawsOf(10_000, 30, () => error, random);
      let labels = 30;
      while (labels < draws.length && judgeDraws(draws.slice(0, labels), TERMS).verdict !== "holds") labels += 30;
      return labels;
    });
    return { error, labels: spread(needed) };
  }),
);
