import { questionSetHash } from "../core/prepare.js";
import { type Route, routeOf } from "../engines/wrappers/cascade.js";
import type { Observation } from "../run/observation.js";
import type { Plan, RunCase } from "../run/plan.js";
import type { Run } from "../run/run.js";
import { type Lock, type Policy, routeKey } from "./lock.js";
import { type Asked, demoted, type Judged, type Verdict, verdictOf } from "./verdict.js";

/** An engine as its `info` or its record in a journal describes it. */
export interface Judgeable {
  readonly name: string;
  readonly details?: Readonly<Record<string, unknown>>;
}

/** The policy for this engine on this question. A cascade is known by its route, and any other engine by its name. */
export function policyFor(lock: Lock, question: string, { name, details }: Judgeable): Policy | undefined {
  const route = routeKey(routeOf(details));
  const fitting = lock.policies.filter((policy) => policy.question === question && routeKey(policy.route) === route);
  if (!route) return fitting.find(({ engine }) => engine === name);
  // A cascade that was benchmarked and one that was found may have the same route.
  const chosen = lock.questions.find(({ id }) => id === question)?.chosen;
  return fitting.find(({ id }) => id === chosen) ?? fitting.find(({ status }) => status !== "advisory") ?? fitting[0];
}

export type Judge = (question: string, answer: Judged, asked: Asked) => Verdict;

/** Gives each of an engine's answers the verdict of the policy that holds for it. */
export function judgeWith(lock: Lock, engine: Judgeable): Judge {
  const route = routeOf(engine.details);
  const whole = new Map(lock.questions.map(({ id }) => [id, policyFor(lock, id, engine)]));
  return (question, answer, asked) => {
    const policy = whole.get(question);
    if (policy) return verdictOf(policy, answer, asked);
    // A failover or cascade that was not calibrated as a whole leaves each answer to its own engine's policy.
    const stage = answer.engine ?? route?.stages[0] ?? engine.name;
    const own = policyFor(lock, question, { name: stage });
    const verdict = verdictOf(own, answer, asked);
    return own && route && !passesAllAccepted(route, own) ? demoted(verdict) : verdict;
  };
}

/** Whether this cascade keeps every answer that the policy accepts, so that they are the ones it was certified for. */
function passesAllAccepted({ stages, below, grey_zone, rule }: Route, policy: Policy): boolean {
  if (stages[0] !== policy.engine || !below || grey_zone || rule || policy.guard) return false;
  return policy.stages.every(({ lines }) => lines.every(({ threshold }) => (threshold ?? 1) >= below[0]!));
}

export interface Applied {
  /** The policy for the engine as a whole, if the lock has one. */
  readonly policy: Policy | undefined;
  readonly observations: readonly Observation[];
  /** One for each observation. */
  readonly verdicts: readonly Verdict[];
}

/** What a gate with this lock would have made of an engine's answers in a run, with every check of identity. */
export function applyLock(lock: Lock, run: Run, engine: string, question: string): Applied {
  const record = run.engine(engine);
  const judge = judgeWith(lock, record);
  const setHashOf = setHashes(run.plan);
  const observations = run.observations(engine, question);
  const verdicts = observations.map((row) =>
    judge(question, row.answer, { questionHash: row.question.hash, setHash: setHashOf(row.case) }),
  );
  return { policy: policyFor(lock, question, record), observations, verdicts };
}

/** Gives the hash of the questions that a case was asked together. */
export function setHashes({ questions }: Plan): (one: RunCase) => string {
  const known = new Map<string, string>();
  return (one) => {
    const key = one.questions.join();
    if (!known.has(key)) known.set(key, questionSetHash(one.questions.map((at) => questions[at]!)));
    return known.get(key)!;
  };
}
