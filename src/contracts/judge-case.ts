import { inputError } from "../core/errors.js";
import { own } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import type { ContractCase } from "../formats/jevcheck/contract.js";
import type { Expectation } from "../formats/jevcheck/expectation.js";
import type { Recorded, ReplayAnswer, Sample } from "../formats/jevcheck/replay.js";
import { isJev, onJevScale } from "./confidence.js";
import { judgeRepeats, worst } from "./repeats.js";
import type { CaseResult, Change } from "./results.js";
import { confidenceOf, needsConfidence } from "./rules.js";
import type { SideContext } from "./side.js";

/** Rounded probabilities move a derived confidence this far from the same statistic as its vendor reports it. */
const ROUNDING = 0.025;

export function judgeCase(context: SideContext, one: ContractCase, after: Recorded, before?: Recorded): CaseResult {
  const changes: Change[] = [];
  const samples = before ? [...before.samples, ...after.samples] : after.samples;
  const baselines = before?.samples.length ?? 0;
  for (const expected of one.expectations) {
    const answers = answersTo(expected, samples);
    for (const [at, answer] of answers.entries()) {
      if (!answer || !needsConfidence(expected, answer, before !== undefined)) continue;
      checkConfidence(context, one, expected, answer, samples[at]!.model);
    }
    const baseline = before && (answers.slice(0, baselines) as ReplayAnswer[]);
    const finding = judgeRepeats(expected, answers.slice(baselines), baseline);
    if (finding.outcome !== "unchanged") changes.push({ question: expected.question.id, ...finding });
  }
  return { id: one.id, outcome: changes.length > 0 ? worst(changes).outcome : "unchanged", changes };
}

/** jevcheck's files do not say whose statistic they hold, so one that meets Jev's is put on that scale too. */
function answersTo({ question }: Expectation, samples: readonly Sample[]): (ReplayAnswer | undefined)[] {
  const answers = samples.map((sample) => own(sample.answers, question.id));
  const isScaled = (answer: ReplayAnswer | undefined, at: number): boolean =>
    isJev(samples[at]!.model) || (answer?.type !== "noul" && answer?.confidence_derived === true);
  if (!answers.some(isScaled)) return answers;
  return answers.map((answer, at) =>
    !answer || answer.type === "noul" || isScaled(answer, at) ? answer : onJevScale(answer, question.outcomes.length),
  );
}

function checkConfidence(
  { contract, warnings }: SideContext,
  one: ContractCase,
  expected: Expectation,
  answer: ReplayAnswer,
  model: string,
): void {
  const confidence = confidenceOf(answer, expected.yesFrom);
  if (confidence === null) {
    throw inputError(
      `${contract.place}, case ${quoted(one.id)}, expect ${quoted(expected.question.id)}`,
      `${quoted(model)} gives no probability, so the rules on confidence cannot be checked.`,
      "Remove the floors and tolerances, here and in the defaults, or use an engine that gives one.",
    );
  }
  if (answer.type === "noul" || Math.abs((answer.vendor_confidence ?? confidence) - confidence) <= ROUNDING) return;
  warnings.add(`${model} has its own measure of confidence. The rules use Jev's, worked out from its probabilities.`);
}
