import type { AbResults, Difference, SideSummary } from "../../bench/ab/summary.js";
import {
  count,
  dollars,
  fixed,
  milliseconds,
  percentWithInterval,
  points,
  printable,
  UNKNOWN,
  whole,
} from "../../core/format.js";
import { paint, table } from "./table.js";

type Format = (value: number) => string;

const inPoints: Format = (share) => `${points(share)} points`;
const amount: Format = (value) => (value >= 100 ? whole(value) : fixed(value, 2));

/** The conclusion, then the two sides next to each other. */
export function abText(results: AbResults): string {
  const { off, on, differences, cases, pairs } = results;
  const row = (
    title: string,
    cell: (side: SideSummary) => string,
    gap?: Difference,
    format: Format = amount,
    per = "",
  ) => {
    const cells = [cell(off), cell(on)];
    return cells.every((text) => text === UNKNOWN)
      ? []
      : [[title, ...cells, ...(gap ? gapCells(gap, format, per) : ["", ""])]];
  };
  const total = (figure: number | null): string => (figure === null ? UNKNOWN : whole(figure));
  const rows = [
    row("median latency", (side) => milliseconds(side.latency_ms.p50), differences.p50_ms, milliseconds),
    row("p95 latency", (side) => milliseconds(side.latency_ms.p95), differences.p95_ms, milliseconds),
    row(
      "correct",
      (side) => percentWithInterval(side.accuracy, side.accuracy_interval),
      differences.accuracy,
      inPoints,
    ),
    row("errors", (side) => whole(side.errors), differences.error_rate, inPoints),
    row("LLM calls", (side) => total(side.llm_calls), differences.llm_calls, amount, " a turn"),
    row("tokens", (side) => total(side.tokens), differences.tokens, amount, " a turn"),
    row("cost", (side) => dollars(side.cost_usd), differences.cost_usd, dollars, " a turn"),
    row("decisions", (side) => total(side.decisions)),
    row("fallbacks", (side) => total(side.fallbacks)),
    row("median time deciding", (side) => milliseconds(side.decision_ms)),
    row("median set-up, apart", (side) => milliseconds(side.setup_ms)),
    row("repeats agree", (side) => percentWithInterval(side.answer_agreement, side.answer_agreement_interval)),
  ].flat();
  const causes = Object.entries({ off, on }).flatMap(([name, { error_causes }]) =>
    error_causes.length > 0
      ? `Errors with decisions ${name}: ${error_causes.map((cause) => `${cause.count} ${cause.code}`).join(", ")}.`
      : [],
  );
  const same = `Both sides gave the same reply in ${percentWithInterval(results.same_reply, results.same_reply_interval)} of pairs.`;
  const lines = (texts: readonly string[]): string => texts.map((text) => `  ${printable(text)}`).join("\n");
  return [
    `${paint.bold("Decisions off and on")} (${count(cases, "case")}, ${count(pairs, "pair")} of turns)\n${lines(conclusions(results))}`,
    table(["", "off", "on", "on less off", "95% CI"], rows),
    lines([...(pairs > 0 ? [same] : []), ...causes]),
  ].join("\n\n");
}

function signed(value: number, format: Format): string {
  return `${value > 0 ? "+" : value < 0 ? "-" : ""}${format(Math.abs(value))}`;
}

function gapCells({ difference, interval }: Difference, format: Format, per: string): string[] {
  if (difference === null) return [UNKNOWN, UNKNOWN];
  const range = interval
    ?.map((end) => signed(end, format))
    .join(" to ")
    .replace(/ (ms|points) to/, " to");
  return [signed(difference, format) + per, range ?? UNKNOWN];
}

function conclusions({ differences, speedup, off, on, pairs }: AbResults): string[] {
  if (pairs === 0) return ["No pair of turns was finished."];
  if (Math.max(off.errors, on.errors) === pairs)
    return ["Every turn of one side failed, so there is nothing to compare."];
  const finding = (what: string, { difference, interval }: Difference, [less, more]: readonly string[]): string[] => {
    if (difference === null) return [];
    if (interval === null) return [`There are too few cases to compare ${what}.`];
    const isReal = interval[0] > 0 || interval[1] < 0;
    return [
      isReal ? `With decisions on, ${difference < 0 ? less : more}.` : `The difference in ${what} is within noise.`,
    ];
  };
  const pace = `(speed-up ${fixed(speedup, 2)})`;
  return [
    ...finding("latency", differences.p50_ms, [
      `the median turn is faster ${pace}`,
      `the median turn is slower ${pace}`,
    ]),
    ...finding("correctness", differences.accuracy, ["fewer replies are correct", "more replies are correct"]),
    ...(differences.cost_usd.interval
      ? finding("cost", differences.cost_usd, ["a turn costs less", "a turn costs more"])
      : []),
  ];
}
