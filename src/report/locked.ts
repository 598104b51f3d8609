import { isAccepted } from "../core/band.js";
import { quoted } from "../core/nearest.js";
import { setHashes } from "../policy/apply.js";
import type { Candidate, Lock, Policy } from "../policy/lock.js";
import { type Verdict, verdictOf } from "../policy/verdict.js";
import { isAnswered, isLabelled } from "../run/metrics.js";
import type { Observation } from "../run/observation.js";
import type { Run } from "../run/run.js";
import { listed } from "./words.js";

/** What a lock says about one question of a run. It holds nothing fitted on other cases, wording or models. */
export interface Locked {
  readonly policies: readonly Policy[];
  readonly chosen: Policy | undefined;
  readonly frontier: readonly Candidate[];
  readonly warnings: readonly string[];
}

export function lockedFor(lock: Lock | undefined, run: Run, question: string): Locked {
  const offered = lock?.policies.filter((policy) => policy.question === question) ?? [];
  const misfits = offered.map((policy) => misfit(policy, run));
  const policies = offered.filter((_, at) => misfits[at] === undefined);
  const warnings = [...new Set(misfits)].flatMap((cause) => {
    const engines = offered.filter((_, at) => misfits[at] === cause).map(({ engine }) => engine);
    return cause ? [`The lock's thresholds for ${listed(engines)} on ${quoted(question)} are left out: ${cause}.`] : [];
  });
  const entry = lock?.questions.find(({ id }) => id === question);
  const holds = (engine: string): boolean => policies.some((policy) => policy.engine === engine);
  return {
    policies,
    chosen: policies.find(({ id }) => id === entry?.chosen),
    frontier: entry?.frontier.filter(({ engine, stages }) => holds(engine) || stages.every(holds)) ?? [],
    warnings,
  };
}

/** Why a policy is not about this run; undefined when it is. */
function misfit(policy: Policy, run: Run): string | undefined {
  const { plan } = run;
  if (policy.dataset_hash !== plan.dataset_hash)
    return "they were fitted on other cases or labels, and are only measured as applied";
  const reworded = "the questions were worded differently";
  if (!plan.questions.some(({ id, hash }) => id === policy.question && hash === policy.question_hash)) return reworded;

  const inRun = (engine: string): boolean => plan.engines.some(({ name }) => name === engine);
  // A cascade that calibration put together was never run: its stages were.
  const engines = inRun(policy.engine) ? [policy.engine] : policy.stages.map(({ engine }) => engine);
  if (engines.length === 0 || !engines.every(inRun)) return "this run has no such engine";
  if (policy.status === "advisory") return undefined;
  for (const engine of engines) {
    const rows = run.observations(engine, policy.question).filter((row) => row.question.hash === policy.question_hash);
    const verdicts = verdictsOf(policy, run, engine, rows);
    const reasons = new Set(verdicts.map(({ reason }) => reason));
    if (reasons.has("question_changed")) return reworded;
    if (reasons.has("model_changed") || run.engine(engine).out_of_fold) return "they were fitted on another model";
    if (engine === policy.engine && isDisproved(policy, rows, verdicts)) return "they were fitted on other answers";
    if (!rows.some(isAnswered)) return "this run has no answers to check them against";
  }
  return undefined;
}

/** Where nothing names the model, a tally that these same cases do not give is the only sign of another one. */
function isDisproved(policy: Policy, rows: readonly Observation[], verdicts: readonly Verdict[]): boolean {
  const unnamed = policy.stages.some(({ binding }) => binding === "none");
  if (!unnamed || policy.guard || policy.ranking || rows.filter(isLabelled).length !== policy.cases) return false;
  const accepted = rows.filter((row, at) => isLabelled(row) && isAccepted(verdicts[at]!));
  return accepted.length !== policy.accepted || accepted.filter(({ correct }) => !correct).length !== policy.errors;
}

/** What a policy makes of one engine's answers. */
export function verdictsOf(policy: Policy, run: Run, engine: string, rows: readonly Observation[]): Verdict[] {
  const setHashOf = setHashes(run.plan);
  return rows.map((row) =>
    verdictOf(policy, { engine, ...row.answer }, { questionHash: row.question.hash, setHash: setHashOf(row.case) }),
  );
}

/** Whether one threshold on the answer's probability is all there is to a policy. */
export function isPlainThreshold({ stages, guard, route, targets }: Policy): boolean {
  const general = stages.length === 1 && stages[0]!.lines.every(({ option }) => option === null);
  return general && !guard && !route && !targets.min_margin;
}
