import { dollars, milliseconds, percent, UNKNOWN } from "../../core/format.js";
import type { Candidate } from "../../policy/lock.js";
import { type Block, note, section, table } from "../blocks.js";
import type { Chart } from "../charts/chart.js";
import { drawFrontier, type PriceAxis } from "../charts/frontier.js";
import type { QuestionSubject } from "../subject.js";
import { thresholdText } from "./thresholds.js";

const MOST_CANDIDATES = 12;

interface Price extends PriceAxis {
  of(candidate: Candidate): number | null;
}

const PRICES: readonly Price[] = [
  {
    label: "Cost of calls and review per 1,000 cases",
    unit: "usd",
    of: (candidate) => candidate.total_usd_per_1k,
  },
  { label: "Cost of calls per 1,000 cases", unit: "usd", of: ({ usd_per_1k }) => usd_per_1k },
  { label: "Mean time for a case", unit: "ms", of: ({ latency_ms }) => latency_ms },
];

export function frontierSection(question: QuestionSubject): Block | undefined {
  const { frontier } = question.locked;
  if (frontier.length === 0 || question.ranked.length < 2) return undefined;
  const title = "The cascade frontier";
  if (frontier.length === 1) {
    return section(title, [
      note(`Only ${frontier[0]!.stages.join(" → ")} meets the error target and is not beaten by another choice.`),
    ]);
  }
  const shown = frontier
    .toSorted((a, b) => Number(b.chosen) - Number(a.chosen) || b.coverage - a.coverage)
    .slice(0, MOST_CANDIDATES);
  const reviewed = shown.some(({ usd_per_1k, total_usd_per_1k }) => (total_usd_per_1k ?? usd_per_1k) !== usd_per_1k);
  const chart = frontierChart(question, shown, PRICES.slice(reviewed ? 0 : 1));
  const rows = shown.map((candidate) => [
    { text: candidate.stages.join(" → "), detail: candidate.chosen ? "chosen" : undefined },
    candidate.thresholds.map(thresholdText).join(" → "),
    percent(candidate.coverage),
    candidate.stages.length > 1 ? percent(candidate.escalated) : UNKNOWN,
    milliseconds(candidate.latency_ms),
    dollars(candidate.usd_per_1k),
    ...(reviewed ? [dollars(candidate.total_usd_per_1k)] : []),
  ]);
  const costs = ["Calls", ...(reviewed ? ["With review"] : [])].map((text) => ({ text, detail: "per 1,000" }));
  return section(title, [
    note("Each of these meets the error target. A cascade asks its next engine only when the one before is unsure."),
    chart && { kind: "charts", charts: [chart] },
    table(["Engines", "Thresholds", "Coverage", "Passed on", "Mean time", ...costs], rows),
    shown.length < frontier.length && note(`The lock lists ${frontier.length - shown.length} more.`),
  ]);
}

/** Engines that cost nothing, or an unknown amount, are told apart by their time. */
function frontierChart(
  { id, entries }: QuestionSubject,
  candidates: readonly Candidate[],
  prices: readonly Price[],
): Chart | undefined {
  const price = prices.find(({ of }) => candidates.every((one) => of(one) !== null) && candidates.some(of));
  if (!price) return undefined;
  const stageOf = (engine: string) =>
    entries.find((entry) => entry.engine === engine) ?? ({ engine, series: "baseline" } as const);
  const options = candidates.map((one) => ({ ...one, stages: one.stages.map(stageOf), price: price.of(one)! }));
  return {
    name: [id, "frontier"],
    title: `The cascade frontier: ${id}`,
    subtitle: "Each point meets the error target. Down and to the right is better.",
    draw: (width) => drawFrontier(options, price, width),
  };
}
