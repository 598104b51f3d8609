import { isAccepted } from "../../core/band.js";
import { SurelineError } from "../../core/errors.js";
import { quoted } from "../../core/nearest.js";
import { applyLock } from "../../policy/apply.js";
import { calibrateRun } from "../../policy/calibrate.js";
import { evidenceOf } from "../../policy/evidence.js";
import type { Lock, Policy } from "../../policy/lock.js";
import { verdictOf } from "../../policy/verdict.js";
import type { Observation } from "../../run/observation.js";
import { isQuery } from "../../run/ranking.js";
import { binomialUpperBound } from "../../stats/binomial.js";
import { merit, reached } from "./difference.js";
import { test } from "./judge.js";
import type { Contestant, Pair } from "./pairs.js";
import type { LockVerdict } from "./results.js";

export interface LockTrial {
  readonly path: string;
  readonly lock: Lock;
  readonly from: Contestant;
  readonly to: Contestant;
  readonly margin: number;
  /** How sure a "worse" must be. */
  readonly level: number;
}

interface Action {
  readonly acts: boolean;
  /** Equal when the application would do the same. */
  readonly key: string;
}

/** The policy under which the baseline acts on a question; undefined when it does not. */
export function deployedPolicy({ path, lock, from }: LockTrial, question: string): Policy | undefined {
  const { policy, verdicts } = applyLock(lock, from.run, from.engine, question);
  if (!policy || policy.status === "advisory") return undefined;
  const changed = verdicts.find(({ reason }) => reason === "question_changed" || reason === "model_changed");
  if (!changed) return policy;
  const what = changed.reason === "model_changed" ? "another model" : "other wording";
  throw new SurelineError("identity", {
    place: path,
    problem: `its policy for ${quoted(from.engine)} on ${quoted(question)} was fitted for ${what} than this run has.`,
    remedy: "Give the deployed engine as --from, benched with the deployed questions.",
  });
}

/** Certifies the candidate afresh, to the targets that are deployed. */
export function recalibrate({ lock, to }: LockTrial, deployed: readonly Policy[]): ReturnType<typeof calibrateRun> {
  const policies = Object.fromEntries(
    deployed.map(({ question, targets }) => {
      // A lock fills in `max_error` even for a ranking, whose settings may not name it.
      const { max_error, ...others } = targets;
      return [question, to.run.rankingOf(question) ? others : targets];
    }),
  );
  const questions = deployed.map(({ question }) => question);
  return calibrateRun(to.run, { engines: [to.engine], questions, policies, cascades: false }, lock);
}

/** What the application would do differently. Each case counts once, by the first answer of each engine. */
export function judgeActions(trial: LockTrial, all: readonly Pair[], deployed: Policy, fresh: Policy): LockVerdict {
  const pairs = all.filter((pair) => reached(pair).length > 0);
  const before = pairs.map((pair) => actionOf(deployed, reached(pair)[0]!));
  const after = pairs.map((pair) => actionOf(deployed, pair.to[0]!));
  const certified = fresh.status !== "advisory";
  const retuned = certified ? pairs.map((pair) => actionOf(fresh, pair.to[0]!)) : undefined;
  const changes = pairs.map((_, at) => [before[at]!, after[at]!] as const).filter(([a, b]) => a.key !== b.key);
  const acted = (actions: readonly Action[]): number => actions.filter(({ acts }) => acts).length;
  const coverage = (actions: readonly Action[]): number | null =>
    pairs.length > 0 ? acted(actions) / pairs.length : null;
  const keepsUp = (actions: readonly Action[]): boolean =>
    acted(before) - acted(actions) <= trial.margin * pairs.length;

  function verdict(): LockVerdict["verdict"] {
    if (!retuned || !keepsUp(retuned)) return errsMore(trial, pairs, before) ? "worse" : "inconclusive";
    const same = retuned.every(({ key }, at) => key === after[at]!.key);
    return keepsUp(after) && (same || stillHolds(trial.to, deployed, fresh)) ? "drop-in" : "retune";
  }
  return {
    verdict: verdict(),
    changed_actions: changes.length,
    now_acts: changes.filter(([a, b]) => !a.acts && b.acts).length,
    now_defers: changes.filter(([a, b]) => a.acts && !b.acts).length,
    acts_differently: changes.filter(([a, b]) => a.acts && b.acts).length,
    threshold: deployed.threshold,
    coverage: { from: coverage(before), to: coverage(after) },
    new_policy: {
      status: fresh.status,
      reason: fresh.reason,
      threshold: fresh.threshold,
      coverage: retuned ? coverage(retuned) : null,
      error_bound: fresh.error_bound,
      confidence_level: fresh.confidence_level,
    },
  };
}

