import { describe, expect, it } from "vitest";
import { drawClusters, frequency, pairedRows, withNoise } from "../../test/simulate.js";
import { binomialPmf } from "./binomial.js";
import { testNonInferiority } from "./noninferiority.js";

const judge = (won, lost, rows, options) => testNonInferiority(...pairedRows(won, lost, rows), options);

it("passes, fails or asks for more", () => {
  expect(judge(0, 1, 300)).toMatchObject({ verdict: "pass", further: null, onlyA: 0, onlyB: 1 });
  expect(judge(2, 30, 300)).toMatchObject({ verdict: "fail", further: null });
  expect(judge(0, 0, 30)).toMatchObject({ verdict: "inconclusive", further: { verdict: "pass" } });
  expect(judge(0, 3, 30)).toMatchObject({ verdict: "inconclusive", further: { verdict: "fail" } });
  expect(judge(0, 0, 30, { margin: 0 })).toMatchObject({ verdict: "inconclusive", further: null });
  expect(testNonInferiority([], [])).toBeNull();
});

it("passes a sure loss that is surely within the margin", () => {
  expect(judge(0, 20, 5000).verdict).toBe("pass");
});

it("refuses a margin given in points", () => {
  expect(() => judge(0, 0, 30, { margin: 2 })).toThrow(/margin: 2 cannot be used.*0\.02 for 2 points/);
});

it.each([
  [0, 0, 30],
  [10, 10, 200],
  [10, 16, 200],
  [20, 18, 400],
])("forecasts the cases that settle %d won and %d lost of %d", (won, lost, rows) => {
  const { further } = judge(won, lost, rows);
  const at = (share) => {
    const growth = (share * (rows + further.cases)) / rows;
    return judge(Math.round(won * growth), Math.round(lost * growth), Math.round(rows * growth)).verdict;
  };
  expect([at(0.8), at(1.15)]).toEqual(["inconclusive", further.verdict]);
});

/** The exact chance of a verdict, given the chances that a case is won and lost. Tables left out count against it. */
function chanceOf(verdict, rows, win, loss) {
  let others = 0;
  for (let changed = 0; changed <= rows; changed++) {
    const weight = binomialPmf(changed, rows, win + loss);
    if (weight < 1e-6) continue;
    // Among a fixed number of changed cases, the verdict moves one way as wins replace losses.
    const gives = (favouring) => {
      const won = verdict === "pass" ? favouring : changed - favouring;
      return judge(won, changed - won, rows).verdict === verdict;
    };
    let low = 0;
    for (let high = changed + 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (gives(middle)) high = middle;
      else low = middle + 1;
    }
    const share = (verdict === "pass" ? win : loss) / (win + loss);
    for (let favouring = 0; favouring < low; favouring++) others += weight * binomialPmf(favouring, changed, share);
  }
  return 1 - others;
}

describe.each([30, 60, 133, 189, 280, 500, 1000, 3000])("on %d cases", (rows) => {
  it.each([1e-9, 0.001, 0.01, 0.05, 0.15, 0.4])("seldom gives a wrong verdict when a share %d is won", (win) => {
    expect(chanceOf("fail", rows, win, win)).toBeLessThan(0.026);
    expect(chanceOf("pass", rows, win, win + 0.02)).toBeLessThan(0.05);
  });
});

describe.each([30, 150, 400])("on %d clusters", (count) => {
  const sizes = [() => 3, (random) => (random() < 0.1 ? 30 : 1)];
  const frequencyOf = (verdict, rates, size) =>
    frequency(400, (random) => {
      const { a, b, clusters } = drawClusters({ count, size, rates }, random);
      return testNonInferiority(a, b, { clusters }).verdict === verdict;
    });

  it("seldom fails a model against itself", () => {
    const sameDifficulty = (random) => Array(2).fill(random());
    for (const size of sizes) expect(frequencyOf("fail", sameDifficulty, size)).toBeLessThan(0.05);
  });

  it("seldom passes rare outright losses that hide behind a small gain", () => {
    const rates = (random) => (random() < 0.05 ? [0, 1] : [0.9 + 0.03 / 0.95, 0.9]);
    for (const size of sizes) expect(frequencyOf("pass", rates, size)).toBeLessThan(withNoise(0.05, 400));
  });
});
