/**
 * Learn-then-Test (Angelopoulos and others, arXiv 2110.01052) for nested acceptance rules, such as all thresholds on
 * one score. A checkpoint is an exact binomial test: "at most `wrong` errors in the first `right + wrong` answers".
 * The paper shares the risk between tests by Bonferroni or a fixed sequence. Here it is shared by their exact joint
 * distribution, as in a group sequential trial (Lan and DeMets, 1983): a run of answers that are each wrong with
 * chance `maxError` reaches any checkpoint with chance at most `risk`.
 *
 * Why that covers every rule at once, for independent cases from one population:
 *
 * 1. Line up the population's right answers from the strictest rule to the loosest, and likewise its wrong ones. Merge
 *    the two lines so that a share `maxError` is wrong all along. The sample's cases, read in that order, are such a run.
 * 2. Take any rule that breaks the target. Where the merged line has used up the rule's right answers, it has used only
 *    part of its wrong ones. So at that point the run has the rule's count of right cases, and no more wrong ones.
 * 3. If the rule reaches a checkpoint, then so has the run. That has chance at most `risk`, for all rules together.
 *
 * Checkpoints depend on the number of cases, never on their scores or labels. So thresholds may be read off the data,
 * scores may tie, error need not rise as the rule loosens, and any rule that passes may be chosen for any reason.
 */

import { binomialPmf } from "./binomial.js";
import { firstFailing } from "./search.js";

/** A rule passes when it accepts at least `right` right answers and at most `wrong` wrong ones. */
export interface Checkpoint {
  readonly right: number;
  readonly wrong: number;
}

export interface ErrorTarget {
  /** The highest share of accepted answers that may be wrong. */
  readonly maxError: number;
  /** The chance of a false certificate: 1 less the confidence level, or this search's share of that. */
  readonly risk: number;
}

/** More looks than this cost time and gain no measurable coverage. */
const MOST_LOOKS = 400;

/** Chances below this part of the risk are dropped, and `RESERVE` pays for them and for rounding. */
const NEGLIGIBLE = 1e-12;
const RESERVE = 1e-6;

/**
 * The share of the risk that may be spent by this share of the cases: the Beta(3, 3) distribution function. Any rising
 * curve is valid. This one spends most in the middle, since the strictest rules cover little and the loosest seldom pass.
 */
function spendable(share: number): number {
  return share ** 3 * (10 - 15 * share + 6 * share * share);
}

/** A search over engines, options or cascades asks for the same few plans again and again. */
const plans = new Map<string, readonly Checkpoint[]>();
const MOST_PLANS = 256;

/** The checkpoints for this many cases, with both counts rising. None when even a flawless sample would be too small. */
export function planCheckpoints(cases: number, target: ErrorTarget): readonly Checkpoint[] {
  const key = `${cases} ${target.maxError} ${target.risk}`;
  const plan = plans.get(key) ?? spendRisk(cases, target);
  if (plans.size >= MOST_PLANS) plans.clear();
  plans.set(key, plan);
  return plan;
}

function spendRisk(cases: number, { maxError, risk }: ErrorTarget): Checkpoint[] {
  const stride = Math.ceil(cases / MOST_LOOKS);
  const negligible = risk * NEGLIGIBLE;
  const errorsInStride = errorCounts(stride, maxError, negligible);
  const checkpoints: Checkpoint[] = [];
  let seen = cases % stride;
  let spent = 0;
  // The chance of each count of errors so far, on runs that have reached no checkpoint.
  let running = errorCounts(seen, maxError, negligible);
  while (seen < cases) {
    seen += stride;
    const { first, chances } = addCounts(running, errorsInStride, negligible);
    const budget = risk * (1 - RESERVE) * spendable(seen / cases);
    let passed = 0;
    while (passed < chances.length - 1 && spent + chances[passed]! <= budget) spent += chances[passed++]!;
    const wrong = first + passed - 1;
    if (passed > 0) {
      while (checkpoints.length > 0 && checkpoints.at(-1)!.right >= seen - wrong) checkpoints.pop();
      checkpoints.push({ right: seen - wrong, wrong });
    }
    running = { first: first + passed, chances: chances.subarray(passed) };
  }
  return checkpoints;
}

export function reachesCheckpoint(checkpoints: readonly Checkpoint[], accepted: number, errors: number): boolean {
  // Both counts rise along the list, so the first checkpoint that allows these errors asks for the fewest right answers.
  const first = checkpoints[firstFailing(0, checkpoints.length, (at) => checkpoints[at]!.wrong < errors)];
  return first !== undefined && accepted - errors >= first.right;
}

/** The fewest cases that can meet the target, all of them right: 59 for 5% at a risk of 5%. */
export function fewestCases({ maxError, risk }: ErrorTarget): number {
  return Math.ceil(Math.log(risk * (1 - RESERVE)) / Math.log1p(-maxError));
}

/** The chances of `first`, `first + 1` and so on. */
interface Counts {
  readonly first: number;
  readonly chances: Float64Array;
}

function errorCounts(answers: number, rate: number, negligible: number): Counts {
  const chances = Float64Array.from({ length: answers + 1 }, (_, errors) => binomialPmf(errors, answers, rate));
  const first = chances.findIndex((chance) => chance > negligible);
  return { first, chances: chances.subarray(first, chances.findLastIndex((chance) => chance > negligible) + 1) };
}

function addCounts(a: Counts, b: Counts, negligible: number): Counts {
  const held = a.chances;
  const chances = new Float64Array(held.length + b.chances.length - 1);
  for (let added = 0; added < b.chances.length; added++) {
    const chance = b.chances[added]!;
    for (let at = 0; at < held.length; at++) chances[at + added]! += chance * held[at]!;
  }
  let end = chances.length;
  while (end > 1 && chances[end - 1]! <= negligible) end--;
  return { first: a.first + b.first, chances: chances.subarray(0, end) };
}
