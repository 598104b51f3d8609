import { expect, it } from "vitest";
import { meanLowerBound } from "./bounded-mean.js";
import { seededRandom } from "./random.js";

it("is above the true mean in at most 5% of samples, even when losses are rare and large", () => {
  const random = seededRandom(1);
  for (const [size, lossRate] of [
    [10, 0.1],
    [40, 0.05],
    [150, 0.3],
  ]) {
    const truth = 0.3 * (1 - lossRate) - lossRate;
    const sample = () => Array.from({ length: size }, () => (random() < lossRate ? -1 : 0.3));
    const bounds = Array.from({ length: 300 }, () => meanLowerBound(sample(), -1, 0.05));
    expect(bounds.filter((bound) => bound > truth).length).toBeLessThanOrEqual(15);
  }
});

it("is tighter than Hoeffding's bound when values vary little, and the least value without any", () => {
  const values = Array.from({ length: 100 }, (_, at) => (at % 2 ? 0.2 : 0.4));
  const bound = meanLowerBound(values, -1, 0.05);
  expect(bound).toBeGreaterThan(0.3 - 2 * Math.sqrt(Math.log(20) / 200) + 0.1);
  expect(bound).toBeLessThan(0.3);
  expect(meanLowerBound([], -1, 0.05)).toBe(-1);
});
