import { readFile } from "node:fs/promises";
import { dirname, relative, resolve, sep } from "node:path";
import { fileError, inputError, usageError } from "../core/errors.js";
import { writeAtomically } from "../core/files.js";
import { hashOf } from "../core/identity.js";
import { isRecord, parseJson } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import { requirePath } from "../core/options.js";
import type { Route } from "../engines/wrappers/cascade.js";
import type { Lock, Policy } from "./lock-schema.js";

export type { Candidate, Guard, Line, Lock, LockedQuestion, Look, Policy, Stage, Targets } from "./lock-schema.js";

export const DEFAULT_LOCK = "sureline.lock.json";
export const LOCK_VERSION = 1;
export const LOCK_START = /^\s*\{\s*"v":\s*\d+,\s*"questions"/;

const RESTORE = "Restore it from version control, or delete it and run `sureline calibrate`.";

/** Reads and checks a lock file. The paths of saved models come back absolute. */
export async function readLock(path: string = DEFAULT_LOCK): Promise<Lock> {
  requirePath("lock", path);
  const bytes = await readFile(path).catch((error) => Promise.reject(fileError(path, error)));
  const text = new TextDecoder().decode(bytes);
  let document: unknown;
  try {
    document = parseJson(text);
  } catch {
    throw inputError(path, /^<{7}/m.test(text) ? "it holds a merge conflict." : "it is not JSON.", RESTORE);
  }
  if (!isRecord(document) || typeof document.v !== "number" || !("policies" in document)) {
    throw inputError(path, "this is not a lock file.", "Name the file that `sureline calibrate` wrote, or a new one.");
  }
  if (document.v !== LOCK_VERSION) {
    throw inputError(path, `this lock has format version ${document.v}.`, "Upgrade Sureline to read it.");
  }
  const parsed = (await import("./lock-schema.js")).lockSchema.safeParse(document);
  if (!parsed.success) {
    const issue = parsed.error.issues[0]!;
    throw inputError(`${path}, at ${issue.path.join(".")}`, `${issue.message}.`, RESTORE);
  }
  checkLock(parsed.data, path);
  return withModelFiles(parsed.data, (file) => resolve(dirname(path), file));
}

/** Refuses what is not a lock, or has an edited policy. One that was made advisory is only switched off. */
export function checkLock(lock: Lock, place: string): void {
  if (!Array.isArray(lock?.policies) || !Array.isArray(lock.questions)) {
    throw usageError(place, "what it was given is not a lock.", "Pass `await readLock(path)`.");
  }
  const edited = lock.policies.find((policy) => policy.status !== "advisory" && policy.id !== policyId(policy));
  if (!edited) return;
  const problem = `the policy for ${quoted(edited.engine)} on ${quoted(edited.question)} was edited, so its guarantee is void.`;
  throw inputError(place, problem, RESTORE);
}

/** Replaces the file whole or not at all. */
export function writeLock(path: string, lock: Lock): void {
  const portable = withModelFiles(lock, (file) => relative(dirname(path), file).replaceAll(sep, "/"));
  writeAtomically(path, `${JSON.stringify(portable, null, 2)}\n`);
}

/** Stays the same for as long as the policy gives the same verdicts, with the same promise, from the same cases. */
export function policyId(policy: Omit<Policy, "id">): string {
  const { targets, guard, ranking, temperature } = policy;
  return hashOf([
    [policy.question, policy.question_hash, policy.engine, policy.dataset_hash, policy.status, policy.threshold],
    [targets.max_error, targets.confirm_error, targets.min_margin, policy.error_bound],
    guard && [guard.quarantine, guard.warn, guard.false_positive_bound, guard.recall_bound],
    temperature?.kept && [temperature.value, temperature.floor],
    routeKey(policy.route),
    ...(ranking ? [[ranking.k, ranking.min_gain, ranking.min_relative_gain, ranking.max_precision_loss]] : []),
    policy.stages.map((stage) => [
      [stage.engine, stage.model, stage.checkpoint, stage.question_set_hash, stage.fewest_options, stage.truncated],
      stage.lines.map((line) => [line.option, line.max_error, line.threshold, line.confirm_threshold]),
    ]),
  ]);
}

/** Equal for equal routes, whatever the order of their keys. */
export function routeKey(route: Route | null): string {
  return route ? JSON.stringify([route.stages, route.below, route.grey_zone, route.rule]) : "";
}

function withModelFiles(lock: Lock, move: (file: string) => string): Lock {
  const policies = lock.policies.map((policy) => ({
    ...policy,
    stages: policy.stages.map((stage) => ({ ...stage, model_file: stage.model_file && move(stage.model_file) })),
  }));
  return { ...lock, policies };
}
