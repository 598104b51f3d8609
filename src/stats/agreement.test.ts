import { expect, it } from "vitest";
import { cohenKappa, spearman } from "./agreement.js";

// scipy 1.17: spearmanr. scikit-learn 1.9: cohen_kappa_score(labels=range(5)).
it("matches scipy and scikit-learn, with ties and a level that nobody chose", () => {
  const a = [0, 1, 1, 4, 4, 3, 0, 1, 3, 4, 4, 0];
  const b = [0, 1, 3, 4, 3, 3, 1, 1, 4, 4, 0, 0];
  expect(spearman(a, b)).toBeCloseTo(0.5921880121193586, 12);
  expect(cohenKappa(a, b, "none")).toBeCloseTo(0.4444444444444444, 12);
  expect(cohenKappa(a, b, "quadratic")).toBeCloseTo(0.6349206349206349, 12);
});

it("is null when nothing varies", () => {
  expect([spearman([], []), spearman([1, 2], [3, 3]), cohenKappa([], [])]).toEqual([null, null, null]);
  expect([cohenKappa([2, 2], [2, 2], "none"), cohenKappa([2, 2], [2, 2], "quadratic")]).toEqual([null, null]);
});

it("is exactly zero against a rater who always says the same", () => {
  for (let rows = 3; rows < 30; rows++) {
    const [varied, constant] = [Array.from({ length: rows }, (_, row) => row % 3), Array(rows).fill(1)];
    expect([cohenKappa(varied, constant), cohenKappa(varied, constant, "quadratic")]).toEqual([0, 0]);
  }
});
