import { isAbsolute, join } from "node:path";
import { inputError, SurelineError } from "../core/errors.js";
import { stateHash } from "../core/identity.js";
import type { Case } from "../suite/case.js";
import type { Suite } from "../suite/load.js";
import type { RunCase } from "./plan.js";
import type { Run } from "./run.js";

export interface RunStates {
  /** The suite as it stands now. */
  readonly suite: Suite;
  /** The source's case with the very state that was asked about; undefined if it has been edited or removed since. */
  caseOf(runCase: RunCase): Case | undefined;
}

/** A run stores no state text. This reads it again from the suite or case file that the run was made from. */
export async function reloadStates({ folder, plan }: Run): Promise<RunStates> {
  if (plan.source === null) {
    throw inputError(folder, "its cases were given in code, and a run stores no text.", "Bench a suite or case file.");
  }
  const located = (path: string): string => (isAbsolute(path) ? path : join(folder, path));
  const { suite: path, train } = plan.source;
  const { loadSuite } = await import("../suite/load.js");
  const suite = await loadSuite(located(path), { train: typeof train === "string" ? located(train) : train }).catch(
    (error) => {
      if (!(error instanceof SurelineError)) throw error;
      const remedy = `${error.text.remedy} A run stores no text, so it is read from the files that the run was made from.`;
      throw new SurelineError(error.code, { ...error.text, remedy }, { cause: error });
    },
  );
  const byHash = new Map<string | null, Case>();
  for (const one of suite.cases) if (one.state !== undefined) byHash.set(stateHash(one.state, one.images), one);
  return { suite, caseOf: (runCase) => byHash.get(runCase.state_hash) };
}
