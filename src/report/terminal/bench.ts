import { FAILURE_KINDS } from "../../core/answer.js";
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
import { extraColumns } from "../columns.js";
import { paint, table } from "./table.js";

const MOST_SLICES = 12;
const MOST_CAUSES = 3;

/** The tables that `bench` prints. */
export function benchText({ results, comparisons, repeats }: RunResults): string {
  const sections = [...groupBy(results, ({ question }) => question)].flatMap(([question, rows]) => {
    const ranked = rows.filter(({ rank }) => rank !== null);
    return [
      `${heading(rows, repeats)}\n${mainTable(rows)}`,
      extrasTable(ranked, repeats),
      sliceTable(ranked),
      comparisonLines(comparisons.filter((comparison) => comparison.question === question)),
    ];
  });
  return [...sections, failureLines(results)].filter(Boolean).join("\n\n");
}

function heading(rows: readonly EngineResult[], repeats: number): string {
  const { question, type } = rows[0]!;
  const asked = Math.max(...rows.map(({ cases }) => cases));
  const planned = Math.max(...rows.map(({ planned_cases }) => planned_cases));
  const size = asked < planned ? `${whole(asked)} of ${count(planned, "case")}` : count(asked, "case");
  return `${paint.bold(printable(question))} (${type}, ${size}${repeats > 1 ? `, ${repeats} repeats` : ""})`;
}

function mainTable(rows: readonly EngineResult[]): string {
  const uneven = rows.some(({ cases }) => cases !== rows[0]!.cases);
  const head = ["engine", "accuracy (95% CI)", "failures", "ECE", "Brier", "log loss", "p50", "p95", "$/1,000"];
  return table(
    uneven ? [...head, "cases"] : head,
    rows.map((row) => {
      const judged = (text: string): string => (row.status === "incomplete" ? UNKNOWN : text);
      const failures = FAILURE_KINDS.filter((kind) => row.failures[kind] > 0);
      return [
        row.engine,
        row.status === "incomplete" ? "incomplete" : percentWithInterval(row.accuracy, row.accuracy_interval),
        failures.map((kind) => `${whole(row.failures[kind])} ${kind}`).join(", ") || "0",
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
  const lines = shown.map(({ a, b, difference, interval, p_value, tie }) => {
    const evidence = `95% CI ${signedPoints(interval[0])} to ${signedPoints(interval[1])}, ${pValue(p_value)}`;
    const verb = difference >= 0 ? "beats" : "trails";
    return tie
      ? `${a} and ${b} tie: ${signedPoints(difference)} points is within noise (${evidence})`
      : `${a} ${verb} ${b} by ${points(Math.abs(difference))} points (${evidence})`;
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
      .map(([cause]) => `${engine}, ${cause!.kind}: ${cause!.message}`)
      .concat(unsent ? [`${engine} was given up, and its remaining cases count as unavailable.`] : []);
  });
  return lines.length === 0 ? "" : [paint.bold("Failures"), ...lines.map((line) => `  ${printable(line)}`)].join("\n");
}
