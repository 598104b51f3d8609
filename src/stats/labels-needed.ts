import { type ErrorTarget, fewestCases, planCheckpoints, reachesCheckpoint } from "./checkpoints.js";
import type { NestedRules } from "./nested-rules.js";

/** A few right answers at the very top are luck as often as not, and no ground for a forecast. */
const FEWEST_TO_FORECAST = 20;

/** Beyond this many times the cases in hand, or this many cases, a forecast would be fiction. */
export const FURTHEST_GROWTH = 100;
const FURTHEST_CASES = 10_000_000;

/** With this many errors allowed, counts are close to normal, and one plan stands in for all larger ones. */
const NORMAL_ERRORS = 400;

/**
 * For rules of which none passes: about how many more cases would let one pass, if each kept the coverage and error it
 * shows now. Null when the target is out of reach. It is an estimate, and a hopeful one, since it follows the best rule.
 */
export function labelsNeeded(rules: NestedRules, target: ErrorTarget): number | null {
  const { cases, accepted, errors } = rules;
  const fewest = fewestCases(target);
  if (cases === 0) return fewest;
  const promising: number[] = [];
  for (let rule = 0; rule < accepted.length; rule++) {
    const isEnough = accepted[rule]! >= Math.min(FEWEST_TO_FORECAST, cases / 2, fewest);
    if (isEnough && errors[rule]! < accepted[rule]! * target.maxError) promising.push(rule);
  }
  if (promising.length === 0 || fewest > FURTHEST_CASES) return null;

  const suffices = (more: number): boolean => {
    const planned = Math.min(cases + more, Math.ceil(NORMAL_ERRORS / target.maxError));
    const checkpoints = planCheckpoints(planned, target);
    // On a smaller plan, a rule is as many standard errors inside the target if its lead grows by this factor.
    const stretch = Math.sqrt((cases + more) / planned);
    return promising.some((rule) => {
      const count = Math.round((accepted[rule]! * planned) / cases);
      const lead = target.maxError - errors[rule]! / accepted[rule]!;
      return reachesCheckpoint(checkpoints, count, Math.max(0, Math.round(count * (target.maxError - lead * stretch))));
    });
  };
  let tooFew = Math.max(1, fewest - cases);
  if (suffices(tooFew)) return tooFew;
  let enough = Math.min(FURTHEST_CASES, FURTHEST_GROWTH * Math.max(cases, fewest));
  if (!suffices(enough)) return null;
  while (enough - tooFew > Math.max(1, 0.05 * enough)) {
    const middle = Math.max(tooFew + 1, Math.floor(Math.sqrt(tooFew * enough)));
    if (suffices(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}
