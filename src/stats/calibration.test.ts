import { expect, it } from "vitest";
import { ece, eceFloor, reliabilityBins } from "./calibration.js";
import { seededRandom } from "./random.js";

it("closes bins on the left and puts 1 in the last", () => {
  const hundredths = Array.from({ length: 101 }, (_, at) => at / 100);
  const counts = reliabilityBins(hundredths, hundredths).map((bin) => bin.count);
  expect(counts).toEqual([10, 10, 10, 10, 10, 10, 10, 10, 10, 11]);
});

it("weighs each bin's gap by its count", () => {
  expect(ece([0.9, 1, 0.95, 0.6], [1, 0, 1, 1])).toBeCloseTo((0.85 + 0.4) / 4, 12);
  expect(reliabilityBins([0.9], [1])[0]).toEqual({
    low: 0,
    high: 0.1,
    count: 0,
    meanProbability: null,
    accuracy: null,
  });
  expect([ece([], []), eceFloor([]), eceFloor([0, 1, 1])]).toEqual([null, null, 0]);
});

// scipy 1.17: the sum of |k - np| over binom.pmf
it.each([
  [0.9, 40, 0.037059667819415845],
  [0.55, 1000, 0.012549245840737742],
  [0.9999, 5000, 0.0001213030991249446],
])("knows the floor at %d for %d answers", (probability, count, expected) => {
  expect(eceFloor(Array(count).fill(probability)) / expected).toBeCloseTo(1, 3);
});

it.each([20, 150, 2000])("matches the mean ECE of a simulated calibrated engine on %d cases", (count) => {
  const random = seededRandom(count);
  const probabilities = Array.from({ length: count }, () => 1 - random() ** 3);
  let total = 0;
  for (let run = 0; run < 1500; run++)
    total += ece(
      probabilities,
      probabilities.map((chance) => Number(random() < chance)),
    );
  expect(Math.abs(total / 1500 / eceFloor(probabilities) - 1)).toBeLessThan(0.03);
});