/** A policy's lines applied to any model's answer. A gate would refuse a model that they were not fitted for. */
function actionOf(policy: Policy, row: Observation): Action {
  const { answer } = row;
  if (isQuery(row)) {
    // A ranking has no lines: the model's order is used whenever every candidate has a score.
    const acts = row.candidates.every((candidate) => typeof candidate.answer.probability === "number");
    return { acts, key: acts ? `order ${answer.value}` : "original" };
  }
  const stage = policy.stages.find(({ engine }) => engine === answer.engine) ?? policy.stages[0]!;
  const asStage = { ...answer, engine: stage.engine, model: stage.model, checkpoint: stage.checkpoint ?? undefined };
  const verdict = verdictOf(policy, asStage, {
    questionHash: policy.question_hash,
    setHash: stage.question_set_hash ?? "",
  });
  const usesValue = verdict.band === "act" || verdict.band === "confirm";
  return { acts: isAccepted(verdict), key: usesValue ? `${verdict.band} ${answer.value}` : verdict.band };
}

/** Whether a lone deployed threshold is no looser than the certified one, and meets its target on the candidate too. */
function stillHolds({ run, engine }: Contestant, deployed: Policy, fresh: Policy): boolean {
  const isLone = ({ stages, guard }: Policy): boolean => !guard && stages.flatMap(({ lines }) => lines).length === 1;
  if (!isLone(deployed) || !isLone(fresh) || (fresh.threshold ?? 1) > (deployed.threshold ?? 0)) return false;
  const { sample } = evidenceOf(run, run.engine(engine), deployed.question);
  const accepted = sample.filter((row) => actionOf(deployed, row).acts);
  const errors = accepted.filter(({ correct }) => !correct).length;
  const { max_error, confidence_level } = deployed.targets;
  return accepted.length > 0 && binomialUpperBound(errors, accepted.length, confidence_level) <= max_error;
}

/**
 * Whether the candidate surely takes more wrong actions when it acts as often as the baseline, on its surest cases.
 * A stricter certified threshold is no such evidence: chance alone moves it a long way.
 */
function errsMore({ level }: LockTrial, pairs: readonly Pair[], before: readonly Action[]): boolean {
  const labelled = pairs.filter(({ to }) => to[0]!.label);
  const baseline = new Set(pairs.filter(({ to }, at) => to[0]!.label && before[at]!.acts));
  const sureness = ({ to }: Pair): number => to[0]!.answer.probability ?? -1;
  const ranked = labelled.filter((pair) => sureness(pair) >= 0).sort((a, b) => sureness(b) - sureness(a));
  const candidate = new Set(ranked.slice(0, baseline.size));
  // An engine with no probabilities can never act. Otherwise both act equally often, and wrong actions decide.
  if (ranked.length === 0) return baseline.size > 0;
  const wrong = (acting: Set<Pair>, pair: Pair, row: Observation): number =>
    acting.has(pair) ? 1 - merit(row, pair.label!) : 0;
  const saved = (pair: Pair): number => wrong(baseline, pair, reached(pair)[0]!) - wrong(candidate, pair, pair.to[0]!);
  return test(labelled, saved, 0, level)?.verdict === "fail";
}
