import { groupBy } from "../core/group.js";
import { cohenKappa, spearman } from "../stats/agreement.js";
import { ece } from "../stats/calibration.js";
import { auroc } from "../stats/classification.js";
import { type Interval, rateInterval } from "../stats/interval.js";
import { mean, totalOf } from "../stats/quantile.js";
import { evidenceUnits, type Observation, probabilityOf } from "./observation.js";
import type { EngineResult, NoulMetrics, Rates, ScoreMetrics } from "./results.js";

/** Vendors round small probabilities to zero. One floor for every engine keeps their log losses comparable. */
const LOG_LOSS_FLOOR = 1e-6;

type Rows = readonly Observation[];

export const isAnswered = (row: Observation): boolean => row.answer.status === "ok";
export const isLabelled = (row: Observation): boolean => row.label !== undefined;

/** Answers whose probability can be judged: labelled, and given by a model rather than forced. */
export const isJudgeable = (row: Observation): boolean => isAnswered(row) && isLabelled(row) && !row.answer.forced;

export interface Rate {
  readonly value: number | null;
  readonly interval: Interval | null;
}

/** The share of rows that pass a test, with an interval that counts each case or group once. */
export function rateOf<Row extends Observation>(
  rows: readonly Row[],
  hit: (row: Row) => boolean | number | null,
): Rate {
  const hits = rows.map((row) => Number(hit(row)));
  return { value: mean(hits), interval: rateInterval(hits, evidenceUnits(rows)) };
}

/** Rates under their names, each with its interval beside it. */
export function named<Name extends string>(rates: Readonly<Record<Name, Rate>>): Rates<Name> {
  const entries = Object.entries<Rate>(rates).flatMap(([name, { value, interval }]) => [
    [name, value],
    [`${name}_interval`, interval],
  ]);
  return Object.fromEntries(entries);
}

export function probabilityMetrics(
  rows: Rows,
): Pick<EngineResult, "ece" | "brier" | "log_loss" | "without_probability"> {
  const judged = rows.filter(isJudgeable);
  const rated = judged.filter(({ answer }) => typeof answer.probability === "number");
  // A mean over only the answers that happen to have a distribution would not describe the engine.
  const spread = judged.every(({ answer }) => answer.probabilities) ? judged : [];
  const truths = spread.map((row) => probabilityOf(row, row.label!.expected)!);
  return {
    ece: ece(
      rated.map(({ answer }) => answer.probability!),
      rated.map(({ correct }) => Number(correct)),
    ),
    brier: mean(spread.map((row, at) => squaredError(row, truths[at]!))),
    log_loss: mean(truths.map((truth) => 0 - Math.log(Math.max(truth, LOG_LOSS_FLOOR)))),
    without_probability: judged.length - rated.length,
  };
}

function squaredError({ answer }: Observation, truth: number): number {
  if (answer.type === "noul") return (1 - truth) ** 2;
  let squares = 0;
  for (const probability of answer.probabilities!) squares += probability ** 2;
  return Math.max(0, squares / totalOf(answer.probabilities!) ** 2 - 2 * truth + 1);
}

export function scoreMetrics(labelled: Rows): ScoreMetrics {
  const answered = labelled.filter(isAnswered);
  const given = answered.map(({ answer }) => Number(answer.value));
  const expected = answered.map(({ label }) => Number(label!.expected));
  const near = (row: Observation): boolean => Math.abs(Number(row.answer.value) - Number(row.label!.expected)) <= 1;
  const withinOne = rateOf(labelled, (row) => row.correct || (isAnswered(row) && near(row)));
  return {
    within_one: withinOne.value,
    within_one_interval: withinOne.interval,
    mae: mean(given.map((level, at) => Math.abs(level - expected[at]!))),
    spearman: spearman(given, expected),
    kappa: cohenKappa(given, expected, "none"),
    weighted_kappa: cohenKappa(given, expected, "quadratic"),
  };
}

/** A yes that the engine failed on counts as missed. */
export function noulMetrics(labelled: Rows): NoulMetrics {
  const saidYes = ({ answer }: Observation): boolean => answer.value === "true";
  const isYes = ({ label }: Observation): boolean => label!.expected === "true";
  const precision = rateOf(labelled.filter(saidYes), isYes);
  const recall = rateOf(labelled.filter(isYes), saidYes);
  const scored = labelled.filter(({ answer }) => answer.probabilities);
  return {
    precision: precision.value,
    precision_interval: precision.interval,
    recall: recall.value,
    recall_interval: recall.interval,
    auroc: auroc(
      scored.map(({ answer }) => answer.probabilities![1]!),
      scored.map((row) => Number(isYes(row))),
    ),
  };
}

/** The share of pairs of repeats that give one answer, averaged over cases. */
export function repeatAgreement(rows: Rows): Rate {
  const shares = new Map<Observation, number>();
  for (const repeats of groupBy(rows.filter(isAnswered), (row) => row.case).values()) {
    if (repeats.length < 2) continue;
    const counts = [...groupBy(repeats, ({ answer }) => answer.value).values()].map(({ length }) => length);
    const agreeing = totalOf(counts.map((count) => count * (count - 1)));
    shares.set(repeats[0]!, agreeing / (repeats.length * (repeats.length - 1)));
  }
  return rateOf([...shares.keys()], (row) => shares.get(row)!);
}

/** Observations come in the order of their cases, so a case's repeats are side by side. */
export function countCases(rows: Rows): number {
  return rows.reduce((count, row, at) => count + Number(row.case !== rows[at - 1]?.case), 0);
}
