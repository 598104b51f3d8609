import { count } from "../../core/format.js";
import { groupBy } from "../../core/group.js";
import { MOST_UNAVAILABLE } from "../../run/engine-result.js";
import { type Interval, meanInterval, rateInterval } from "../../stats/interval.js";
import { comparePaired } from "../../stats/paired.js";
import { mean, median, percentiles, totalOf } from "../../stats/quantile.js";
import { quantileGapInterval } from "../../stats/quantile-gap.js";
import { linkedUnits } from "../../stats/split.js";
import type { SavedRows } from "./rows.js";
import { SIDES, type Side, type TurnRow, type Usage } from "./turn.js";

// These are the keys of `ab --json`. Intervals are at 95%, and a figure with nothing to measure is null.

/** Usage is totalled over the pairs in which neither side failed, since a failed turn reports none. */
export interface SideSummary extends Omit<Usage, "decision_ms"> {
  readonly turns: number;
  readonly errors: number;
  readonly error_rate: number | null;
  readonly error_rate_interval: Interval | null;
  readonly error_causes: readonly { readonly code: string; readonly count: number }[];
  /** A failed turn counts as being as slow as the slowest turn of the run. */
  readonly latency_ms: { readonly p50: number | null; readonly p95: number | null };
  /** Medians. */
  readonly setup_ms: number | null;
  readonly decision_ms: number | null;
  /** Of the `judged` turns. A failed one is wrong. */
  readonly correct: number;
  readonly judged: number;
  readonly accuracy: number | null;
  readonly accuracy_interval: Interval | null;
  /** The share of a case's repeats that give its commonest reply, averaged over cases. */
  readonly answer_agreement: number | null;
  readonly answer_agreement_interval: Interval | null;
}

/** On less off. The interval is null when there are too few cases for one. */
export interface Difference {
  readonly difference: number | null;
  readonly interval: Interval | null;
}

type Compared = "p50_ms" | "p95_ms" | "accuracy" | "error_rate" | "llm_calls" | "tokens" | "cost_usd";

export interface AbResults {
  readonly v: 1;
  /** The file of rows. */
  readonly rows: string;
  /** `partial`: it stopped early. `incomplete`: over 5% of a side's turns failed. */
  readonly status: "complete" | "partial" | "incomplete";
  readonly cases: number;
  readonly pairs: number;
  readonly off: SideSummary;
  readonly on: SideSummary;
  /** Those of usage are for one turn. */
  readonly differences: Readonly<Record<Compared, Difference>>;
  /** The median latency off, over that on. */
  readonly speedup: number | null;
  /** The share of pairs whose two sides give the same reply. */
  readonly same_reply: number | null;
  readonly same_reply_interval: Interval | null;
  readonly warnings: readonly string[];
}

type Pair = Readonly<Record<Side, TurnRow>>;
type Pairs = readonly Pair[];

/** The fewest cases that a paired test can tell anything from. */
const FEWEST_CASES = 6;

const knownUnits = new WeakMap<Pairs, Int32Array>();

function unitsOf(pairs: Pairs): Int32Array {
  const units =
    knownUnits.get(pairs) ??
    linkedUnits(
      pairs.map(({ off }) => off.case),
      pairs.map(({ off }) => off.group),
    );
  knownUnits.set(pairs, units);
  return units;
}

const isRight = (row: TurnRow): number => Number(row.error === null && row.correct === true);
const hasFailed = (row: TurnRow): number => Number(row.error !== null);

export function summariseTurns({ rows, plannedPairs, warnings }: SavedRows, path: string): AbResults {
  const pairs = pairsOf(rows);
  const slowest = rows.reduce((most, row) => Math.max(most, row.latency_ms ?? 0), 0);
  const latencies = (side: Side): number[] =>
    pairs.some((pair) => pair[side].error === null)
      ? pairs.map((pair) => (pair[side].error === null ? pair[side].latency_ms! : slowest))
      : [];
  // A case that the application judged in any turn is judged in all, or a turn could escape by failing.
  const checkable = new Set(rows.filter(({ correct }) => correct !== null).map((row) => row.case));
  const unjudged = rows.filter((row) => checkable.has(row.case) && row.error === null && row.correct === null).length;
  const judged = unjudged > 0 ? [] : pairs.filter(({ off }) => checkable.has(off.case));
  const sound = pairs.filter(({ off, on }) => off.error === null && on.error === null);
  const [off, on] = SIDES.map((side) => sideSummary(side, { pairs, judged, sound }, latencies(side))) as [
    SideSummary,
    SideSummary,
  ];
  const latencyGap = (key: "p50" | "p95", quantile: number): Difference => {
    const [after, before] = [on.latency_ms[key], off.latency_ms[key]];
    if (after === null || before === null) return { difference: null, interval: null };
    return {
      difference: after - before,
      interval: quantileGapInterval(latencies("on"), latencies("off"), unitsOf(pairs), quantile),
    };
  };
  const same = pairs.map((pair) =>
    Number(!hasFailed(pair.off) && !hasFailed(pair.on) && pair.off.reply_hash === pair.on.reply_hash),
  );
  const isIncomplete = Math.max(off.errors, on.errors) > MOST_UNAVAILABLE * pairs.length;
  return {
    v: 1,
    rows: path,
    status: isIncomplete ? "incomplete" : pairs.length < (plannedPairs ?? 1) ? "partial" : "complete",
    cases: new Set(pairs.map((pair) => pair.off.case)).size,
    pairs: pairs.length,
    off,
    on,
    differences: {
      p50_ms: latencyGap("p50", 0.5),
      p95_ms: latencyGap("p95", 0.95),
      accuracy: rateGap(judged, isRight),
      error_rate: rateGap(pairs, hasFailed),
      llm_calls: usageGap(sound, "llm_calls"),
      tokens: usageGap(sound, "tokens"),
      cost_usd: usageGap(sound, "cost_usd"),
    },
    speedup: off.latency_ms.p50 !== null && on.latency_ms.p50 ? off.latency_ms.p50 / on.latency_ms.p50 : null,
    same_reply: mean(same),
    same_reply_interval: rateInterval(same, unitsOf(pairs)),
    warnings: [
      ...warnings,
      ...remarksOn(off, on, {
        unjudged,
        failedPairs: pairs.length - sound.length,
        unpaired: rows.length - 2 * pairs.length,
      }),
    ],
  };
}

