import { expect, it } from "vitest";
import { normalQuantile } from "./distributions.js";
import { quantileGapInterval } from "./quantile-gap.js";
import { seededRandom } from "./random.js";

const random = seededRandom(3);
const noise = (spread: number) => Math.exp(spread * normalQuantile(random() || 0.5));

/** Two repeats of each case. Both sides have one distribution, and each case suits one side better. */
function interval(cases: number, quantile: number) {
  const [a, b, clusters] = [[], [], []] as number[][];
  for (let at = 0; at < cases; at++) {
    const [size, ofA, ofB] = [noise(0.5), noise(0.4), noise(0.4)];
    for (const _ of [0, 1]) {
      a.push(size * ofA * noise(0.1));
      b.push(size * ofB * noise(0.1));
      clusters.push(at);
    }
  }
  return quantileGapInterval(a, b, clusters, quantile);
}

it.each([
  [6, 0.5],
  [20, 0.5],
  [72, 0.95],
])("holds the true gap of 0 about 95 times in 100, with %i cases at quantile %d", (cases, quantile) => {
  const intervals = Array.from({ length: 150 }, () => interval(cases, quantile));
  expect(intervals.filter(([low, high]) => low > 0 || high < 0).length).toBeLessThanOrEqual(12);
});

it("gives none for too few cases", () => {
  expect([interval(5, 0.5), interval(71, 0.95)]).toEqual([null, null]);
});
