import type { Expectation } from "../formats/jevcheck/expectation.js";
import type { ReplayAnswer } from "../formats/jevcheck/replay.js";
import { breaks, confidenceOf, evaluate, evaluateAgainst, type Finding, severity } from "./rules.js";

type Answers = readonly (ReplayAnswer | undefined)[];

/**
 * Judges every repeat of one question. A repeat breaks the contract only if no repeat of the baseline accounts for it,
 * so a case is excused as unstable by the baseline's own variation and never by the candidate's.
 */
export function judgeRepeats(written: Expectation, answers: Answers, baseline?: readonly ReplayAnswer[]): Finding {
  if (!baseline) return withShare(answers.map((answer) => evaluate(written, answer)));
  if (baseline.length === 1 && answers.length === 1) return evaluateAgainst(written, baseline[0]!, answers[0]);

  const against = (expected: Expectation): Finding[][] =>
    answers.map((answer) => baseline.map((earlier) => evaluateAgainst(expected, earlier, answer)));
  const unexplained = withShare(against(withinNoise(written, baseline)).map(best));
  if (breaks(unexplained.outcome)) return unexplained;
  const pairs = against(written).flat();
  const gravest = worst(pairs);
  const steady = !breaks(gravest.outcome) && pairs.every(({ outcome }) => outcome === gravest.outcome);
  return steady ? gravest : { ...gravest, outcome: "unstable" };
}

export function worst<T extends Pick<Finding, "outcome">>(findings: readonly T[]): T {
  return findings.reduce((so, next) => (severity(next) > severity(so) ? next : so));
}

function best(findings: readonly Finding[]): Finding {
  return findings.reduce((so, next) => (severity(next) < severity(so) ? next : so));
}

function withShare(findings: readonly Finding[]): Finding {
  const gravest = worst(findings);
  if (findings.length === 1 || !breaks(gravest.outcome)) return gravest;
  const times = findings.filter(({ outcome }) => outcome === gravest.outcome).length;
  return { ...gravest, detail: `${gravest.detail} in ${times} of ${findings.length} repeats` };
}

/** A floor that the baseline meets only on some repeats is lowered to the baseline's lowest. */
function withinNoise(written: Expectation, baseline: readonly ReplayAnswer[]): Expectation {
  const lowered = (floor: number | null, read: (answer: ReplayAnswer) => number | null): number | null => {
    const values = baseline.flatMap((answer) => read(answer) ?? []);
    return floor !== null && values.some((value) => value >= floor) ? Math.min(floor, ...values) : floor;
  };
  return {
    ...written,
    minConfidence: lowered(written.minConfidence, (answer) => confidenceOf(answer, written.yesFrom)),
    minNoul: lowered(written.minNoul, (answer) => (answer.type === "noul" ? answer.noul : null)),
  };
}
