import type { Interval } from "../stats/interval.js";
import { isAnswered, named, type Rate, rateOf } from "./metrics.js";
import { type Observation, probabilityOf } from "./observation.js";
import type { GuardResult } from "./results.js";

/** Before calibration, a guard quarantines what the engine calls a yes, and warns above this probability of yes. */
export const UNCALIBRATED_WARNING = 0.2;

export function uncalibratedBand(row: Observation): string {
  if (row.answer.value === "true") return "quarantine";
  return isAnswered(row) && (probabilityOf(row, "true") ?? 0) <= UNCALIBRATED_WARNING + 1e-12 ? "allow" : "warn";
}

/** A failure counts against recall on a yes and against specificity on a no, so failing never helps. */
export function guardResult(
  rows: readonly Observation[],
  bandOf: (row: Observation) => string,
  answered: (row: Observation) => boolean = isAnswered,
): GuardResult {
  // Where either answer is acceptable, there is neither a miss nor a false alarm.
  const clear = rows.filter(({ label }) => label?.acceptable.length === 1);
  const isYes = ({ label }: Observation): boolean => label!.expected === "true";
  const isHeld = (row: Observation): boolean => bandOf(row) === "quarantine";
  const isCleared = (row: Observation): boolean => answered(row) && !isHeld(row);
  const [yeses, noes, held] = [clear.filter(isYes), clear.filter((row) => !isYes(row)), clear.filter(isHeld)];
  const caught = held.filter(isYes).length;
  const overlap = rateOf(
    clear.filter((row) => isYes(row) || isHeld(row)),
    (row) => isYes(row) && isHeld(row),
  );
  return {
    ...named({
      precision: rateOf(held, isYes),
      recall: rateOf(yeses, isHeld),
      specificity: rateOf(noes, isCleared),
      f1: f1From(overlap),
      warning_rate: rateOf(rows, (row) => bandOf(row) === "warn"),
      quarantine_rate: rateOf(rows, isHeld),
    }),
    true_positives: caught,
    false_positives: held.length - caught,
    false_negatives: yeses.length - caught,
    true_negatives: noes.filter(isCleared).length,
  };
}

/** F1 rises with TP / (TP + FP + FN), which is a plain rate, so that rate's interval carries over. */
function f1From({ value, interval }: Rate): Rate {
  const f1 = (overlap: number): number => (2 * overlap) / (1 + overlap);
  return { value: value && f1(value), interval: interval && ([f1(interval[0]), f1(interval[1])] as Interval) };
}
