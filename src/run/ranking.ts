import { groupBy } from "../core/group.js";
import { comparePaired } from "../stats/paired.js";
import { totalOf } from "../stats/quantile.js";
import { type RankingMetrics, rankingMetrics, rankOrder } from "../stats/ranking.js";
import { countCases, isAnswered, isLabelled, named, rateOf } from "./metrics.js";
import { evidenceUnits, type Observation, probabilityOf } from "./observation.js";
import type { Gain, OrderMetrics, RankingResult } from "./results.js";
import type { Run } from "./run.js";

/**
 * One query on one repeat, as one observation. It has a label when a candidate is relevant, and its answer is its
 * first failure, or else names the candidates that it put first.
 */
export interface Query extends Observation {
  /** In the original order. */
  readonly candidates: readonly Observation[];
  readonly original: RankingMetrics;
  readonly reranked: RankingMetrics;
  /** Whether the first `k` are other candidates than before, or in another order. */
  readonly moved: boolean;
}

export function isQuery(row: Observation): row is Query {
  return "candidates" in row;
}

/**
 * The queries whose every candidate the engine was asked about. One keeps its original order unless all their answers
 * are `usable`, since a missing score cannot be placed among the others.
 */
export function queriesOf(run: Run, engine: string, question: string, usable = isAnswered): Query[] {
  const { k } = run.rankingOf(question)!;
  const sizes = new Map<string, number>();
  for (const { candidate } of run.plan.cases) if (candidate) sizes.set(candidate.query, candidate.position + 1);
  const rows = run.observations(engine, question).filter((row) => row.case.candidate);
  return [...groupBy(rows, (row) => row.case.candidate!.query)].flatMap(([query, ofQuery]) =>
    [...groupBy(ofQuery, ({ repeat }) => repeat).values()]
      .filter((candidates) => candidates.length === sizes.get(query))
      .map((candidates) => queryOf(candidates, k, candidates.every(usable))),
  );
}

function queryOf(candidates: readonly Observation[], k: number, reranks: boolean): Query {
  const gains = candidates.map((row) => row.case.candidate!.gain ?? 0);
  const scoreOf = (row: Observation): number => probabilityOf(row, "true") ?? Number(row.answer.value === "true");
  const order = rankOrder(candidates.map((row) => (reranks ? scoreOf(row) : 0)));
  const first = order.slice(0, k);
  const failures = candidates.map(({ answer }) => answer).filter(({ status }) => status !== "ok");
  const failure = failures.find(({ status }) => status === "unavailable") ?? failures[0];
  const label = candidates.find((_, at) => gains[at]! > 0)?.label;
  const known = (figures: readonly (number | null)[], total: (all: number[]) => number): number | null =>
    figures.includes(null) ? null : total(figures as number[]);
  return {
    ...candidates[0]!,
    answer: failure ?? { ...candidates[0]!.answer, value: first.join() },
    label,
    correct: label ? !failure && gains[order[0]!]! > 0 : null,
    // A query's candidates are asked at once, so it waits for the slowest and pays for all.
    latencyMs: known(
      candidates.map(({ latencyMs }) => latencyMs),
      (all) => Math.max(...all),
    ),
    costUsd: known(
      candidates.map(({ costUsd }) => costUsd),
      totalOf,
    ),
    unpricedAttempts: totalOf(candidates.map(({ unpricedAttempts }) => unpricedAttempts)),
    replaced: candidates.find(({ replaced }) => replaced)?.replaced,
    candidates,
    original: rankingMetrics(gains, k),
    reranked: rankingMetrics(
      order.map((at) => gains[at]!),
      k,
    ),
    moved: first.some((position, at) => position !== at),
  };
}

export function rankingResult(queries: readonly Query[], k: number): RankingResult {
  const scored = queries.filter(isLabelled);
  return {
    k,
    ...orderMetrics(scored, "reranked"),
    ...named({ rerank_rate: rateOf(queries, ({ moved }) => moved) }),
    without_relevant: countCases(queries.filter((query) => !isLabelled(query) && isLabelled(query.candidates[0]!))),
    original: orderMetrics(scored, "original"),
    ndcg_gain: gainIn(scored, "ndcg"),
    precision_gain: gainIn(scored, "precision"),
  };
}

function orderMetrics(queries: readonly Query[], order: "original" | "reranked"): OrderMetrics {
  const meanOf = (metric: keyof RankingMetrics) => rateOf(queries, (query) => query[order][metric]);
  return named({
    ndcg: meanOf("ndcg"),
    precision: meanOf("precision"),
    recall: meanOf("recall"),
    mrr: meanOf("reciprocalRank"),
  });
}

function gainIn(queries: readonly Query[], metric: keyof RankingMetrics): Gain | null {
  const test = comparePaired(
    queries.map(({ reranked }) => reranked[metric]!),
    queries.map(({ original }) => original[metric]!),
    evidenceUnits(queries),
  );
  return test && { difference: test.difference, interval: test.interval, p_value: test.pValue };
}
