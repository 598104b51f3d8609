import { percent } from "../core/format.js";
import { tidy } from "../core/rounding.js";
import { binomialCdf } from "../stats/binomial.js";
import { FURTHEST_GROWTH } from "../stats/labels-needed.js";
import { certifyTailCutoff } from "../stats/tail.js";
import { type Evidence, isAcceptable, type Rows } from "./evidence.js";
import { needsMore, type Shortfall, unreachable } from "./ladder.js";
import type { Fit } from "./lines.js";
import type { Guard, Targets } from "./lock.js";
import { probabilityOfYes } from "./verdict.js";

/** Probabilities of yes, in rising order, by what the truth was. */
export interface Sides {
  readonly negatives: Float64Array;
  readonly positives: Float64Array;
}

export function sidesOf(rows: Rows, targets: Targets): Sides {
  // A case where either answer is acceptable is neither a false positive nor a miss.
  const clear = rows.filter((row) => isAcceptable(row, targets) && row.label!.acceptable.length === 1);
  const side = (truth: string): Float64Array =>
    Float64Array.from(
      clear.filter(({ label }) => label!.expected === truth),
      ({ answer }) => probabilityOfYes(answer),
    ).sort();
  return { negatives: side("false"), positives: side("true") };
}

/**
 * Certifies both rates, each with half the risk. Every line between the lowest that keeps false positives down and the
 * highest that keeps recall up meets both: the guard quarantines from the top of that range, and warns within it.
 */
export function certifyGuard({ sample, stages }: Evidence, targets: Targets, risk: number): Fit {
  const { max_false_positive_rate, min_recall } = targets.guard!;
  const sides = sidesOf(sample, targets);
  const harmless = certifyTailCutoff(sides.negatives, { maxError: max_false_positive_rate, risk: risk / 2 });
  const negated = sides.positives.map((yes) => -yes);
  const harmful = certifyTailCutoff(negated, { maxError: 1 - min_recall, risk: risk / 2 });
  if (harmless === null || harmful === null || -harmful <= harmless) {
    return { stages, sample, shortfall: shortfallOf(sides, targets, risk / 2, sample.length) };
  }
  const lowest = Math.min(...Object.values(sides).map((side: Float64Array) => side.find((yes) => yes > harmless) ?? 1));
  const guard = guardOf(sides, -harmful, lowest);
  return {
    stages,
    sample,
    guard: { ...guard, false_positive_bound: max_false_positive_rate, recall_bound: min_recall },
  };
}

/** The lines, with how they do on these answers. Whatever the engine calls a yes is at least warned of. */
export function guardOf(
  { negatives, positives }: Sides,
  quarantine: number,
  warn: number,
): Omit<Guard, "false_positive_bound" | "recall_bound"> {
  const flagged = (side: Float64Array): number => side.filter((yes) => yes >= quarantine).length;
  return {
    quarantine,
    warn: Math.min(warn, quarantine, 0.5),
    negatives: negatives.length,
    false_positives: flagged(negatives),
    positives: positives.length,
    caught: flagged(positives),
  };
}

function shortfallOf({ negatives, positives }: Sides, targets: Targets, risk: number, cases: number): Shortfall {
  if (negatives.length === 0 || positives.length === 0) {
    return { reason: "A guard needs labelled cases of both kinds, yes and no.", labelsNeeded: null };
  }
  const { max_false_positive_rate: mostFalse, min_recall } = targets.guard!;
  const mostMissed = tidy(1 - min_recall);
  const lead = (bad: number, all: number, most: number): number =>
    (most * all - bad) / Math.sqrt(all * most * (1 - most));
  // The line that is furthest inside both targets, in standard errors.
  let best = { lead: -Infinity, flagged: 0, missed: 0 };
  let recallInReach = 0;
  for (let missed = 0, passed = 0; missed < positives.length; missed++) {
    if (positives[missed] === positives[missed - 1]) continue;
    while (passed < negatives.length && negatives[passed]! < positives[missed]!) passed++;
    const flagged = negatives.length - passed;
    if (flagged <= mostFalse * negatives.length) recallInReach ||= 1 - missed / positives.length;
    const least = Math.min(lead(flagged, negatives.length, mostFalse), lead(missed, positives.length, mostMissed));
    if (least > best.lead) best = { lead: least, flagged, missed };
  }
  for (let growth = 1.05; best.lead > 0 && growth <= FURTHEST_GROWTH; growth *= 1.05) {
    const passes = (bad: number, all: number, most: number): boolean =>
      binomialCdf(Math.round(bad * growth), Math.round(all * growth), most) <= risk;
    if (passes(best.flagged, negatives.length, mostFalse) && passes(best.missed, positives.length, mostMissed)) {
      return needsMore(cases * (growth - 1));
    }
  }
  return unreachable(`with at most ${percent(mostFalse)} false positives, its recall was ${percent(recallInReach)}.`);
}
