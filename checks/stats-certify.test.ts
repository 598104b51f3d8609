import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { certifyThreshold } from "../src/stats/certify.js";
import { seededRandom } from "../src/stats/random.js";
import { dataPath } from "./data.js";
import { COVERAGE_FLOORS, drawSample, measure, readPopulation } from "./population.js";

function simulate(population, maxError, size, draws) {
  const random = seededRandom(size);
  const fit = () => certifyThreshold({ ...drawSample(population, size, random), maxError }).threshold;
  return measure(population, maxError, Array.from({ length: draws }, fit));
}

it.each(COVERAGE_FLOORS)("covers $floor of $file within an error of $maxError", ({ file, maxError, floor }) => {
  const { broken, coverage } = simulate(readPopulation(file), maxError, 1000, 1500);
  expect(broken).toBeLessThanOrEqual(0.05);
  expect(coverage).toBeGreaterThanOrEqual(floor);
});

it.each([
  ["gluon_senet154", 0.1],
  ["probs_densenet40_c10_logits", 0.05],
])("keeps its promise on %s at %d, at every size and with two-decimal scores", (file, maxError) => {
  const exact = readPopulation(file);
  const rounded = { ...exact, scores: exact.scores.map((score) => Math.round(score * 100) / 100) };
  for (const population of [exact, rounded]) {
    const outcomes = [60, 300, 2000].map((size) => simulate(population, maxError, size, 400));
    for (const { broken } of outcomes) expect(broken).toBeLessThanOrEqual(0.05);
    expect(outcomes[2].coverage).toBeGreaterThan(0.65);
  }
});

it("does not certify Jev's 45%-accurate score question at 5%", () => {
  const lines = readFileSync(dataPath("recorded/jev-support-tickets/jev_synth.jsonl"), "utf8").trim().split("\n");
  const rows = lines.map((line) => JSON.parse(line)).filter((row) => row.type === "score");
  const scores = rows.map((row) => Math.max(...row.probs));
  const correct = rows.map((row) => row.pred === row.gold);
  expect(certifyThreshold({ scores, correct, maxError: 0.05 })).toMatchObject({
    cases: 300,
    threshold: null,
    labelsNeeded: null,
  });
});
