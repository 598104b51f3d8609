import { count, whole } from "../core/format.js";
import { binomialLowerBound, binomialUpperBound } from "../stats/binomial.js";
import type { ThresholdRules } from "../stats/nested-rules.js";
import { linkedUnits, splitUnits } from "../stats/split.js";
import { type Evidence, independent, type Rows } from "./evidence.js";
import { guardOf, sidesOf } from "./guard.js";
import { rulesOf, type Shortfall } from "./ladder.js";
import { type Fit, fitLines, highestForbidden, lineOf } from "./lines.js";
import type { Targets } from "./lock.js";

const FEWEST_CASES = 3;
const SLACK = 1e-9;

/** OpenKyrozen's protocol: fit on four fifths of the cases, and check the declared gates on the rest. */
export function validateOnHoldout(evidence: Evidence, targets: Targets, risk: number): Fit {
  const { labelled, stages } = evidence;
  const units = linkedUnits(
    labelled.map((row) => row.case.state_hash ?? row.case.key),
    labelled.map((row) => row.case.group),
  );
  const parts = splitUnits(units, { shares: [4, 1], strata: labelled.map(({ label }) => label!.expected) });
  const fitting = labelled.filter((_, row) => parts[row] === 0);
  const held = labelled.filter((_, row) => parts[row] === 1);
  const sample = independent(held);
  const distinct = new Set(units).size;
  if (distinct < FEWEST_CASES) {
    const shortfall = { reason: "A holdout needs three distinct cases.", labelsNeeded: FEWEST_CASES - distinct };
    return { stages, sample, shortfall };
  }
  if (targets.guard) return { stages, sample, ...validateGuard(fitting, held, sample, targets, risk) };

  const fit = fitLines(evidence, targets, (target, pick) => {
    const [rules, forbidden] = [rulesOf(pick(fitting)), highestForbidden(pick(fitting), targets)];
    const check = (maxError: number): { threshold: number; problem?: string } => {
      const threshold = lowestInSample(rules, maxError, forbidden);
      const { accepted, errors } = lineOf(target, threshold, null, pick(held));
      if (accepted === 0) return { threshold, problem: "it accepted no answer." };
      if (highestForbidden(pick(held), targets) >= threshold)
        return { threshold, problem: "it accepted a forbidden confusion." };
      if (errors <= maxError * accepted + SLACK) return { threshold };
      return { threshold, problem: `${whole(errors)} of ${count(accepted, "accepted answer")} were wrong.` };
    };
    const act = check(target.max_error);
    const confirm = targets.confirm_error === undefined ? undefined : check(targets.confirm_error);
    const [first, second] = [act, confirm].map((band) => (band && !band.problem ? band.threshold : null));
    const line = lineOf(target, first!, second!, pick(sample));
    return act.problem ? { line, shortfall: () => failed(act.problem!) } : { line };
  });
  return { ...fit, sample };
}

function lowestInSample({ thresholds, accepted, errors }: ThresholdRules, maxError: number, above: number): number {
  for (let at = thresholds.length - 1; at >= 0; at--) {
    if (thresholds[at]! > above && errors[at]! <= maxError * accepted[at]! + SLACK) return thresholds[at]!;
  }
  return 1;
}

function validateGuard(fitting: Rows, held: Rows, sample: Rows, targets: Targets, risk: number): Partial<Fit> {
  const { max_false_positive_rate, min_recall } = targets.guard!;
  const { negatives } = sidesOf(fitting, targets);
  const allowed = Math.floor(max_false_positive_rate * negatives.length + SLACK);
  const quarantine = Math.min(1, (negatives[negatives.length - 1 - allowed] ?? 1) + 1e-6);
  const all = guardOf(sidesOf(held, targets), quarantine, 1 - quarantine);
  if (all.negatives === 0 || all.positives === 0)
    return { shortfall: failed("it lacks cases of one kind, yes or no.") };
  if (all.false_positives > max_false_positive_rate * all.negatives + SLACK) {
    return {
      shortfall: failed(
        `it quarantined ${whole(all.false_positives)} of ${count(all.negatives, "true no", "true noes")}.`,
      ),
    };
  }
  if (all.caught < min_recall * all.positives - SLACK) {
    return {
      shortfall: failed(`it caught ${whole(all.caught)} of ${count(all.positives, "true yes", "true yeses")}.`),
    };
  }
  const guard = guardOf(sidesOf(sample, targets), quarantine, 1 - quarantine);
  return {
    guard: {
      ...guard,
      false_positive_bound: binomialUpperBound(guard.false_positives, guard.negatives, 1 - risk / 2),
      recall_bound: binomialLowerBound(guard.caught, guard.positives, 1 - risk / 2),
    },
  };
}

function failed(problem: string): Shortfall {
  return { reason: `Failed on the holdout: ${problem}`, labelsNeeded: null };
}
