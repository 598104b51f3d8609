import { existsSync } from "node:fs";
import { usageError } from "../core/errors.js";
import { count, percent } from "../core/format.js";
import { own } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import { checkNames } from "../core/options.js";
import { openRun, type Run } from "../run/run.js";
import {
  type Candidate,
  DEFAULT_LOCK,
  LOCK_VERSION,
  type Lock,
  type LockedQuestion,
  type Policy,
  readLock,
  writeLock,
} from "./lock.js";
import type { LookKind } from "./looks.js";
import { searchRanking } from "./ranking.js";
import { type Search, searchQuestion } from "./search.js";
import { type CalibrateSettings, SETTING_KEYS, targetsFor } from "./targets.js";

export interface CalibrateRunOptions extends CalibrateSettings {
  /** The engines to search. Fewer get more coverage each. All of the run's by default. */
  readonly engines?: readonly string[];
  readonly questions?: readonly string[];
  /** False leaves cascades out of the search. */
  readonly cascades?: boolean;
}

export interface CalibrateOptions extends CalibrateRunOptions {
  /** The folder that `bench` wrote. */
  readonly run: string;
  /** The lock file to write or update. `sureline.lock.json` by default. */
  readonly out?: string;
}

export interface Choice {
  readonly question: string;
  /** The engine or cascade that won, and its policy's id. Null when none meets the target. */
  readonly engine: string | null;
  readonly policy: string | null;
  readonly by: "cost" | "coverage";
  readonly frontier: readonly Candidate[];
  /** Looks at these cases so far, this one included. */
  readonly looks: number;
  readonly look: LookKind;
}

export interface Calibration {
  /** Those fitted now. */
  readonly policies: readonly Policy[];
  readonly choices: readonly Choice[];
  readonly warnings: readonly string[];
  /** Those fitted now, and whatever the earlier lock held besides. */
  readonly lock: Lock;
}

/** Calibrates a run's folder and updates the lock file. */
export async function calibrateFolder(options: CalibrateOptions): Promise<Calibration> {
  const { run, out = DEFAULT_LOCK, ...rest } = options ?? {};
  if (typeof run !== "string") throw usageError("calibrate", "`run` is missing.", "Name the folder that bench wrote.");
  const opened = await openRun(run);
  const calibration = calibrateRun(opened, rest, existsSync(out) ? await readLock(out) : undefined);
  writeLock(out, calibration.lock);
  return calibration;
}

/** Fits policies to a run, and adds them to an earlier lock. It calls no engine and writes nothing. */
export function calibrateRun(run: Run, options: CalibrateRunOptions = {}, earlier?: Lock): Calibration {
  checkOptions(run, options);
  const engines = options.engines ? [...new Set(options.engines)].map((name) => run.engine(name)) : run.plan.engines;
  const scope = { engines, named: options.engines !== undefined, cascades: options.cascades ?? true };
  const wanted = [...new Set(options.questions ?? run.questionIds)].map((id) => {
    const question = run.plan.questions.find((one) => one.id === id)!;
    return { question, targets: targetsFor(question, own(run.plan.policies, id), options) };
  });

  let lock: Lock = earlier ?? { v: LOCK_VERSION, questions: [], policies: [] };
  const warnings = [...run.warnings];
  const searches = wanted.map(({ question, targets }) => {
    const looks = lock.questions.find(({ id }) => id === question.id)?.looks ?? [];
    const search = (question.ranking ? searchRanking : searchQuestion)(run, question, targets, scope, looks);
    const next = withSearch(lock, search);
    warnings.push(...remarksOn(search), ...lossesFrom(lock, next, question.id), ...leftStanding(next, search));
    lock = next;
    return search;
  });
  const choices = searches.map(({ question, chosen, priced, frontier, looks }): Choice => {
    const [engine, policy] = [chosen?.engine ?? null, chosen?.id ?? null];
    const by = chosen && priced ? "cost" : "coverage";
    return { question: question.id, engine, policy, by, frontier, looks: looks.overlapping.length, look: looks.kind };
  });
  return { policies: searches.flatMap(({ policies }) => policies), choices, warnings: [...new Set(warnings)], lock };
}

const OPTION_NAMES = [...Object.keys(SETTING_KEYS), "policies", "engines", "questions", "cascades"];

