import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { drawClusters, frequency, pairedRows, repeatEach, withNoise } from "../../test/simulate.js";
import { comparePaired } from "./paired.js";
import { seededRandom } from "./random.js";
import { signFlipPValue } from "./sign-flip.js";

// scipy 1.17: binomtest
it.each([
  [18, 5, 0.010622024536132812],
  [1, 7, 0.0703125],
  [86, 150, 3.7159361395713866e-5],
  [5000, 5300, 0.003215819673645259],
  [0, 200, 1.2446030555722283e-60],
])("gives the exact McNemar p-value for %d against %d", (onlyA, onlyB, expected) => {
  const result = comparePaired(...pairedRows(onlyA, onlyB, 20_000));
  expect(result).toMatchObject({ onlyA, onlyB, difference: (onlyA - onlyB) / 20_000 });
  expect(result.pValue / expected).toBeCloseTo(1, 8);
});

/** The score test by its definition: Pearson's statistic against the likeliest table with this difference. */
function pearsonAt(difference, observed) {
  const rows = observed[0] + observed[1] + observed[2];
  const table = (lost) => [lost + difference, lost, 1 - 2 * lost - difference];
  const likelihood = (lost) => table(lost).reduce((sum, share, at) => sum + observed[at] * Math.log(share), 0);
  let [low, high] = [Math.max(0, -difference), (1 - difference) / 2];
  while (high - low > 1e-11) {
    const third = (high - low) / 3;
    if (likelihood(low + third) < likelihood(high - third)) low += third;
    else high -= third;
  }
  return table((low + high) / 2).reduce(
    (sum, share, at) => sum + (observed[at] - rows * share) ** 2 / (rows * share),
    0,
  );
}

it.each([
  [18, 5, 150],
  [86, 150, 1600],
  [0, 0, 30],
  [0, 1, 300],
  [9, 11, 20],
])("ends the interval for %d against %d of %d where the score test rejects", (onlyA, onlyB, rows) => {
  for (const end of comparePaired(...pairedRows(onlyA, onlyB, rows)).interval) {
    expect(pearsonAt(end, [onlyA, onlyB, rows - onlyA - onlyB])).toBeCloseTo(3.841459, 4);
  }
});

it("has nothing to say without rows", () => {
  expect(comparePaired([], [])).toBeNull();
});

describe("with clusters and shares", () => {
  it("gains nothing from identical repeats", () => {
    fc.assert(
      fc.property(fc.nat(20), fc.nat(20), fc.integer({ min: 1, max: 5 }), (onlyA, onlyB, times) => {
        const [a, b] = pairedRows(onlyA, onlyB, 40);
        const once = comparePaired(a, b);
        const repeated = comparePaired(repeatEach(a, times), repeatEach(b, times), repeatEach([...a.keys()], times));
        expect(repeated.pValue).toBe(once.pValue);
        expect(repeated.interval).toEqual(once.interval.map((end) => expect.closeTo(end, 7)));
      }),
    );
  });

  it("holds 0 exactly when the difference is within noise", () => {
    const share = fc.constantFrom(0, 1, 0.1, 0.2, 1 / 3, 0.123456789);
    const rows = fc.array(fc.tuple(share, share, fc.nat(25)), { minLength: 1, size: "medium" });
    fc.assert(
      fc.property(
        rows,
        fc.boolean(),
        fc.boolean(),
        fc.constantFrom(0.5, 0.8, 0.95, 0.9999),
        (drawn, grouped, leads, level) => {
          const column = (at) => drawn.map((row) => row[at]);
          const b = leads ? drawn.map((row) => Math.min(row[0], row[1])) : column(1);
          const { difference, interval, pValue } = comparePaired(column(0), b, grouped ? column(2) : undefined, level);
          expect(interval[0] <= 0 && interval[1] >= 0).toBe(pValue >= 1 - level);
          expect(interval[0]).toBeLessThanOrEqual(difference + 1e-12);
          expect(interval[1]).toBeGreaterThanOrEqual(difference - 1e-12);
        },
      ),
      { numRuns: 200 },
    );
  });

  it.each([8, 40, 200])("covers a true difference on %d clusters of unequal size", (count) => {
    const rates = (random) => (random() < 0.1 ? [0, 1] : [0.8, 0.8]);
    const missed = frequency(600, (random) => {
      const { a, b, clusters } = drawClusters({ count, rates, size: () => 1 + Math.floor(random() * 6) }, random);
      const [low, high] = comparePaired(a, b, clusters).interval;
      return low > -0.1 || high < -0.1;
    });
    expect(missed).toBeLessThan(withNoise(0.05, 600));
  });
});

describe("the sign-flip test", () => {
  // scipy 1.17: permutation_test(permutation_type="samples"), exhaustive
  it("is exact, on whole numbers and on thirds", () => {
    const differences = [3, -1, 2, 2, -2, 5, 1, 1, -1, 4, 0, 3];
    expect(signFlipPValue(differences)).toBeCloseTo(0.0615234375, 12);
    expect(signFlipPValue(differences.map((difference) => difference / 3))).toBeCloseTo(0.0615234375, 12);
  });

  it.each([
    ["25 real numbers", 25, (random) => random() - 0.35],
    ["300 with a few huge ones", 300, (random) => (random() < 0.02 ? 500 : random() - 0.45)],
    ["1,500 of three sizes", 1500, (random) => Math.ceil(random() * 3) * (random() < 0.52 ? 1 : -1)],
  ])("stays close to random flips beyond its exact budget: %s", (_, length, draw) => {
    const source = seededRandom(length);
    const differences = Array.from({ length }, () => draw(source));
    const observed = Math.abs(differences.reduce((a, b) => a + b));
    const flips = 10_000;
    const simulated = frequency(flips, (random) => {
      let total = 0;
      for (const difference of differences) total += random() < 0.5 ? difference : -difference;
      return Math.abs(total) >= observed;
    });
    const pValue = signFlipPValue(differences);
    expect(Math.abs(pValue - simulated)).toBeLessThan(withNoise(pValue, flips) - pValue);
  });
});
