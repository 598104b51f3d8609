import { type ErrorTarget, planCheckpoints, reachesCheckpoint } from "./checkpoints.js";
import { seededRandom } from "./random.js";

/**
 * Rules from the strictest to the loosest, each accepting all that the one before accepts, and how they did on
 * independent cases. Whether a case is wrong must not depend on the rule, and the family must not be chosen from these
 * cases' labels. Several families may be searched if their risks add up to the whole.
 */
export interface NestedRules {
  /** All the cases drawn, accepted or not. For a target on one option, the cases answered with that option. */
  readonly cases: number;
  readonly accepted: ArrayLike<number>;
  /** Among the accepted. */
  readonly errors: ArrayLike<number>;
}

export interface ThresholdRules extends NestedRules {
  /** The distinct scores, highest first. Each rule accepts scores at or above its own. */
  readonly thresholds: ArrayLike<number>;
}

/** One rule for each distinct score. A score of `-Infinity` marks a case that no rule accepts. */
export function thresholdRules(scores: ArrayLike<number>, correct: ArrayLike<number | boolean>): ThresholdRules {
  const cases = scores.length;
  const sorted = new Float64Array(scores).sort().reverse();
  const wrong: number[] = [];
  for (let row = 0; row < cases; row++) if (!correct[row]) wrong.push(scores[row]!);
  const sortedWrong = new Float64Array(wrong).sort().reverse();

  const thresholds = new Float64Array(cases);
  const accepted = new Int32Array(cases);
  const errors = new Int32Array(cases);
  let rules = 0;
  for (let at = 0, wrongSoFar = 0; at < cases && sorted[at] !== -Infinity; at++) {
    if (at + 1 < cases && sorted[at + 1] === sorted[at]) continue;
    while (wrongSoFar < sortedWrong.length && sortedWrong[wrongSoFar]! >= sorted[at]!) wrongSoFar++;
    thresholds[rules] = sorted[at]!;
    accepted[rules] = at + 1;
    errors[rules++] = wrongSoFar;
  }
  return {
    cases,
    thresholds: thresholds.subarray(0, rules),
    accepted: accepted.subarray(0, rules),
    errors: errors.subarray(0, rules),
  };
}

/**
 * The positions of the rules that meet the target, strictest first. With chance at least `1 - risk` all of them do
 * so in the population, so the caller may pick any: the last covers most. A rule stricter than one that passes need
 * not pass itself.
 */
export function certifyRules(rules: NestedRules, target: ErrorTarget): number[] {
  const checkpoints = planCheckpoints(rules.cases, target);
  const passing: number[] = [];
  for (let rule = 0; rule < rules.accepted.length; rule++) {
    if (reachesCheckpoint(checkpoints, rules.accepted[rule]!, rules.errors[rule]!)) passing.push(rule);
  }
  return passing;
}

/**
 * One row of each group, picked at random without a look at scores or labels. These rows are independent however the
 * rows of a group are related. What is certified on them holds for a random row of a random group: each group weighs
 * the same, whatever its size. A row whose group is null or undefined is a group of its own.
 */
export function oneRowPerGroup(groups: ArrayLike<string | number | null | undefined>, seed = 0): number[] {
  const random = seededRandom(seed);
  const slots = new Map<string | number, number>();
  const rows: number[] = [];
  const sizes: number[] = [];
  for (let row = 0; row < groups.length; row++) {
    const group = groups[row] ?? null;
    const slot = group === null ? undefined : slots.get(group);
    if (slot === undefined) {
      if (group !== null) slots.set(group, rows.length);
      rows.push(row);
      sizes.push(1);
    } else if (random() * ++sizes[slot]! < 1) rows[slot] = row;
  }
  return rows;
}
