import { expect, it } from "vitest";
import { rankingMetrics, rankOrder } from "./ranking.js";

it("keeps tied candidates in their original order", () => {
  expect(rankOrder([0.2, 0.9, 0.2, 0.9])).toEqual([1, 3, 0, 2]);
});

// scikit-learn 1.9: ndcg_score
it("scores graded gains at a cutoff", () => {
  const ndcg = expect.closeTo(0.5024905201686705, 12);
  expect(rankingMetrics([0, 3, 1, 0, 2], 3)).toEqual({ precision: 2 / 3, recall: 2 / 3, reciprocalRank: 0.5, ndcg });
  expect(rankingMetrics([1], 4)).toEqual({ precision: 0.25, recall: 1, reciprocalRank: 1, ndcg: 1 });
});

it("tells finding nothing from having nothing to find", () => {
  expect(rankingMetrics([0, 0, 1], 2)).toEqual({ precision: 0, recall: 0, reciprocalRank: 0, ndcg: 0 });
  expect(rankingMetrics([0, 0], 2)).toEqual({ precision: 0, recall: null, reciprocalRank: null, ndcg: null });
});
