import { expect, it } from "vitest";
import { combine, fitConditionalLogit, softmax } from "./conditional-logit.js";
import { seededRandom } from "./random.js";
import { fitTemperature } from "./temperature.js";

const random = seededRandom(3);
const values = (length: number) => Float64Array.from({ length }, () => 6 * random() - 3);
function draw(probabilities: Float64Array): number {
  let left = random();
  return probabilities.findIndex((probability) => {
    left -= probability;
    return left < 0;
  });
}

it.each([0.4, 1, 2.5])("recovers a temperature of %f from rows of differing length", (temperature) => {
  const rows = Array.from({ length: 8000 }, (_, row) => values(2 + (row % 5)));
  const truths = rows.map((row) => draw(softmax(row.slice(), temperature)));
  expect(fitTemperature(rows, truths)! / temperature).toBeCloseTo(1, 1);
});

it("has the closed form where every row is the same", () => {
  // Three truths in four at odds of 9 to 1 need T = log 9 / log 3.
  const row = [0.9, 0, 0.1].map(Math.log);
  expect(fitTemperature(Array(5).fill(row), [0, 0, 0, 2, 1])).toBeCloseTo(2, 4);
});

it("stays within its range, and is null without evidence", () => {
  expect(fitTemperature([[0, 1]], [0])).toBe(1000);
  expect(fitTemperature([[0, 1]], [1])).toBeLessThan(0.1);
  expect(fitTemperature([[0, 1]], [1])).toBeGreaterThanOrEqual(0.001);
  expect(fitTemperature([], [])).toBeNull();
  expect(
    fitTemperature(
      [
        [2, 2],
        [0, -Infinity],
      ],
      [0, 1],
    ),
  ).toBeNull();
});

it("recovers several coefficients, and holds one at its bound", () => {
  const choices = Array.from({ length: 8000 }, () => {
    const signals = [values(4), values(4)];
    return { signals, truth: draw(softmax(combine(signals, [1, -0.5]))) };
  });
  const wide = { mean: 0, deviation: 100 };
  const [first, second] = fitConditionalLogit(choices, [wide, wide]);
  expect(first).toBeCloseTo(1, 1);
  expect(second).toBeCloseTo(-0.5, 1);
  const [alone] = fitConditionalLogit(
    choices.map(({ signals, truth }) => ({ signals: [signals[0]], truth })),
    [wide],
  );
  expect(fitConditionalLogit(choices, [wide, { ...wide, least: 0 }])).toEqual([expect.closeTo(alone, 3), 0]);
});
