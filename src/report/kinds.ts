import { fixed, percent, UNKNOWN, whole } from "../core/format.js";
import type { AppliedResult } from "../policy/applied.js";
import type { Policy } from "../policy/lock.js";
import { UNCALIBRATED_WARNING } from "../run/guard.js";
import type { EngineResult, Gain, GuardResult, OrderMetrics, RankingResult } from "../run/results.js";
import type { Interval } from "../stats/interval.js";
import type { Cell } from "./blocks.js";
import { rateCell } from "./blocks.js";
import { boundPercent, plainPercent } from "./words.js";

// The tables of rankings, guards and applied policies, which the terminal and the report both show.

export interface Grid {
  readonly head: readonly string[];
  /** Each starts with an engine's name. A cell's `detail` is its interval. */
  readonly rows: readonly (readonly [string, ...Cell[]])[];
}

const ORIGINAL = "original order";

export const UNCALIBRATED = `A yes is quarantined, and a probability of yes over ${UNCALIBRATED_WARNING} is warned of.`;

const plain = (text: string): Cell => ({ text });

function score(value: number | null, interval: Interval | null): Cell {
  return { text: fixed(value), detail: interval?.map((end) => fixed(end, 2)).join("–") };
}

export function signedScore(value: number): string {
  return `${value > 0 ? "+" : ""}${fixed(value)}`;
}

function gain(change: Gain | null): Cell {
  return change
    ? { text: signedScore(change.difference), detail: change.interval.map(signedScore).join(" to ") }
    : plain(UNKNOWN);
}

function orderCells(order: OrderMetrics): Cell[] {
  return [
    score(order.ndcg, order.ndcg_interval),
    score(order.mrr, order.mrr_interval),
    rateCell(order.precision, order.precision_interval),
    rateCell(order.recall, order.recall_interval),
  ];
}

type Ranked = { readonly engine: string; readonly ranking?: RankingResult };

/** Each engine's order beside the original, then what each gains over it. */
export function rankingGrids(results: readonly Ranked[], baseline = ORIGINAL): Grid[] {
  const rankings = results.flatMap(({ engine, ranking }) => (ranking ? [{ engine, ...ranking }] : []));
  if (rankings.length === 0) return [];
  const { k, original } = rankings[0]!;
  return [
    {
      head: ["engine", `NDCG@${k}`, `MRR@${k}`, `precision@${k}`, `recall@${k}`],
      rows: [...rankings.map((one) => [one.engine, ...orderCells(one)] as const), [baseline, ...orderCells(original)]],
    },
    {
      head: ["engine", "NDCG gained", "precision gained", "rerank rate"],
      rows: rankings.map((one) => [
        one.engine,
        gain(one.ndcg_gain),
        gain(one.precision_gain),
        rateCell(one.rerank_rate, one.rerank_rate_interval),
      ]),
    },
  ];
}

export function guardGrids(results: readonly { readonly engine: string; readonly guard?: GuardResult }[]): Grid[] {
  const guards = results.flatMap(({ engine, guard }) => (guard ? [{ engine, ...guard }] : []));
  if (guards.length === 0) return [];
  const grid = (
    columns: Readonly<
      Record<string, "precision" | "recall" | "specificity" | "f1" | "warning_rate" | "quarantine_rate">
    >,
  ): Grid => ({
    head: ["engine", ...Object.keys(columns)],
    rows: guards.map((one) => [
      one.engine,
      ...Object.values(columns).map((key) => rateCell(one[key], one[`${key}_interval`])),
    ]),
  });
  return [
    grid({ precision: "precision", recall: "recall", specificity: "specificity" }),
    grid({ F1: "f1", "warning rate": "warning_rate", "quarantine rate": "quarantine_rate" }),
  ];
}

/** One question's policies as applied. Engines with none to apply do what the baseline does, so only the first table has them. */
export function appliedGrids(applied: readonly AppliedResult[]): Grid[] {
  const active = applied.filter(({ decisions }) => decisions > 0);
  const main: Grid = {
    head: ["engine", "policy", "coverage", "abstentions", "false decisions", "share of decisions"],
    rows: applied.map((one) => [
      one.engine,
      plain(one.status),
      one.status === "advisory" ? plain(percent(one.coverage)) : rateCell(one.coverage, one.coverage_interval),
      plain(whole(one.abstentions)),
      plain(whole(one.false_decisions)),
      rateCell(one.false_decision_rate, one.false_decision_rate_interval),
    ]),
  };
  if (active.length === 0) return [main];
  return [main, ...guardGrids([...active, applied.at(-1)!]), ...rankingGrids(active, "abstain").slice(0, 1)];
}

export function sampleWords(applied: readonly AppliedResult[]): string {
  return applied.some(({ in_sample }) => in_sample)
    ? "In-sample: the lock was fitted on these cases, so this is no test of it."
    : "";
}

/** How the cases bear on an engine's gain over the original order. */
export function gainWords({ engine, ranking }: EngineResult): string {
  const { difference, interval } = ranking!.ndcg_gain!;
  if (interval[0] <= 0 && interval[1] >= 0) return `${engine} is not shown to differ from the original order`;
  return `${engine} is ${difference > 0 ? "better" : "worse"} than the original order`;
}

/** What a ranking's policy promises. */
export function rankingPromise({ ranking, status, confidence_level }: Policy): string {
  const { k, ndcg, original_ndcg, min_gain, min_relative_gain, max_precision_loss } = ranking!;
  const loss = max_precision_loss > 0 ? `precision falls by at most ${max_precision_loss}` : "precision does not fall";
  const gate = `NDCG rises by ${min_gain} or by ${plainPercent(min_relative_gain)}, and ${loss}`;
  const seen = `NDCG@${k} went from ${fixed(original_ndcg)} to ${fixed(ndcg)}.`;
  return status === "certified"
    ? `${seen} At ${boundPercent(confidence_level, Math.floor)} confidence, for queries like these, ${gate}.`
    : `${seen} On these queries ${gate}. The rise is more than chance would give, but its size is not certified.`;
}
