import {
  dollars,
  milliseconds,
  percent,
  percentWithInterval,
  printable,
  secondOf,
  UNKNOWN,
  whole,
} from "../../core/format.js";
import type { Figures, QuestionFigures, Summary, SummaryEntry } from "../../tracing/summary/types.js";
import { paint, table } from "./table.js";

const RUNS_SHOWN = 5;

/** A column is left out when `matters` holds for none of its rows. */
type Column<Row> = readonly [title: string, cell: (row: Row) => string, matters?: (row: Row) => boolean];

const TRAFFIC: readonly Column<Figures>[] = [
  ["decisions", (row) => whole(row.decisions)],
  ["forced", (row) => whole(row.forced_decisions), (row) => row.forced_decisions > 0],
  ["failed", (row) => whole(row.failed_decisions)],
  [
    "late",
    (row) => (row.decisions_with_deadline > 0 ? whole(row.deadline_misses) : UNKNOWN),
    (row) => row.decisions_with_deadline > 0,
  ],
  ["p50", (row) => milliseconds(row.answered_median_latency_ms)],
  ["p95", (row) => milliseconds(row.answered_p95_latency_ms)],
  ["cost", costText],
];

const QUALITY: readonly Column<QuestionFigures>[] = [
  ["accepted", (row) => percentWithInterval(row.acceptance_rate, row.acceptance_interval), (row) => row.gated > 0],
  ["labels", (row) => whole(row.labelled), (row) => row.labelled > 0],
  ["accuracy", (row) => percentWithInterval(row.accuracy, row.accuracy_interval), (row) => row.labelled > 0],
  [
    "when accepted",
    (row) => percentWithInterval(row.accuracy_accepted, row.accuracy_accepted_interval),
    (row) => row.labelled_accepted > 0,
  ],
];

const IN_WINDOWS: readonly Column<Figures>[] = [
  ...TRAFFIC,
  ["accepted", (row) => percent(row.acceptance_rate), (row) => row.acceptance_rate !== null],
  ["labels", (row) => whole(row.labelled), (row) => row.labelled > 0],
  ["accuracy", (row) => percent(row.accuracy), (row) => row.labelled > 0],
];