function checkOptions(run: Run, options: CalibrateRunOptions): void {
  // A misspelt target would silently become the default one.
  checkNames("calibrate", options, OPTION_NAMES);
  for (const name of ["engines", "questions"] as const) {
    const list = options[name];
    if (list !== undefined && (!Array.isArray(list) || list.length === 0)) {
      throw usageError(`calibrate ${name}`, "none is named.", "List at least one, or leave it out.");
    }
  }
  const ids = run.questionIds;
  const unknown = [...(options.questions ?? []), ...Object.keys(options.policies ?? {})].find(
    (id) => !ids.includes(id),
  );
  if (unknown !== undefined) {
    throw usageError(run.folder, `this run has no question ${quoted(unknown)}.`, suggest(unknown, ids));
  }
}

/** Replaces the policies of the engines that were searched. Others stay, for as long as the question is the same. */
function withSearch(lock: Lock, { question, policies, chosen, frontier, looks }: Search): Lock {
  const { id, hash, type, outcomes, instructions = null, descriptions } = question;
  const refitted = new Set(policies.filter(({ pooled }) => !pooled).map(({ engine }) => engine));
  const isReplaced = (policy: Policy): boolean =>
    policy.question_hash !== hash ||
    (policy.pooled ? policy.stages : [policy]).every(({ engine }) => refitted.has(engine));
  const sameCases = new Set(looks.overlapping.map(({ dataset_hash }) => dataset_hash));
  const kept = lock.policies
    .filter((policy) => policy.question === id && !isReplaced(policy))
    .map((policy) =>
      sameCases.has(policy.dataset_hash)
        ? { ...policy, confidence_level: Math.min(policy.confidence_level, looks.level) }
        : policy,
    );
  const before = lock.questions.find((one) => one.id === id);
  const standing = !chosen && kept.some((policy) => policy.id === before?.chosen) ? before : undefined;
  const entry: LockedQuestion = {
    id,
    hash,
    type,
    outcomes: [...outcomes],
    wording: descriptions ? { instructions, descriptions: [...descriptions] } : null,
    chosen: standing?.chosen ?? chosen?.id ?? null,
    frontier: standing?.frontier ?? frontier,
    looks: looks.all,
  };
  const questions = before ? lock.questions.map((one) => (one === before ? entry : one)) : [...lock.questions, entry];
  // Each question keeps its place, so that a diff shows only what changed.
  const policiesOf = (one: LockedQuestion): Policy[] =>
    one === entry ? [...kept, ...policies] : lock.policies.filter((policy) => policy.question === one.id);
  return { v: LOCK_VERSION, questions, policies: questions.flatMap(policiesOf) };
}

function* remarksOn({ question, policies, chosen, looks, priced, frontier }: Search): Generator<string> {
  const { confidence_level, review_cost } = policies[0]!.targets;
  if (looks.level < confidence_level) {
    const seen = count(looks.overlapping.length, "look");
    yield `${question.id}: confidence is ${percent(looks.level)} and not ${percent(confidence_level)} after ${seen} at these cases, since each new target, engine or label is another chance to pass by luck. Fresh cases restore it.`;
  }
  if (chosen && review_cost !== undefined && !priced && frontier.length > 1) {
    yield `${question.id}: an engine has no known cost, so the choice went by coverage. Give its price in the suite.`;
  }
  for (const { status, stages } of policies) {
    for (const { engine, binding, model, lines } of status === "advisory" ? [] : stages) {
      if (binding !== "none" || (lines.length > 0 && lines.every(({ threshold }) => threshold === null))) continue;
      const cause = model === null ? "names no model" : "only repeats the model name that it is asked for";
      yield `${engine} ${cause}, so a gate cannot notice when its weights change.`;
    }
  }
}

function* leftStanding({ questions, policies }: Lock, { question, chosen }: Search): Generator<string> {
  const standing = policies.find(({ id }) => id === questions.find((one) => one.id === question.id)!.chosen);
  if (standing && !chosen)
    yield `${question.id}: a gate will still apply the lock's earlier policy for ${standing.engine}.`;
}

function* lossesFrom(before: Lock, after: Lock, question: string): Generator<string> {
  const applied = ({ policies }: Lock): string[] =>
    policies.filter((one) => one.question === question && one.status !== "advisory").map(({ engine }) => engine);
  const now = applied(after);
  for (const engine of applied(before).filter((name) => !now.includes(name))) {
    yield `${question}: the lock had a policy for ${engine}, and now has none that a gate will apply.`;
  }
}
