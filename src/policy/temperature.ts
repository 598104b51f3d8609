import { halfUnit } from "../core/rounding.js";
import { isJudgeable } from "../run/metrics.js";
import { offeredOutcomes } from "../run/observation.js";
import { softmax } from "../stats/conditional-logit.js";
import { linkedUnits, splitUnits } from "../stats/split.js";
import { fitTemperature } from "../stats/temperature.js";
import type { Evidence } from "./evidence.js";
import type { Temperature } from "./lock-schema.js";
import { flooredLogits } from "./tempered.js";

const FOLDS = 5;

/**
 * The temperature that fits an engine's distributions best, kept if it lowers the log loss of held-out cases. No
 * threshold depends on it, so fitting it takes neither cases nor risk from the guarantee. Null without distributions.
 */
export function temperatureOf({ engine, sample }: Evidence): Temperature | null {
  const rows = sample.filter(
    (row) => isJudgeable(row) && row.answer.probabilities && offeredOutcomes(row).includes(row.label!.expected),
  );
  if (rows.length < FOLDS) return null;
  // A zero from an engine that rounds means less than half a unit of its last place, not impossible.
  const decimals = engine.probability_decimals ?? undefined;
  const floor = rows.reduce((least, { answer }) => Math.min(least, halfUnit(answer.probabilities!, decimals)), 1);
  const logits = rows.map(({ answer }) => flooredLogits(answer.probabilities!, floor));
  const truths = rows.map((row) => offeredOutcomes(row).indexOf(row.label!.expected));
  const value = fitTemperature(logits, truths);
  if (value === null) return null;

  const units = linkedUnits(rows.map((row) => row.case.state_hash ?? undefined));
  const folds = splitUnits(units, { shares: Array(FOLDS).fill(1), strata: truths });
  const withoutFold = Array.from({ length: FOLDS }, (_, fold) => {
    const others = (_row: unknown, at: number): boolean => folds[at] !== fold;
    return fitTemperature(logits.filter(others), truths.filter(others)) ?? 1;
  });
  const logLoss = (temperatureAt: (row: number) => number): number => {
    const likelihoods = logits.map((row, at) => softmax(row.slice(), temperatureAt(at))[truths[at]!]!);
    return -likelihoods.reduce((sum, one) => sum + Math.log(Math.max(one, Number.MIN_VALUE)), 0) / rows.length;
  };
  const [before, after] = [logLoss(() => 1), logLoss((at) => withoutFold[folds[at]!]!)];
  return { value, floor, log_loss_before: before, log_loss_after: after, kept: after < before };
}
