import { join } from "node:path";
import { inputError, usageError } from "../../core/errors.js";
import { checkReplaceable, sameFile } from "../../core/files.js";
import { quoted } from "../../core/nearest.js";
import { policyFor } from "../../policy/apply.js";
import { LOCK_START, readLock, writeLock } from "../../policy/lock.js";
import { deployedPolicy, judgeActions, type LockTrial, recalibrate } from "./actions.js";
import type { Pair } from "./pairs.js";
import type { LockVerdict, QuestionVerdict } from "./results.js";

const NEW_LOCK_FILE = "upgraded.lock.json";

export interface LockOutcome {
  readonly questions: readonly QuestionVerdict[];
  readonly newLock: string | null;
  readonly warnings: readonly string[];
}

/** Adds the deployed lock's view to each question that it covers, and writes a lock for a candidate that is safe. */
export async function tryLock(
  setting: Omit<LockTrial, "lock">,
  judged: readonly QuestionVerdict[],
  pairs: readonly (readonly Pair[])[],
  out = join(setting.to.run.folder, NEW_LOCK_FILE),
): Promise<LockOutcome> {
  const { path, from, to } = setting;
  if (sameFile(path, out)) {
    throw usageError(out, "the new lock would replace the deployed one.", "Choose another path with --new-lock.");
  }
  checkReplaceable(out, "a lock file", LOCK_START);
  const trial = { ...setting, lock: await readLock(path) };
  const deployed = judged.map(({ question }) => deployedPolicy(trial, question));
  const policies = deployed.filter((policy) => policy !== undefined);
  if (policies.length === 0) {
    const problem = `it has no policy under which ${quoted(from.engine)} acts on these questions.`;
    throw inputError(path, problem, "Give the deployed engine as --from, by its name in the lock.");
  }
  const calibration = recalibrate(trial, policies);
  const questions = judged.map((one, at) => {
    const policy = deployed[at];
    const fresh = policy && policyFor(calibration.lock, one.question, to.run.engine(to.engine))!;
    return policy && fresh ? withLock(one, judgeActions(trial, pairs[at]!, policy, fresh)) : one;
  });
  const offered = questions.every(({ verdict, lock }) => verdict !== "fail" && lock?.new_policy.status !== "advisory");
  if (offered) writeLock(out, calibration.lock);
  return { questions, newLock: offered ? out : null, warnings: offered ? calibration.warnings : [] };
}

/** A question passes only if its accuracy and its actions both do. */
function withLock(one: QuestionVerdict, lock: LockVerdict): QuestionVerdict {
  const unsettled = lock.verdict === "inconclusive" && one.verdict === "pass";
  return { ...one, lock, verdict: lock.verdict === "worse" ? "fail" : unsettled ? "inconclusive" : one.verdict };
}
