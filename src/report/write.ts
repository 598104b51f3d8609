import { join } from "node:path";
import { writeAtomically } from "../core/files.js";
import type { RunResults } from "../run/results.js";
import type { Run } from "../run/run.js";
import { reportPage } from "./page/report.js";
import { subjectOf } from "./subject.js";

/** Writes the run's report, and gives its path. */
export async function writeReport(run: Run, results: RunResults, options: { out?: string } = {}): Promise<string> {
  const out = options.out ?? join(run.folder, "report.html");
  writeAtomically(out, reportPage(subjectOf(run, results)));
  return out;
}
