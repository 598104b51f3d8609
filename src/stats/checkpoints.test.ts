import fc from "fast-check";
import { expect, it } from "vitest";
import { fewestCases, planCheckpoints, reachesCheckpoint } from "./checkpoints.js";

/** The chance that a run reaches a checkpoint, followed answer by answer with nothing dropped. */
function chanceOfReaching(checkpoints, cases, rate) {
  const reached = (answers, errors) =>
    checkpoints.some(({ right, wrong }) => errors <= wrong && answers - errors >= right);
  const chances = new Float64Array(cases + 1).fill(1, 0, 1);
  let total = 0;
  for (let answers = 1; answers <= cases; answers++) {
    for (let errors = answers; errors >= 0; errors--)
      chances[errors] = chances[errors] * (1 - rate) + (chances[errors - 1] ?? 0) * rate;
    for (let errors = 0; reached(answers, errors); errors++) {
      total += chances[errors];
      chances[errors] = 0;
    }
  }
  return total;
}

const target = fc.record({
  maxError: fc.constantFrom(0.005, 0.02, 0.05, 0.1, 0.3, 0.5, 0.9),
  risk: fc.constantFrom(1e-9, 0.001, 0.05, 0.25, 0.9),
});

it("never spends more than the risk", () => {
  fc.assert(
    fc.property(fc.nat(900), target, (cases, { maxError, risk }) => {
      expect(chanceOfReaching(planCheckpoints(cases, { maxError, risk }), cases, maxError)).toBeLessThanOrEqual(risk);
    }),
    { numRuns: 60 },
  );
});

it.each([1000, 2999])("spends nearly all of it on %d cases", (cases) => {
  const chance = chanceOfReaching(planCheckpoints(cases, { maxError: 0.05, risk: 0.05 }), cases, 0.05);
  expect(chance).toBeGreaterThan(0.048);
  expect(chance).toBeLessThanOrEqual(0.05);
});

it("finds a checkpoint whenever there is one", () => {
  fc.assert(
    fc.property(fc.nat(2000), target, fc.nat(2000), fc.nat(200), (cases, drawn, rights, errors) => {
      const checkpoints = planCheckpoints(cases, drawn);
      const expected = checkpoints.some(({ right, wrong }) => rights >= right && errors <= wrong);
      expect(reachesCheckpoint(checkpoints, rights + errors, errors)).toBe(expected);
    }),
  );
});

it("passes a flawless sample from the fewest cases on", () => {
  expect([0.05, 0.01].map((maxError) => fewestCases({ maxError, risk: 0.05 }))).toEqual([59, 299]);
  fc.assert(
    fc.property(target, fc.integer({ min: -1, max: 500 }), (drawn, spare) => {
      const cases = fewestCases(drawn) + spare;
      expect(reachesCheckpoint(planCheckpoints(cases, drawn), cases, 0)).toBe(spare >= 0);
    }),
  );
});
