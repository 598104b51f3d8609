import { expect, it } from "vitest";
import { failLevel, judgeQuestion } from "../src/contracts/upgrade/judge.js";
import { seededRandom } from "../src/stats/random.js";

const TRIALS = 300;
const label = { expected: "right", acceptable: ["right"] };

interface World {
  cases: number;
  loss?: number;
  repeats?: number;
  questions?: number;
  outage?: number;
  labelled?: number;
}

/** The share of upgrades with each verdict. A tenth of the cases are a coin's toss, and `loss` is taken from the easy. */
function simulate({ cases, loss = 0, repeats = 1, questions = 1, outage = 0, labelled = 1 }: World) {
  const random = seededRandom(cases);
  const terms = { margin: 0.02, level: failLevel(questions), incomplete: false };
  function pair(_: unknown, n: number) {
    const one = { key: String(n) };
    const draw = random();
    const rows = (chance: number, down = false) =>
      Array.from({ length: repeats }, (_, repeat) => ({
        case: one,
        repeat,
        answer: down ? { status: "unavailable" } : { status: "ok", value: random() < chance ? "right" : "wrong" },
      }));
    const chance = draw < 0.9 ? 1 : 0.5;
    // The outage strikes just where the candidate loses.
    const [from, to] = [rows(chance, draw < outage), rows(draw < loss ? 0 : chance)];
    return { case: one, label: random() < labelled ? label : undefined, from, to };
  }
  const trials = Array.from({ length: TRIALS }, () =>
    Array.from({ length: questions }, () => judgeQuestion("q", Array.from({ length: cases }, pair), terms).verdict),
  );
  return {
    pass: trials.filter((verdicts) => verdicts.every((verdict) => verdict === "pass")).length / TRIALS,
    fail: trials.filter((verdicts) => verdicts.includes("fail")).length / TRIALS,
  };
}

const WORLDS = [{ cases: 30 }, { cases: 300, repeats: 3 }, { cases: 600, labelled: 0.5 }, { cases: 400, outage: 0.02 }];

it.each([...WORLDS, { cases: 150, questions: 6 }])(
  "fails a model against itself at most 5% of the time: %j",
  (world) => {
    expect(simulate(world).fail).toBeLessThanOrEqual(0.05);
  },
);

it.each(WORLDS)("passes a model that is worse by the margin at most 5% of the time: %j", (world) => {
  expect(simulate({ ...world, loss: 0.02 }).pass).toBeLessThanOrEqual(0.05);
});

it("does pass a model against itself, given enough cases", () => {
  expect(simulate({ cases: 1200 }).pass).toBeGreaterThan(0.75);
});