function pairsOf(rows: readonly TurnRow[]): Pair[] {
  return [...groupBy(rows, (row) => `${row.repeat} ${row.case}`).values()].flatMap((turns) => {
    const [off, on] = SIDES.map((side) => turns.find((turn) => turn.side === side));
    return off && on ? [{ off, on }] : [];
  });
}

function sideSummary(
  side: Side,
  { pairs, judged, sound }: Record<"pairs" | "judged" | "sound", Pairs>,
  latencies: number[],
): SideSummary {
  const rows = pairs.map((pair) => pair[side]);
  const failures = rows.filter(hasFailed);
  const hits = judged.map((pair) => isRight(pair[side]));
  const total = (key: keyof Usage): number | null => {
    const figures = usageOf(sound, side, key);
    return figures && totalOf(figures);
  };
  const repeated = [...groupBy(pairs, (pair) => pair.off.case).values()].filter(({ length }) => length > 1);
  const agreement = repeated.map((repeats) => commonestShare(repeats.map((pair) => pair[side])));
  return {
    turns: rows.length,
    errors: failures.length,
    error_rate: mean(rows.map(hasFailed)),
    error_rate_interval: rateInterval(rows.map(hasFailed), unitsOf(pairs)),
    error_causes: [...groupBy(failures, ({ error }) => error!)]
      .map(([code, { length }]) => ({ code, count: length }))
      .sort((a, b) => b.count - a.count),
    latency_ms: percentiles(latencies),
    setup_ms: median(rows.flatMap(({ setup_ms }) => setup_ms ?? [])),
    decision_ms: median(usageOf(sound, side, "decision_ms") ?? []),
    correct: totalOf(hits),
    judged: hits.length,
    accuracy: mean(hits),
    accuracy_interval: rateInterval(hits, unitsOf(judged)),
    llm_calls: total("llm_calls"),
    tokens: total("tokens"),
    cost_usd: total("cost_usd"),
    decisions: total("decisions"),
    fallbacks: total("fallbacks"),
    answer_agreement: mean(agreement),
    answer_agreement_interval: rateInterval(agreement, unitsOf(repeated.map(([first]) => first!))),
  };
}

/** Failures agree with nothing, not even each other. */
function commonestShare(repeats: readonly TurnRow[]): number {
  const replies = groupBy(
    repeats.filter((row) => !hasFailed(row)),
    ({ reply_hash }) => reply_hash,
  );
  return Math.max(0, ...[...replies.values()].map(({ length }) => length)) / repeats.length;
}

/** Null unless every turn gave the figure, since those that did may be the cheap ones. */
function usageOf(pairs: Pairs, side: Side, key: keyof Usage): number[] | null {
  const figures = pairs.map((pair) => pair[side][key]);
  return figures.length === 0 || figures.includes(null) ? null : (figures as number[]);
}

function rateGap(pairs: Pairs, hit: (row: TurnRow) => number): Difference {
  const test = comparePaired(
    pairs.map(({ on }) => hit(on)),
    pairs.map(({ off }) => hit(off)),
    unitsOf(pairs),
  );
  return { difference: test?.difference ?? null, interval: test?.interval ?? null };
}

function usageGap(pairs: Pairs, key: keyof Usage): Difference {
  const [off, on] = SIDES.map((side) => usageOf(pairs, side, key));
  const gaps = off && on ? on.map((figure, at) => figure - off[at]!) : [];
  const units = unitsOf(pairs);
  // Cases that all differ by the same amount show no spread, which is not to say that there is none.
  const varies = gaps.some((gap) => Math.abs(gap - gaps[0]!) > 1e-12);
  return {
    difference: mean(gaps),
    interval: varies && new Set(units).size >= FEWEST_CASES ? meanInterval(gaps, units) : null,
  };
}

function* remarksOn(
  off: SideSummary,
  on: SideSummary,
  { unjudged, failedPairs, unpaired }: Record<"unjudged" | "failedPairs" | "unpaired", number>,
): Generator<string> {
  if (unjudged > 0) {
    yield `Accuracy is unknown: ${count(unjudged, "turn")} gave no \`correct\`, where others of the same case did.`;
  }
  if (on.decisions === 0) yield "With decisions on, the application made none, so both sides ran the same way.";
  else if (on.decisions !== null && (on.fallbacks ?? 0) >= on.decisions) {
    yield "Every decision fell back, so this run shows what asking costs, and not what acting on answers gains.";
  }
  if (off.decisions) yield `With decisions off, the application still made ${count(off.decisions, "decision")}.`;
  if (failedPairs > 0) {
    yield `A failed turn counts as wrong, and as slow as the slowest. Usage leaves out the ${count(failedPairs, "pair")} with one.`;
  }
  if (unpaired > 0) yield `The figures leave out ${count(unpaired, "turn")} whose other side was not run.`;
}
