import { expect, it } from "vitest";
import { binomialCdf, binomialLowerBound, binomialUpperBound } from "./binomial.js";
import { normalCdf, studentCritical } from "./distributions.js";

// scipy 1.17: binom.cdf
it.each([
  [0, 59, 0.05, 0.04849452524942322],
  [3, 20, 0.3, 0.10708680450373087],
  [10, 1000, 0.5, 2.4833387914896352e-278],
  [45_000, 1e6, 0.05, 1.4922070272294053e-120],
  [49_990, 1e6, 0.05, 0.4828898176493674],
  [499_990, 1e6, 0.5, 0.4924205533365127],
  [2, 1e6, 1e-5, 0.0027693049166141992],
])("gives the chance of at most %d in %d at %d to eight digits", (events, trials, rate, expected) => {
  expect(binomialCdf(events, trials, rate) / expected).toBeCloseTo(1, 8);
});

it("handles the ends of the distribution", () => {
  expect([binomialCdf(-1, 5, 0.5), binomialCdf(5, 5, 0.5), binomialCdf(0, 1e6, 0.5)]).toEqual([0, 1, 0]);
  expect([binomialCdf(2, 5, 0), binomialCdf(2, 5, 1)]).toEqual([1, 0]);
});

// statsmodels 0.15: proportion_confint(method="beta")
it.each([
  [0, 10, 0.95, 0, 0.3084971078187607],
  [121, 150, 0.95, 0.7342885185426511, 0.8665332141534924],
  [59, 59, 0.9, 0.950492390111773, 1],
  [3, 1e6, 0.99, 3.3786366951563994e-7, 1.0977433709098371e-5],
  [500_000, 1e6, 0.95, 0.49901951919531184, 0.5009804808046882],
])("bounds %d in %d at level %d exactly", (events, trials, level, low, high) => {
  const bounds = [binomialLowerBound, binomialUpperBound].map((bound) => bound(events, trials, (1 + level) / 2));
  expect(bounds).toEqual([expect.closeTo(low, 11), expect.closeTo(high, 11)]);
});

it("needs 59 flawless cases to bound the error by 5%", () => {
  expect(binomialUpperBound(0, 58)).toBeGreaterThan(0.05);
  expect(binomialUpperBound(0, 59)).toBeLessThan(0.05);
});

// scipy 1.17: t.ppf and norm.cdf
it.each([
  [0.95, 1, 12.706204736174694],
  [0.95, 2.5, 3.5746548420036817],
  [0.99, 30, 2.7499956535672254],
  [0.999, 1, 636.6192487687897],
  [0.95, 1e6, 1.959966356814107],
])("finds Student's critical value at level %d with %d degrees of freedom", (level, freedom, expected) => {
  expect(studentCritical(level, freedom) / expected).toBeCloseTo(1, 7);
});

it("keeps the far normal tail", () => {
  expect(normalCdf(-20) / 2.7536241186061556e-89).toBeCloseTo(1, 10);
  expect([normalCdf(-1e6), normalCdf(1e6)]).toEqual([0, 1]);
});
