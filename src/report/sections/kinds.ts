import { count, dollars, fixed, milliseconds, pValue, whole } from "../../core/format.js";
import { appliedWarnings } from "../../policy/applied.js";
import { type Block, type Blocks, type Cell, note, section, table, warning } from "../blocks.js";
import { appliedGrids, type Grid, gainWords, guardGrids, rankingGrids, signedScore, UNCALIBRATED } from "../kinds.js";
import { type Entry, engineCell, type QuestionSubject } from "../subject.js";
import { listed } from "../words.js";
import type { Conclusion } from "./conclusion.js";

export function isRanking({ wordings }: QuestionSubject): boolean {
  return wordings[0]!.ranking !== undefined;
}

function tableOf({ head, rows }: Grid, { entries }: QuestionSubject): Block {
  const nameCell = (engine: string): Cell =>
    engineCell(entries.find((entry) => entry.engine === engine) ?? { engine, series: "baseline" });
  return table(
    head.map((title) => title[0]!.toUpperCase() + title.slice(1)),
    rows.map(([engine, ...cells]) => [nameCell(engine), ...cells]),
  );
}

/** Needs a ranked engine. The best one leads only if it is shown to beat the original order. */
export function concludeRanking(question: QuestionSubject): Conclusion {
  const [best, ...rest] = question.ranked as [Entry, ...Entry[]];
  const { k, ndcg, original, ndcg_gain } = best.result.ranking!;
  const { difference, interval, p_value } = ndcg_gain!;
  const evidence = `95% CI ${interval.map(signedScore).join(" to ")}, ${pValue(p_value)}`;
  const queries = count(best.result.labelled, "labelled query", "labelled queries");
  const figures = `On ${queries}, ${best.engine} has an NDCG@${k} of ${fixed(ndcg)} and the original order ${fixed(original.ndcg)}: a change of ${signedScore(difference)} (${evidence}).`;
  if (interval[0] <= 0) {
    const noneIs = rest.length > 0 && rest.every(({ result }) => result.ranking!.ndcg_gain!.interval[0] <= 0);
    const headline = noneIs ? "No engine is shown to beat the original order" : gainWords(best.result);
    return { headline, sentences: [figures], leaders: [] };
  }
  const isBeaten = ({ engine }: Entry): boolean =>
    question.comparisons.some((gap) => gap.a === best.engine && gap.b === engine && !gap.tie && gap.difference > 0);
  const level = rest.filter((entry) => !isBeaten(entry));
  const rivals =
    level.length > 0 ? [`These queries cannot tell it from ${listed(level.map(({ engine }) => engine))}.`] : [];
  return { headline: gainWords(best.result), sentences: [figures, ...rivals], leaders: [best, ...level] };
}

export function rankingBlocks(question: QuestionSubject): Blocks {
  const running = question.entries.map((entry) => {
    const { status, asked, answered, latency_ms, usd_per_1k, out_of_fold } = entry.result;
    const remark = [status !== "complete" && status, out_of_fold && "out of fold"].filter(Boolean).join(", ");
    const figures = [
      whole(asked - answered),
      milliseconds(latency_ms.p50),
      milliseconds(latency_ms.p95),
      dollars(usd_per_1k),
    ];
    return [engineCell(entry, remark), ...figures];
  });
  return [
    ...rankingGrids(question.ranked.map(({ result }) => result)).map((grid) => tableOf(grid, question)),
    table(["Engine", "Failed queries", "p50", "p95", { text: "Cost", detail: "per 1,000 queries" }], running),
    note(
      "Each figure is a mean over queries, with its 95% interval below. A query with a failed answer keeps its original order. The rerank rate is the share of queries whose first candidates change. A query's latency is that of its slowest candidate.",
    ),
  ];
}

export function guardSection(question: QuestionSubject): Block | undefined {
  const grids = guardGrids(question.ranked.map(({ result }) => result));
  if (grids.length === 0) return undefined;
  return section("As a guard, before calibration", [
    ...grids.map((grid) => tableOf(grid, question)),
    note(`${UNCALIBRATED} A failure is warned of, and counts against recall or specificity.`),
  ]);
}

export function appliedSection(question: QuestionSubject): Block | undefined {
  const { applied } = question;
  if (applied.length === 0) return undefined;
  const meaning = isRanking(question)
    ? "A decision is to use the model's order, and is false when that lowers NDCG."
    : "A decision is an answer that a gate acts on, allows or quarantines; the rest are abstentions.";
  return section("Policies as applied", [
    ...appliedWarnings(applied).map(warning),
    ...appliedGrids(applied).map((grid) => tableOf(grid, question)),
    note(`${meaning} The abstain row is the application without a decision model.`),
  ]);
}
