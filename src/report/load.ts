import { existsSync } from "node:fs";
import { SurelineError } from "../core/errors.js";
import { count } from "../core/format.js";
import { DEFAULT_LOCK, type Lock, readLock } from "../policy/lock.js";
import type { RunResults } from "../run/results.js";
import type { Run } from "../run/run.js";
import { reloadStates } from "../run/states.js";
import type { ReportOptions } from "./options.js";
import { type Subject, subjectOf } from "./subject.js";

/** Joins a scored run to its lock and, on request, to the text of its cases. */
export async function loadSubject(run: Run, results: RunResults, options: ReportOptions): Promise<Subject> {
  const warnings: string[] = [];
  const lock = options.lock === undefined ? await defaultLock(run, warnings) : await readLock(options.lock);
  if (options.lock !== undefined && !lock!.policies.some(({ question }) => run.questionIds.includes(question))) {
    warnings.push("The lock has no policy for any question of this run.");
  }
  const textOf = options.includeText ? await textLookup(run, warnings) : undefined;
  return subjectOf(run, results, { lock, textOf, warnings, questions: options.questions });
}

/** No one asked for this file, so one that is broken or about other cases must not cost them the report. */
async function defaultLock({ plan }: Run, warnings: string[]): Promise<Lock | undefined> {
  if (!existsSync(DEFAULT_LOCK)) return undefined;
  try {
    const lock = await readLock(DEFAULT_LOCK);
    return lock.policies.some(({ dataset_hash }) => dataset_hash === plan.dataset_hash) ? lock : undefined;
  } catch (error) {
    if (!(error instanceof SurelineError)) throw error;
    warnings.push(`No policy is shown. ${error.message}`);
    return undefined;
  }
}

async function textLookup(run: Run, warnings: string[]): Promise<Subject["textOf"]> {
  const { caseOf } = await reloadStates(run);
  const missing = run.plan.cases.filter((one) => one.state_hash !== null && !caseOf(one)).length;
  if (missing > 0) warnings.push(`The text of ${count(missing, "case")} has changed since the run, and is left out.`);
  return (one) => {
    const state = caseOf(one)?.state;
    return typeof state === "object" ? JSON.stringify(state) : state;
  };
}
