import { isJudgeable, isLabelled } from "../run/metrics.js";
import { evidenceUnits, type Observation } from "../run/observation.js";
import { type Interval, rateInterval, wilson } from "../stats/interval.js";
import { thresholdRules } from "../stats/nested-rules.js";
import { rankOrder } from "../stats/ranking.js";

/** What acting on every answer at or above a threshold would have done. */
export interface Stop {
  readonly threshold: number;
  /** Of all labelled cases asked, failures included. */
  readonly coverage: number;
  readonly error: number;
  readonly interval: Interval;
}

const MOST_STOPS = 100;
/** The error among fewer answers than this is mostly chance. */
const FEWEST_ACCEPTED = 10;

/** Exact figures at about a hundred thresholds, strictest first, however many answers there are. `keep` is one of them. */
export function coverageStops(rows: readonly Observation[], keep?: number): Stop[] {
  const labelled = rows.filter(isLabelled);
  const scores = labelled.map((row) => (isJudgeable(row) ? (row.answer.probability ?? -Infinity) : -Infinity));
  const hits = labelled.map(({ correct }) => Number(correct));
  const { cases, thresholds, accepted, errors } = thresholdRules(scores, hits);
  const intervalOf = errorIntervals(scores, hits, evidenceUnits(labelled));
  const stops: Stop[] = [];
  let due = Math.max(FEWEST_ACCEPTED, cases / MOST_STOPS);
  for (let rule = 0; rule < thresholds.length; rule++) {
    const kept = keep !== undefined && thresholds[rule]! >= keep && (thresholds[rule + 1] ?? -1) < keep;
    const taken = accepted[rule]!;
    if (!kept && taken < due && rule < thresholds.length - 1) continue;
    due = taken + cases / MOST_STOPS;
    const threshold = kept ? keep : thresholds[rule]!;
    const wrong = errors[rule]!;
    stops.push({ threshold, coverage: taken / cases, error: wrong / taken, interval: intervalOf(taken, wrong)! });
  }
  return stops;
}

/** Gives the interval for the error among the `taken` surest answers, counting each case or group once. */
function errorIntervals(
  scores: readonly number[],
  hits: readonly number[],
  units: Int32Array | undefined,
): (taken: number, wrong: number) => Interval | null {
  if (!units) return (taken, wrong) => wilson(wrong, taken);
  const order = Int32Array.from(rankOrder(scores));
  const misses = order.map((row) => 1 - hits[row]!);
  const clusters = order.map((row) => units[row]!);
  return (taken) => rateInterval(misses.subarray(0, taken), clusters.subarray(0, taken));
}
