import { expect, it } from "vitest";
import { bench } from "../src/index.js";
import { scratch } from "../test/scratch.js";
import { dataPath } from "./data.js";
import { judgeSuite } from "./judge.js";

it("gives the published figures for the recorded Jev and Laya replies", async () => {
  const suite = await judgeSuite({ jev: "jev", laya: "systemone" });
  const { results } = await bench({ out: scratch(), suite });
  expect(results).toMatchObject([
    {
      engine: "jev",
      correct: 121,
      answered: 150,
      ece: expect.closeTo(0.07999596, 7),
      within_one: 148 / 150,
      mae: expect.closeTo(0.2133, 4),
    },
    {
      engine: "laya",
      correct: 41,
      answered: 150,
      ece: expect.closeTo(0.25177231, 7),
      within_one: 88 / 150,
      mae: expect.closeTo(1.46, 4),
    },
  ]);
  expect(results[0].usd_per_1k).toBeCloseTo((62_166 * 0.042) / 150 / 1000, 10);
});

it.each([
  ["resnet101", 0.77374, 4.91],
  ["efficientnet_b1", 0.78698, 10.0],
  ["gluon_senet154", 0.81224, 5.06],
  ["probs_densenet40_c10_logits", 0.9242, 5.5],
  ["probs_resnet110_c10_logits", 0.9356, 4.75],
])("gives the published ECE of %s", async (name, accuracy, ecePercent) => {
  const path = dataPath(`recorded/imagenet-cifar-top1/${name}.csv`);
  const { results } = await bench({
    out: scratch(),
    suite: {
      cases: { path, labels: { class: "true_label" } },
      questions: { class: { type: "choice" } },
      engines: { old: { provider: "predictions", path, columns: { answer: "pred_label", probability: "confidence" } } },
    },
  });
  expect(results[0]).toMatchObject({ accuracy, brier: null, usd_per_1k: null, latency_ms: { p50: null } });
  expect(results[0].ece * 100).toBeCloseTo(ecePercent, 2);
});
