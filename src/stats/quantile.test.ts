import { expect, it } from "vitest";
import { mean, median, nearestRank, percentiles } from "./quantile.js";

// numpy: median, and quantile(method="inverted_cdf")
it("finds the median and nearest ranks, and leaves the input as it was", () => {
  const values = Float64Array.of(2.1, 3.4, 1.9, 5.6, 4.4, 3.8, 2.2, 6.1, 5.9, 1.2, 2.8, 3.3);
  expect([0, 0.25, 0.5, 0.95, 1].map((q) => nearestRank(values, q))).toEqual([1.2, 2.1, 3.3, 6.1, 6.1]);
  expect(percentiles(values)).toEqual({ p50: expect.closeTo(3.35, 12), p95: 6.1 });
  expect(values[0]).toBe(2.1);
  expect([median([10, 9, 100]), mean([1, 2, 6])]).toEqual([10, 3]);
});

it("takes every whole percentile of 1 to 100 without a rounding slip", () => {
  const ranks = Array.from({ length: 100 }, (_, at) => at + 1);
  expect(ranks.map((rank) => nearestRank(ranks, rank / 100))).toEqual(ranks);
});

it("gives null for no values", () => {
  expect([mean([]), median([]), nearestRank([], 0.5), percentiles([])]).toEqual([
    null,
    null,
    null,
    { p50: null, p95: null },
  ]);
});
