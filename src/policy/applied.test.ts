import { expect, it } from "vitest";
import { honestRows, runOf } from "../../test/runs.js";
import { seededRandom } from "../stats/random.js";
import { measureLock } from "./applied.js";
import { calibrateRun } from "./calibrate.js";

it("counts a policy's decisions on fresh cases, beside a baseline that makes none", () => {
  const { lock } = calibrateRun(runOf(honestRows(1000, seededRandom(1))));
  const sure = { value: "refund", probability: 1 };
  const rows = [
    { truth: "refund", a: sure },
    { truth: "other", a: sure },
    { a: sure },
    { truth: "refund", a: { value: "refund", probability: 0.34 } },
    { truth: "refund", a: { status: "refused" } },
  ];
  expect(measureLock(lock, runOf(rows, { dataset: "fresh" }))).toMatchObject([
    {
      in_sample: false,
      coverage: 0.6,
      abstentions: 2,
      correct_abstentions: 1,
      false_decisions: 1,
      false_decision_rate: 0.5,
    },
    { engine: "abstain", coverage: 0, abstentions: 5, false_decisions: 0, false_decision_rate: null },
  ]);
});

it("replays a cascade that calibration put together, with the tally that it found", () => {
  const strong = honestRows(3000, seededRandom(3), 0.8);
  const rows = honestRows(3000, seededRandom(2), 0.4).map((row, at) => ({
    ...row,
    b: { value: strong[at].truth === "refund" ? row.truth : "billing", probability: strong[at].a.probability },
  }));
  const run = runOf(rows, { engines: { a: { usd: 0.001 }, b: { usd: 0.1 } } });
  const { lock, policies } = calibrateRun(run, { reviewCost: 1 });
  const { engine, accepted, errors } = policies.find(({ pooled }) => pooled);
  const applied = measureLock(lock, run).find((one) => one.engine === engine);
  expect(applied).toMatchObject({ in_sample: true, decisions: accepted, false_decisions: errors });
});
