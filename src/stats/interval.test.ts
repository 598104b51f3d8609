import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { drawClusters, frequency, repeatEach, withNoise } from "../../test/simulate.js";
import { meanInterval, rateInterval, wilson } from "./interval.js";

const near = (interval) => interval.map((end) => expect.closeTo(end, 9));

// statsmodels 0.15: proportion_confint(method="wilson")
it.each([
  [0, 10, 0.95, [0, 0.2775327998628892]],
  [121, 150, 0.95, [0.7361371418228314, 0.8618811082980816]],
  [59, 59, 0.9, [0.9561539644147508, 1]],
  [3, 1e6, 0.99, [7.577586311244589e-7, 1.187705413922045e-5]],
])("gives Wilson's interval for %d in %d at level %d", (successes, trials, level, expected) => {
  expect(wilson(successes, trials, level)).toEqual(near(expected));
  expect(rateInterval(new Uint8Array(trials).fill(1, 0, successes), undefined, level)).toEqual(near(expected));
});

it("has no interval without evidence", () => {
  const intervals = [wilson(0, 0), rateInterval([]), meanInterval([]), meanInterval([3]), meanInterval([1, 2], [4, 4])];
  expect(intervals).toEqual([null, null, null, null, null]);
});

describe("a rate over clusters", () => {
  const share = fc.constantFrom(0, 1, 1, 0.5, 1 / 3);

  it("gains nothing from identical repeats", () => {
    fc.assert(
      fc.property(fc.array(share, { minLength: 1 }), fc.integer({ min: 1, max: 6 }), (hits, times) => {
        expect(rateInterval(repeatEach(hits, times), repeatEach([...hits.keys()], times))).toEqual(
          near(rateInterval(hits)),
        );
      }),
    );
  });

  it("is never surer than on independent rows", () => {
    fc.assert(
      fc.property(fc.array(fc.tuple(share, fc.nat(8)), { minLength: 1, size: "medium" }), (rows) => {
        const hits = rows.map(([hit]) => hit);
        const [low, high] = rateInterval(
          hits,
          rows.map(([, cluster]) => cluster),
        );
        expect(low).toBeLessThanOrEqual(rateInterval(hits)[0] + 1e-12);
        expect(high).toBeGreaterThanOrEqual(rateInterval(hits)[1] - 1e-12);
      }),
    );
  });

  const designs = [
    ["independent rows", 0.8, () => [0.8]],
    ["uniform difficulty", 0.5, (random) => [random()]],
    ["rare clusters that are all wrong", 0.828, (random) => [random() < 0.08 ? 0 : 0.9]],
  ];
  it.each(designs)("covers the truth with %s", (_, truth, rates) => {
    for (const size of [() => 5, (random) => (random() < 0.1 ? 30 : 1)]) {
      for (const count of [8, 30, 100]) {
        const missed = frequency(600, (random) => {
          const { a, clusters } = drawClusters({ count, size, rates }, random);
          const [low, high] = rateInterval(a, clusters);
          return truth < low || truth > high;
        });
        expect(missed).toBeLessThan(withNoise(0.05, 600));
      }
    }
  });
});

// scipy 1.17: ttest_1samp. statsmodels 0.15: OLS with cov_type="cluster" and use_t.
it("gives Student's interval for a mean, by row and by cluster", () => {
  const values = [2.1, 3.4, 1.9, 5.6, 4.4, 3.8, 2.2, 6.1, 5.9, 1.2, 2.8, 3.3];
  expect(meanInterval(values)).toEqual(near([2.5120466228258174, 4.604620043840849]));
  expect(meanInterval(values, repeatEach([0, 1, 2, 3], 3))).toEqual(near([1.5199407511471428, 5.596725915519525]));
});
