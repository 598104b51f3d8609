import fc from "fast-check";
import { expect, it } from "vitest";
import { auroc } from "./classification.js";

// scikit-learn 1.9: roc_auc_score
it("matches scikit-learn on tied scores", () => {
  const scores = [0.1, 0.4, 0.35, 0.8, 0.4, 0.4, 0.9, 0.1, 0.65, 0.8];
  const actual = [0, 0, 1, 1, 1, 0, 1, 1, 0, 0];
  expect(auroc(scores, actual)).toBeCloseTo(0.52, 12);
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
