import { ascending } from "./quantile.js";

/** One query's figures at a cutoff. The last three are null when no candidate is relevant: there was nothing to find. */
export interface RankingMetrics {
  /** Relevant candidates in the first `k`, over `k` even when there are fewer candidates. */
  readonly precision: number;
  readonly recall: number | null;
  /** 1 over the rank of the first relevant candidate, or 0 when it is past `k`. Its mean over queries is the MRR. */
  readonly reciprocalRank: number | null;
  /** Each gain counts as it stands, over log2(rank + 1), as in trec_eval and scikit-learn. */
  readonly ndcg: number | null;
}

/** The candidates' positions, highest score first. Ties keep their original order. */
export function rankOrder(scores: ArrayLike<number>): number[] {
  return Array.from(scores, (_, at) => at).sort((a, b) => scores[b]! - scores[a]! || a - b);
}

/** `gains` holds the relevance of every candidate, in ranked order. A gain above 0 is relevant, and `k` is 1 or more. */
export function rankingMetrics(gains: ArrayLike<number>, k: number): RankingMetrics {
  let relevant = 0;
  let found = 0;
  let reciprocalRank = 0;
  for (let at = 0; at < gains.length; at++) {
    if (gains[at]! <= 0) continue;
    relevant++;
    if (at >= k) continue;
    found++;
    reciprocalRank ||= 1 / (at + 1);
  }
  if (relevant === 0) return { precision: 0, recall: null, reciprocalRank: null, ndcg: null };
  const ndcg = discountedGain(gains, k) / discountedGain(ascending(gains).reverse(), k);
  return { precision: found / k, recall: found / relevant, reciprocalRank, ndcg };
}

function discountedGain(gains: ArrayLike<number>, k: number): number {
  let total = 0;
  for (let at = 0; at < Math.min(k, gains.length); at++) total += Math.max(0, gains[at]!) / Math.log2(at + 2);
  return total;
}
