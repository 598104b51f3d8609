import { join } from "node:path";
import { usageError } from "../core/errors.js";
import { checkReplaceable, sameFile, writeAtomically } from "../core/files.js";
import type { RunResults } from "../run/results.js";
import { openRun, type Run } from "../run/run.js";
import { scoreRun } from "../run/score.js";
import { loadSubject } from "./load.js";
import type { ReportFiles, ReportOptions } from "./options.js";
import { DECISION_RECORD, type Format, formatOf } from "./outputs.js";
import type { Subject } from "./subject.js";

type Output = readonly [path: string, format: Format];

/** Writes the page for a run that is already scored, and gives its path. */
export async function writeReport(
  run: Run,
  results: RunResults,
  options: Pick<ReportOptions, "includeText" | "lock"> & { readonly out?: string } = {},
): Promise<string> {
  const outputs = outputsOf(run.folder, options);
  await write(outputs, await loadSubject(run, results, options));
  return outputs[0]![0];
}

export async function reportOn(folder: string, options: ReportOptions): Promise<ReportFiles> {
  const outputs = outputsOf(folder, options);
  const run = await openRun(folder);
  const subject = await loadSubject(run, scoreRun(run), options);
  await write(outputs, subject);
  const files = outputs.map(([path]) => path);
  if (options.charts === undefined) return { files, warnings: subject.warnings };
  const { writeCharts } = await import("./exports/charts.js");
  const charts = await writeCharts(subject, options.charts, options.dark ? "dark" : "light");
  return { files: [...files, ...charts.files], warnings: [...subject.warnings, ...charts.warnings] };
}

function outputsOf(folder: string, { out = [], record, charts }: ReportOptions): Output[] {
  const paths = [out].flat();
  if (paths.length === 0 && record === undefined && charts === undefined) paths.push(join(folder, "report.html"));
  const outputs = paths.map((path): Output => [path, formatOf(path)]);
  if (record !== undefined) outputs.push([record, DECISION_RECORD]);
  const twice = outputs.find(([path], at) => outputs.slice(0, at).some(([earlier]) => sameFile(earlier, path)));
  if (twice) throw usageError(twice[0], "it is named as two outputs.", "Give each its own path.");
  for (const [path, { start }] of outputs) checkReplaceable(path, "a report's own file", start);
  return outputs;
}

async function write(outputs: readonly Output[], subject: Subject): Promise<void> {
  // Any refusal comes before the first file.
  const contents = await Promise.all(outputs.map(([, format]) => format.content(subject)));
  for (const [at, [path]] of outputs.entries()) writeAtomically(path, contents[at]!);
}
