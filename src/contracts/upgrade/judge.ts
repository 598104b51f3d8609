import { repeatAgreement } from "../../run/metrics.js";
import { isOutage } from "../../run/observation.js";
import { rateInterval } from "../../stats/interval.js";
import { type NonInferiority, testNonInferiority } from "../../stats/noninferiority.js";
import { mean } from "../../stats/quantile.js";
import { differs, disagreement, leastDifference, observedDifference, reached, shareRight } from "./difference.js";
import { type Pair, unitsOf } from "./pairs.js";
import type { QuestionVerdict, UpgradeReason, UpgradeVerdict } from "./results.js";

const LEVEL = 0.95;
/** The most often that an engine may fail against itself, over all the questions together. */
const FALSE_ALARMS = 0.05;

export interface Terms {
  readonly margin: number;
  /** How sure a fail must be. */
  readonly level: number;
  /** An engine missed too much for any verdict. */
  readonly incomplete: boolean;
}

type Decided = Pick<QuestionVerdict, "verdict" | "reason" | "further_cases" | "further_verdict">;

export function judgeQuestion(question: string, pairs: readonly Pair[], terms: Terms): QuestionVerdict {
  const known = pairs.filter((pair) => reached(pair).length > 0);
  const differing = new Set(known.filter(differs));
  const toLabel = [...differing].filter(({ label }) => !label).length;
  const sample = sampleOf(known, differing, toLabel);
  const observed = test(sample, observedDifference, terms.margin);
  const accuracy = (rows: (pair: Pair) => Pair["to"]): number | null =>
    known.every(({ label }) => label) ? mean(known.map((pair) => shareRight(rows(pair), pair.label!))) : null;
  return {
    question,
    ...decide(pairs, sample, observed, toLabel, terms),
    cases: pairs.length,
    labelled: pairs.filter(({ label }) => label).length,
    accuracy: { from: accuracy(reached), to: accuracy((pair) => pair.to) },
    difference: observed?.difference ?? null,
    interval: observed?.interval ?? null,
    gained: sample.filter((pair) => observedDifference(pair) > 0).length,
    lost: sample.filter((pair) => observedDifference(pair) < 0).length,
    baseline_outages: pairs.filter(({ from }) => from.some(isOutage)).length,
    differing: differing.size,
    to_label: toLabel,
    ...noiseOf(pairs),
  };
}

/**
 * The cases that stand for the whole. Those answered alike need no label. Where only a share of the others has one,
 * the same share of the alike is taken, since the labelled ones alone would overstate any gap.
 */
function sampleOf(known: readonly Pair[], differing: ReadonlySet<Pair>, toLabel: number): readonly Pair[] {
  if (toLabel === 0) return known;
  const settled = [...differing].filter(({ label }) => label);
  const alike = known.filter((pair) => !differing.has(pair));
  const share = settled.length / differing.size;
  return [...settled, ...alike.filter((_, at) => Math.floor((at + 1) * share) > Math.floor(at * share))];
}

function decide(
  pairs: readonly Pair[],
  sample: readonly Pair[],
  observed: NonInferiority | null,
  toLabel: number,
  { margin, level, incomplete }: Terms,
): Decided {
  const because = (verdict: UpgradeVerdict, reason: UpgradeReason, further?: NonInferiority["further"]): Decided => ({
    verdict,
    reason,
    further_cases: further?.cases ?? null,
    further_verdict: further?.verdict ?? null,
  });
  if (incomplete) return because("inconclusive", "incomplete");
  if (toLabel > 0 && test(pairs, leastDifference, margin)?.verdict === "pass") return because("pass", "any_labels");
  if (observed === null) return because("inconclusive", toLabel > 0 ? "needs_labels" : "no_cases");

  if (observed.verdict === "fail") {
    const strict = level > LEVEL ? test(sample, observedDifference, margin, level)! : observed;
    if (strict.verdict === "fail") return because("fail", "worse");
    return because("inconclusive", "several_questions", strict.further);
  }
  if (observed.verdict === "inconclusive") {
    return toLabel > 0
      ? because("inconclusive", "needs_labels")
      : because("inconclusive", "needs_cases", observed.further);
  }
  const outages = pairs.filter(({ from }) => from.some(isOutage));
  const guarded = outages.length > 0 ? test([...new Set([...sample, ...outages])], leastDifference, margin) : observed;
  return guarded?.verdict === "pass" ? because("pass", "within_margin") : because("inconclusive", "baseline_outage");
}

/** Every test must pass, so passes need no correction. But each test is one more chance of a false fail. */
export function failLevel(tests: number): number {
  return Math.max(LEVEL, 1 - (2 * FALSE_ALARMS) / tests);
}

export function test(
  pairs: readonly Pair[],
  differenceOf: (pair: Pair) => number,
  margin: number,
  level = LEVEL,
): NonInferiority | null {
  const differences = pairs.map(differenceOf);
  const leads = (sign: number): number[] => differences.map((difference) => Math.max(0, sign * difference));
  return testNonInferiority(leads(1), leads(-1), { margin, level, clusters: unitsOf(pairs) });
}

function noiseOf(
  pairs: readonly Pair[],
): Pick<QuestionVerdict, "disagreement" | "disagreement_interval" | "noise" | "noise_interval"> {
  const answered = pairs.filter((pair) => disagreement(pair) !== null);
  const chances = answered.map((pair) => disagreement(pair)!);
  const { value, interval } = repeatAgreement(pairs.filter(({ from }) => from.length > 1).flatMap(({ from }) => from));
  return {
    disagreement: mean(chances),
    disagreement_interval: rateInterval(chances, unitsOf(answered)),
    noise: value === null ? null : 1 - value,
    noise_interval: interval && [1 - interval[1], 1 - interval[0]],
  };
}

export function overall(parts: readonly { readonly verdict: UpgradeVerdict }[]): UpgradeVerdict {
  if (parts.some(({ verdict }) => verdict === "fail")) return "fail";
  return parts.every(({ verdict }) => verdict === "pass") ? "pass" : "inconclusive";
}
