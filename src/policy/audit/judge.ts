import { count } from "../../core/format.js";
import { DAY_MS } from "../../core/units.js";
import { anytimeUpperBound, type Trial } from "../../stats/confidence-sequence.js";
import { budgetShare, ErrorDetector } from "../../stats/e-detector.js";
import type { Wrong } from "./claims.js";
import type { ClaimResult } from "./results.js";

export const RISK = 0.05;
/** The shortest recent stretch whose plain rate is trusted has this many errors at the target. */
const ERRORS_IN_STRETCH = 20;

/** A decision drawn for audit. With a label, `best` and `worst` are the same. */
export interface Draw {
  readonly ms: number;
  readonly chance: number;
  /** The least chance in use at that time, over this one's. It never looks ahead, so an alarm stays. */
  readonly alarmWeight: number;
  /** The same for the least chance then or later, so that a thick early sample cannot outweigh later traffic. */
  readonly boundWeight: number;
  readonly labelled: boolean;
  readonly best: Wrong;
  readonly worst: Wrong;
}

export interface Terms {
  readonly target: number;
  /** Of a false alarm within the horizon. */
  readonly alarmRisk: number;
  readonly horizonDays: number;
  /** A draw from before this time is overdue for its label. */
  readonly overdueMs: number;
}

export type Finding = Omit<ClaimResult, "measure" | "stage" | "option" | "target" | "decisions">;

const timeOf = ({ ms }: Draw): string => new Date(ms).toISOString();
const trialOf = (wrong: Wrong, weight: number): Trial => ({
  wrong: wrong === true,
  weight: wrong === null ? 0 : weight,
});

/**
 * Judges draws in the order that they were decided, never the order of labelling. A missing label is taken at its
 * best for `broken` and at its worst for `holds`. Both statistics are monotone, so each verdict given here would also
 * be given with every label in, whoever chose which to label first.
 */
export function judgeDraws(draws: readonly Draw[], terms: Terms): Finding {
  const { target } = terms;
  const covered = draws.slice(0, coveredLength(draws, terms.overdueMs));
  const labelled = draws.filter((draw) => draw.labelled && draw.best !== null);
  const gaps = covered.filter((draw) => !draw.labelled).length;
  const [low, high] = [rateOf(covered, "best"), rateOf(covered, "worst")];
  const known = labelled.length > 0 && covered.length > gaps && high !== null;
  const trials = covered.map(({ worst, boundWeight }) => trialOf(worst, boundWeight));
  const bound = known ? Math.max(high, anytimeUpperBound(trials, RISK)) : null;
  const { alarm, doubted } = watch(draws, terms);
  const found = (verdict: Finding["verdict"], reason: string): Finding => ({
    verdict,
    reason,
    drawn: draws.length,
    labelled: labelled.length,
    errors: labelled.filter(({ best }) => best).length,
    through: known ? timeOf(covered.at(-1)!) : null,
    gaps,
    estimate: known ? [low ?? 0, high] : null,
    upper_bound: bound,
    alarm,
  });

  if (alarm)
    return found("broken", `The alarm was raised by ${count(alarm.errors, "error")} in ${count(alarm.drawn, "draw")}.`);
  if (draws.length === 0) return found("too early", "No decision has been drawn for audit.");
  if (bound === null) return found("too early", "The oldest draws have no labels yet.");
  const blocked = gaps > 0 ? ` It counts ${count(gaps, "skipped or overdue draw")} as wrong until labelled.` : "";
  if (bound > target)
    return found("too early", `The labels cannot yet show that the rate is within its target.${blocked}`);
  if (doubted || hasBadEnd(covered, target)) {
    return found("too early", `The latest draws run over the target, but prove no break yet.${blocked}`);
  }
  return found("holds", "The rate is within its target.");
}

/** The draws that `holds` speaks of: all that are overdue, then on to where labelling has got. */
function coveredLength(draws: readonly Draw[], overdueMs: number): number {
  let [length, lead, bestLead] = [0, 0, 0];
  for (const [at, { ms, labelled }] of draws.entries()) {
    if (ms >= overdueMs) lead += labelled ? 1 : -1;
    if (ms < overdueMs || (labelled && lead >= bestLead)) [length, bestLead] = [at + 1, lead];
  }
  return length;
}

function rateOf(draws: readonly Draw[], side: "best" | "worst"): number | null {
  let [wrong, all] = [0, 0];
  for (const draw of draws) {
    if (draw[side] !== null) all += 1 / draw.chance;
    if (draw[side]) wrong += 1 / draw.chance;
  }
  return all > 0 ? wrong / all : null;
}

/** Whether any long stretch that ends with the last draw is over the target. */
function hasBadEnd(draws: readonly Draw[], target: number): boolean {
  let [excess, length] = [0, 0];
  for (const { worst, chance } of draws.toReversed()) {
    if (worst === null) continue;
    excess += (Number(worst) - target) / chance;
    if (++length * target >= ERRORS_IN_STRETCH && excess > 1e-6) return true;
  }
  return false;
}

/** Each day has an equal part of the risk, so the horizon holds at any volume. */
function watch(draws: readonly Draw[], terms: Terms): { alarm: Finding["alarm"]; doubted: boolean } {
  const detector = new ErrorDetector(terms.target);
  let [today, position, doubted] = [0, 0, false];
  for (const [at, draw] of draws.entries()) {
    const day = Math.floor(draw.ms / DAY_MS);
    if (day !== today) [today, position] = [day, 0];
    detector.add(trialOf(draw.best, draw.alarmWeight), budgetShare(position++) / terms.horizonDays);
    // Draws that still wait for a label must not wash out the doubt.
    if (draw.labelled) doubted = detector.worstStretch.ratio >= 1 / RISK;
    if (detector.evidence < 1 / terms.alarmRisk) continue;
    const stretch = draws.slice(detector.worstStretch.start, at + 1).filter(({ best }) => best !== null);
    const errors = stretch.filter(({ best }) => best).length;
    return { alarm: { from: timeOf(stretch[0]!), at: timeOf(draw), drawn: stretch.length, errors }, doubted };
  }
  return { alarm: null, doubted };
}