export function summaryText({ entries, runs }: Summary): string {
  if (entries.length === 0) return "No decisions.";
  const nameOf = namer(entries);
  const traffic = entries.flatMap((entry) => {
    const phases = Object.entries(entry.phases);
    const rows = phases.length > 1 ? [["(all)", entry] as const, ...phases] : phases;
    const names = [nameOf(entry), entry.deployment ?? UNKNOWN];
    return rows.map(([phase, row], at) => [[...(at === 0 ? names : ["", ""]), phase], row] as const);
  });
  const labelOf = labeller(entries, nameOf);
  const quality = entries.flatMap((entry) =>
    Object.entries(entry.questions).map(([question, row]) => [[labelOf(entry), question], row] as const),
  );
  const windows = entries.flatMap((entry) =>
    (entry.windows ?? []).map((row, at) => [[at === 0 ? labelOf(entry) : "", timeText(row.start)], row] as const),
  );
  return [
    section(["engine", "deployment", "phase"], TRAFFIC, traffic, trafficNote(entries)),
    section(["engine", "question"], QUALITY, quality, qualityNote(entries)),
    section(["engine", "from (UTC)"], IN_WINDOWS, windows),
    ...entries.map((entry) => details(labelOf(entry), entry)),
    runsText(runs),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function section<Row>(
  titles: readonly string[],
  columns: readonly Column<Row>[],
  rows: readonly (readonly [names: readonly string[], row: Row])[],
  note?: string,
): string {
  if (rows.length === 0) return "";
  const shown = columns.filter(([, , matters]) => !matters || rows.some(([, row]) => matters(row)));
  const cells = rows.map(([names, row]) => [...names, ...shown.map(([, cell]) => cell(row))]);
  const grid = table([...titles, ...shown.map(([title]) => title)], cells, titles.length);
  return note ? `${grid}\n${paint.dim(`  ${note}`)}` : grid;
}

/** An engine's name, with the model asked for where that tells two entries apart. */
function namer(entries: readonly SummaryEntry[]): (entry: SummaryEntry) => string {
  return ({ backend, requested_model, shadow }) => {
    const alike = entries.some((other) => other.backend === backend && other.requested_model !== requested_model);
    return `${backend}${alike ? ` (${requested_model ?? "no model"})` : ""}${shadow ? " (shadow)" : ""}`;
  };
}

/** For where there is no column of deployments. */
function labeller(entries: readonly SummaryEntry[], nameOf: (entry: SummaryEntry) => string): typeof nameOf {
  return (entry) => {
    const alike = entries.some((other) => other.backend === entry.backend && other.deployment !== entry.deployment);
    return alike ? `${nameOf(entry)} at ${entry.deployment ?? UNKNOWN}` : nameOf(entry);
  };
}

function costText({ known_estimated_api_cost_usd: known, unknown_cost_requests: unknown }: Figures): string {
  if (unknown === 0) return dollars(known);
  return known === 0 ? UNKNOWN : `≥ ${dollars(known)}`;
}

function trafficNote(entries: readonly SummaryEntry[]): string {
  const unpriced = entries.some((entry) => entry.unknown_cost_requests > 0);
  return `Latency is of answered requests alone.${unpriced ? " Some requests have no known cost." : ""}`;
}

function qualityNote(entries: readonly SummaryEntry[]): string {
  const labelled = entries.some((entry) => entry.labelled > 0);
  const caution = " Accuracy is of the labelled decisions, which may not be typical of the rest.";
  return `Intervals are 95%.${labelled ? caution : ""}`;
}

function details(name: string, entry: SummaryEntry): string {
  const tally = (counts: Readonly<Record<string, number>>): string[] =>
    Object.entries(counts)
      .sort(([, a], [, b]) => b - a)
      .map(([key, amount]) => `${whole(amount)} ${key}`);
  const actions = tally(entry.actions);
  const unrecorded = entry.decisions_without_action_result;
  if (actions.length > 0 && unrecorded > 0) actions.push(`${whole(unrecorded)} not recorded`);
  const late = entry.action_deadline_misses > 0 ? `; ${whole(entry.action_deadline_misses)} past the deadline` : "";
  const pooled = entry.returned_models.length > 1 ? " (pooled in the figures above)" : "";
  const lines = [
    ["requests", whole(entry.model_requests)],
    ["answered by", entry.returned_models.join(", ") + pooled],
    ["actions", actions.join(", ") + late],
    ["failures", tally(entry.errors).join(", ")],
  ].flatMap(([title, text]) => (text ? [`    ${title!.padEnd(12)} ${printable(text)}`] : []));
  return [`  ${paint.bold(printable(name))}`, ...lines].join("\n");
}

function runsText(runs: Summary["runs"]): string {
  const ended = runs.filter(({ outcome }) => outcome !== null);
  if (ended.length === 0) return "";
  const rows = ended.slice(-RUNS_SHOWN).map(({ run_id, outcome, metrics }) => {
    const figures = Object.entries(metrics).map(([name, value]) => `${name} ${metricText(name, value)}`);
    return [run_id.length === 36 ? run_id.slice(0, 8) : run_id, outcome!, figures.join(", ").slice(0, 70)];
  });
  const more = `\n${paint.dim(`  The last ${RUNS_SHOWN} of ${whole(ended.length)} outcomes; --json has all.`)}`;
  return table(["run", "outcome", "metrics"], rows, 3) + (ended.length > RUNS_SHOWN ? more : "");
}

function metricText(name: string, value: unknown): string {
  if (typeof value !== "number" || Number.isInteger(value)) return JSON.stringify(value);
  return name.endsWith("_usd") && value > 0 ? dollars(value) : String(Number(value.toPrecision(10)));
}

function timeText(iso: string): string {
  return secondOf(iso).replace(/:00$/, "");
}
