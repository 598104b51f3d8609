import fc from "fast-check";
import { expect, it } from "vitest";
import { auroc, confusionRates } from "./classification.js";

// scikit-learn 1.9: roc_auc_score, confusion_matrix and precision_recall_fscore_support
it("matches scikit-learn on tied scores", () => {
  const scores = [0.1, 0.4, 0.35, 0.8, 0.4, 0.4, 0.9, 0.1, 0.65, 0.8];
  const actual = [0, 0, 1, 1, 1, 0, 1, 1, 0, 0];
  expect(auroc(scores, actual)).toBeCloseTo(0.52, 12);
  expect(
    confusionRates(
      scores.map((score) => Number(score >= 0.4)),
      actual,
    ),
  ).toEqual({
    trueNegatives: 1,
    falsePositives: 4,
    falseNegatives: 2,
    truePositives: 3,
    precision: 3 / 7,
    recall: 0.6,
    specificity: 0.2,
    f1: 0.5,
  });
});

it("equals a count over all pairs", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(5), fc.nat(1))), (rows) => {
      const of = (kind) => rows.filter((row) => row[1] === kind).map(([score]) => score);
      const wins = of(1).flatMap((positive) => of(0).map((negative) => (1 + Math.sign(positive - negative)) / 2));
      const expected = wins.length ? wins.reduce((a, b) => a + b) / wins.length : null;
      expect(
        auroc(
          rows.map((row) => row[0]),
          rows.map((row) => row[1]),
        ),
      ).toBe(expected);
    }),
  );
});

it("leaves a rate with nothing to measure as null", () => {
  expect(confusionRates([0], [0])).toMatchObject({ precision: null, recall: null, f1: null, specificity: 1 });
});
