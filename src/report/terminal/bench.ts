import type { BenchResults } from "../../bench/bench.js";
import {
  count,
  dollars,
  fixed,
  milliseconds,
  percentWithInterval,
  points,
  printable,
  pValue,
  signedPoints,
  UNKNOWN,
  whole,
} from "../../core/format.js";
import { groupBy } from "../../core/group.js";
import type { Comparison, EngineResult, RunResults } from "../../run/results.js";
import { totalOf } from "../../stats/quantile.js";
import { extraColumns } from "../columns.js";
import { appliedGrids, type Grid, guardGrids, rankingGrids, sampleWords, signedScore, UNCALIBRATED } from "../kinds.js";
import { failureName } from "../words.js";
import { paint, table } from "./table.js";

const MOST_SLICES = 12;
const MOST_CAUSES = 3;

/** The tables that `bench` prints. */
export function benchText({
  results,
  comparisons,
  repeats,
  applied = [],
}: RunResults & Pick<BenchResults, "applied">): string {
  const sections = [...groupBy(results, ({ question }) => question)].flatMap(([question, rows]) => {
    const ranked = rows.filter(({ rank }) => rank !== null);
    const guards = guardGrids(ranked).map(gridText);
    const policies = applied.filter((one) => one.question === question);
    const tables = rows[0]!.ranking
      ? [...rankingGrids(ranked).map(gridText), mainTable(rows)]
      : [mainTable(rows), extrasTable(ranked, repeats)];
    return [
      `${heading(rows, repeats)}\n${tables[0]}`,
      ...tables.slice(1),
      guards.length > 0 &&
        policies.every(({ decisions }) => decisions === 0) &&
        `  As a guard, before calibration. ${UNCALIBRATED}\n${guards.join("\n\n")}`,
      sliceTable(ranked),
      comparisonLines(comparisons.filter((comparison) => comparison.question === question)),
      policies.length > 0 &&
        `${`  ${paint.bold("Policies as applied.")} ${sampleWords(policies)}`.trimEnd()}\n${appliedGrids(policies).map(gridText).join("\n\n")}`,
    ];
  });
  return [...sections, failureLines(results)].filter(Boolean).join("\n\n");
}

function gridText({ head, rows }: Grid): string {
  const lines = rows.map(([name, ...cells]) => [
    name,
    ...cells.map(({ text, detail }) => (detail ? `${text} (${detail})` : text)),
  ]);
  return table(head, lines);
}

function heading(rows: readonly EngineResult[], repeats: number): string {
  const { question, type, ranking } = rows[0]!;
  const counted = (amount: number): string => (ranking ? count(amount, "query", "queries") : count(amount, "case"));
  const asked = Math.max(...rows.map(({ cases }) => cases));
  const planned = Math.max(...rows.map(({ planned_cases }) => planned_cases));
  const size = asked < planned ? `${whole(asked)} of ${counted(planned)}` : counted(asked);
  return `${paint.bold(printable(question))} (${ranking ? "ranking" : type}, ${size}${repeats > 1 ? `, ${repeats} repeats` : ""})`;
}

function mainTable(rows: readonly EngineResult[]): string {
  const uneven = rows.some(({ cases }) => cases !== rows[0]!.cases);
  const head = [
    "engine",
    `${rows[0]!.ranking ? "first is relevant" : "accuracy"} (95% CI)`,
    "failures",
    "ECE",
    "Brier",
    "log loss",
    "p50",
    "p95",
    rows[0]!.ranking ? "$/1,000 queries" : "$/1,000",
  ];
  return table(
    uneven ? [...head, "cases"] : head,
    rows.map((row) => {
      const judged = (text: string): string => (row.status === "incomplete" ? UNKNOWN : text);
      const failures = [...groupBy(row.failure_causes, failureName)].map(
        ([name, causes]) => `${whole(totalOf(causes.map((cause) => cause.count)))} ${name}`,
      );
      return [
        row.engine,
        row.status === "incomplete" ? "incomplete" : percentWithInterval(row.accuracy, row.accuracy_interval),
        failures.join(", ") || "0",
        ...[row.ece, row.brier, row.log_loss].map((value) => judged(fixed(value, 4))),
        milliseconds(row.latency_ms.p50),
        milliseconds(row.latency_ms.p95),
        dollars(row.usd_per_1k),
        ...(uneven ? [whole(row.cases)] : []),
      ];
    }),
  );
}

function extrasTable(rows: readonly EngineResult[], repeats: number): string {
  const columns = extraColumns(rows[0]?.type ?? "choice", repeats);
  if (rows.length === 0 || columns.length === 0) return "";
  return table(
    ["engine", ...columns.map(([title]) => title)],
    rows.map((row) => [row.engine, ...columns.map(([, cell]) => cell(row))]),
  );
}

function sliceTable(rows: readonly EngineResult[]): string {
  const kinds = rows[0]?.slices ?? [];
  if (kinds.length < 2) return "";
  const lines = kinds.slice(0, MOST_SLICES).map(({ kind, cases }) => [
    kind,
    whole(cases),
    ...rows.map(({ slices }) => {
      const slice = slices.find((candidate) => candidate.kind === kind);
      return percentWithInterval(slice?.accuracy, slice?.accuracy_interval);
    }),
  ]);
  const more = kinds.length > MOST_SLICES ? `\n  and ${kinds.length - MOST_SLICES} smaller kinds, in --json` : "";
  return table(["kind", "cases", ...rows.map(({ engine }) => engine)], lines) + more;
}

function comparisonLines(comparisons: readonly Comparison[]): string {
  // With many engines the pairs swamp the table, and those with the best are the ones that decide.
  const shown = comparisons.length > 6 ? comparisons.filter(({ a }) => a === comparisons[0]!.a) : comparisons;
  const lines = shown.map(({ a, b, metric, difference, interval, p_value, tie }) => {
    const [size, signed, unit] = metric === "ndcg" ? [fixed, signedScore, "NDCG"] : [points, signedPoints, "points"];
    const evidence = `95% CI ${signed(interval[0])} to ${signed(interval[1])}, ${pValue(p_value)}`;
    const verb = difference >= 0 ? "beats" : "trails";
    return tie
      ? `${a} and ${b} tie: ${signed(difference)} ${unit} is within noise (${evidence})`
      : `${a} ${verb} ${b} by ${size(Math.abs(difference))} ${unit} (${evidence})`;
  });
  if (shown.length < comparisons.length) lines.push("The other pairs are in --json.");
  return lines.map((line) => `  ${printable(line)}`).join("\n");
}

function failureLines(results: readonly EngineResult[]): string {
  const lines = [...groupBy(results, ({ engine }) => engine)].flatMap(([engine, rows]) => {
    const causes = rows.flatMap((row) => row.failure_causes).filter(({ code }) => code !== "not_sent");
    const unsent = rows.some((row) => row.failure_causes.some(({ code }) => code === "not_sent"));
    return [...groupBy(causes, ({ kind, code }) => `${kind} ${code}`).values()]
      .slice(0, MOST_CAUSES)
      .map(([cause]) => `${engine}, ${failureName(cause!)}: ${cause!.message}`)
      .concat(unsent ? [`${engine} was given up, and its remaining cases count as unavailable.`] : []);
  });
  return lines.length === 0 ? "" : [paint.bold("Failures"), ...lines.map((line) => `  ${printable(line)}`)].join("\n");
}
