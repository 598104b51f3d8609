import { type Band, demotedBand, isAccepted } from "../core/band.js";
import { tidy } from "../core/rounding.js";
import type { Line, Policy, Stage } from "./lock-schema.js";

export type Reason =
  /** It meets the threshold of a policy with this status. */
  | "certified"
  | "validated"
  /** The policy holds, and this answer falls short of it. */
  | "below_threshold"
  | "grey_zone"
  | "small_margin"
  | "uncertified_option"
  | "no_probability"
  | "unsure"
  /** No model answered. */
  | "failure"
  | "forced"
  /** No policy holds for this answer. */
  | "no_policy"
  | "advisory"
  | "question_changed"
  | "model_changed"
  | "narrowed"
  | "truncated"
  | "uncalibrated_stage";

export interface Verdict<B extends Band = Band> {
  readonly band: B;
  readonly reason: Reason;
  /** The id of the policy that was consulted. */
  readonly policy: string | null;
  /** The least probability to act on this answer; for a guard, the quarantine line. */
  readonly threshold: number | null;
  /** Who takes an answer that is not accepted. */
  readonly fallback: string;
}

/** What a verdict reads of a result. A live answer and a journal's record of one both fit. */
export interface Judged {
  readonly value?: string | number | boolean;
  readonly probability?: number | null;
  readonly probabilities?: Readonly<Record<string, number | undefined>> | readonly number[] | null;
  readonly engine?: string;
  readonly model?: string | null;
  readonly checkpoint?: string;
  /** The options offered, when the request listed them. */
  readonly eligible?: readonly string[];
  readonly forced?: true;
  readonly truncated?: true;
  readonly escalated?: true;
  readonly unsure?: true;
  readonly ok?: boolean;
  readonly status?: string;
}

/** What was asked. */
export interface Asked {
  readonly questionHash: string;
  /** The `questionSetHash` of all the questions in the request. */
  readonly setHash: string;
}

export const DEFAULT_FALLBACK = "human";

/** Why this policy cannot vouch for this answer, whatever its probability; undefined when it can. */
export function objectionTo(policy: Policy, answer: Judged, asked: Asked): Reason | undefined {
  if (hasFailed(answer)) return "failure";
  if (policy.status === "advisory") return "advisory";
  if (asked.questionHash !== policy.question_hash) return "question_changed";
  if (answer.forced) return "forced";
  const stage = stageOf(policy, answer);
  if (!stage) return "uncalibrated_stage";
  if (stage.question_set_hash !== null && stage.question_set_hash !== asked.setHash) return "question_changed";
  if ((answer.model ?? null) !== stage.model) return "model_changed";
  if (stage.checkpoint !== null && answer.checkpoint !== stage.checkpoint) return "model_changed";
  // With fewer rivals an answer looks surer than it is, and what a model did not read it cannot doubt.
  if (answer.eligible && answer.eligible.length < stage.fewest_options) return "narrowed";
  if (answer.truncated && !stage.truncated) return "truncated";
  if (answer.unsure) return "unsure";
  return typeof answer.probability === "number" ? undefined : "no_probability";
}

/** The one rule from a policy and an answer to a band. Whatever it cannot vouch for is handed over. */
export function verdictOf(policy: Policy | undefined, answer: Judged, asked: Asked): Verdict {
  if (!policy) return refusal(policy, hasFailed(answer) ? "failure" : "no_policy");
  const objection = objectionTo(policy, answer, asked);
  if (objection) return refusal(policy, objection);
  const verdict = policy.guard ? guardVerdict(policy, answer) : lineVerdict(policy, stageOf(policy, answer)!, answer);
  // A policy for one engine was fitted on all cases, and says nothing of the hard ones that a cascade passes to it.
  return answer.escalated && policy.stages.length === 1 && !policy.route ? demoted(verdict) : verdict;
}

/** A verdict held below the bands that need no one to look. */
export function demoted(verdict: Verdict): Verdict {
  if (!isAccepted(verdict)) return verdict;
  return { ...verdict, band: demotedBand(verdict.band), reason: "uncalibrated_stage" };
}

/** The line that judges this value. */
export function lineFor<L extends Pick<Line, "option">>(lines: readonly L[], value: string): L | undefined {
  return lines.find(({ option }) => option === value) ?? lines.find(({ option }) => option === null);
}

/** Whether an answer leads the runner-up by this much. Without a distribution, the least that its lead can be counts. */
export function hasMargin({ probability, probabilities }: Judged, margin: number | undefined): boolean {
  if (!margin) return true;
  if (!probabilities) return tidy(2 * probability! - 1) >= margin;
  let [top, second, sum] = [0, 0, 0];
  for (const value of Object.values(probabilities) as number[]) {
    sum += value;
    if (value > top) [top, second] = [value, top];
    else if (value > second) second = value;
  }
  return tidy(Math.min(probability!, top / sum) - second / sum) >= margin;
}

export function probabilityOfYes({ value, probability }: Judged): number {
  return String(value) === "true" ? probability! : tidy(1 - probability!);
}

function hasFailed({ ok, status }: Judged): boolean {
  return ok !== true && status !== "ok";
}

function stageOf({ stages, engine }: Policy, answer: Judged): Stage | undefined {
  // The model, not its engine's name, is what identifies a lone stage.
  if (stages.length === 1 && stages[0]!.engine === engine) return stages[0];
  return stages.find((stage) => stage.engine === (answer.engine ?? engine));
}

function lineVerdict(policy: Policy, stage: Stage, answer: Judged): Verdict {
  const { threshold = null, confirm_threshold: confirm = null } = lineFor(stage.lines, String(answer.value)) ?? {};
  if (!hasMargin(answer, policy.targets.min_margin)) return refusal(policy, "small_margin", threshold);
  if (threshold !== null && answer.probability! >= threshold) return acceptance(policy, "act", threshold);
  const lacking = stage.lines.every((line) => line.threshold === null) ? "uncalibrated_stage" : "uncertified_option";
  const verdict = refusal(
    policy,
    threshold === null ? lacking : policy.grey_zone ? "grey_zone" : "below_threshold",
    threshold,
  );
  return confirm !== null && answer.probability! >= confirm ? { ...verdict, band: "confirm" } : verdict;
}

function guardVerdict(policy: Policy, answer: Judged): Verdict {
  const { quarantine, warn } = policy.guard!;
  const yes = probabilityOfYes(answer);
  if (yes >= quarantine) return acceptance(policy, "quarantine", quarantine);
  return yes < warn ? acceptance(policy, "allow", quarantine) : refusal(policy, "grey_zone", quarantine);
}

function acceptance({ id, status, fallback }: Policy, band: Band, threshold: number): Verdict {
  return { band, reason: status, policy: id, threshold, fallback };
}

function refusal(policy: Policy | undefined, reason: Reason, threshold: number | null = null): Verdict {
  const band = policy?.targets.guard ? "warn" : "hand_over";
  return { band, reason, policy: policy?.id ?? null, threshold, fallback: policy?.fallback ?? DEFAULT_FALLBACK };
}
