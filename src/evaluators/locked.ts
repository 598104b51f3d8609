import type { Answer } from "../core/answer.js";
import { isAccepted } from "../core/band.js";
import type { Engine } from "../core/engine.js";
import { quoted } from "../core/nearest.js";
import { type PreparedQuestion, questionSetHash } from "../core/prepare.js";
import { judgeWith } from "../policy/apply.js";
import type { Lock, Policy } from "../policy/lock.js";
import { checkLock } from "../policy/lock.js";
import { type Verdict, verdictOf } from "../policy/verdict.js";
import { type Doubt, type HandOffReason, idOf } from "./evaluator.js";
import { answering, belowText } from "./thresholds.js";

const RECALIBRATE = "Measure this evaluator and calibrate the run.";
const EXPLANATIONS: Partial<Record<HandOffReason, string>> = {
  no_policy: `the lock has no policy for this evaluator or its engine. ${RECALIBRATE}`,
  advisory: "its policy is advisory, so it is never applied. The lock says why.",
  question_changed: `its policy was fitted for other wording. ${RECALIBRATE}`,
  model_changed: `its policy was fitted for another model. ${RECALIBRATE}`,
  version_changed: `its policy was fitted for another version of this evaluator. ${RECALIBRATE}`,
  no_probability: "it has no probability to hold to a threshold.",
  uncertified_option: "its policy has no threshold for the value given.",
  uncalibrated_stage: "its policy has no threshold for the stage that answered.",
  small_margin: "the value given leads the next by too little.",
  grey_zone: "its probability lies in the grey zone.",
  unsure: "a cascade passed it on, and every later stage failed.",
};

export function doubtOf(field: string, reason: HandOffReason): Doubt {
  return { reason, field, message: `${quoted(field)} is not accepted: ${EXPLANATIONS[reason] ?? `${reason}.`}` };
}

/** Why a policy's verdict does not let an answer stand; undefined when it does. */
function refusalOf(field: string, { probability }: Answer, verdict: Verdict): Doubt | undefined {
  if (isAccepted(verdict)) return undefined;
  const reason = verdict.reason as HandOffReason;
  // A guard's threshold is a probability of yes, and not of the value given.
  const fallsShort = reason === "below_threshold" || (reason === "grey_zone" && verdict.band !== "warn");
  if (!fallsShort) return doubtOf(field, reason);
  return { reason, field, message: belowText(field, probability!, verdict.threshold!) };
}

/** A guard draws its own line between yes and no, so its band sets the value. */
function valuedBy({ band }: Verdict, answer: Answer): Answer {
  return band === "quarantine" || band === "allow" ? answering(answer, band === "quarantine") : answer;
}

export interface LockedField {
  readonly field: string;
  /** Stands for the policies that judge it. */
  readonly identity: unknown;
  /** `raw` is the engine's answer, and `given` the same after the boolean threshold. */
  judge(raw: Answer, given: Answer): { readonly answer: Answer; readonly doubt?: Doubt };
}

export interface Unlocked {
  readonly name: string;
  /** The evaluator's version without the lock: the one that was measured. */
  readonly version: string;
  readonly engine: Engine;
  readonly questions: readonly PreparedQuestion[];
}

/** Holds each field to the policy fitted for this evaluator or, if it never had one, to that of its engine. */
export function lockedFields(lock: Lock, fields: readonly string[], unlocked: Unlocked): LockedField[] {
  checkLock(lock, "lock");
  const { name, version, engine, questions } = unlocked;
  const setHash = questionSetHash(questions);
  const judgeEngine = judgeWith(lock, { name: engine.name, details: engine.info?.details });

  return fields.map((field): LockedField => {
    const asked = { questionHash: questions.find(({ id }) => id === field)!.hash, setHash };
    const policies = lock.policies.filter(({ question }) => question === field);
    const fitted = policies.find((policy) => policy.engine === idOf(name, version));
    if (fitted) return { field, identity: fitted.id, judge: (_, given) => underOwnPolicy(fitted, given) };

    const earlier = policies.filter((policy) => policy.engine.startsWith(idOf(name, "")));
    if (earlier.length > 0) {
      const reworded = earlier.every((policy) => policy.question_hash !== asked.questionHash);
      const judge = (_: Answer, answer: Answer) => {
        const remodelled = earlier.every(({ stages }) => stages.every(({ model }) => model !== answer.model));
        const reason = reworded ? "question_changed" : remodelled ? "model_changed" : "version_changed";
        return { answer, doubt: doubtOf(field, reason) };
      };
      return { field, identity: null, judge };
    }
    return {
      field,
      identity: policies.map(({ id }) => id),
      judge: (raw, given) => underGate(field, raw, given, judgeEngine(field, raw, asked)),
    };
  });
}

/** The version has vouched for the wording. A run of several evaluators records only the first one's. */
function underOwnPolicy(policy: Policy, given: Answer): ReturnType<LockedField["judge"]> {
  const asked = { questionHash: policy.question_hash, setHash: policy.stages[0]?.question_set_hash ?? "" };
  const verdict = verdictOf(policy, { ...given, engine: policy.engine, escalated: undefined }, asked);
  return { answer: valuedBy(verdict, given), doubt: refusalOf(policy.question, given, verdict) };
}

/** An engine's policy vouches for the engine's own value, and not for one that a boolean threshold turned round. */
export function underGate(
  field: string,
  raw: Answer,
  given: Answer,
  verdict: Verdict,
): ReturnType<LockedField["judge"]> {
  const turned = verdict.band === "act" && raw.value !== given.value;
  const doubt = turned ? doubtOf(field, "uncertified_option") : refusalOf(field, raw, verdict);
  return { answer: valuedBy(verdict, given), doubt };
}
