import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Engine } from "../core/engine.js";
import { SurelineError } from "../core/errors.js";
import { writeAtomically } from "../core/files.js";
import { shellWord } from "../core/shell.js";
import { VERSION } from "../core/version.js";
import { engineRecord, newEvent } from "../journal/events.js";
import { JournalFile, journalFileName } from "../journal/file.js";
import { JOURNAL_FOLDER } from "../journal/read.js";
import type { JournalEvent } from "../journal/schema.js";
import type { AppliedResult } from "../policy/applied.js";
import { caseCount, hasPlan, writePlan } from "../run/plan.js";
import type { RunResults } from "../run/results.js";
import { Run } from "../run/run.js";
import { scoreRun } from "../run/score.js";
import { Budget } from "./budget.js";
import { lockFolder } from "./folder-lock.js";
import type { BenchOptions } from "./options.js";
import { Runner } from "./runner.js";
import { type BenchSetup, RESULTS_FILE, setUp } from "./setup.js";
import { type Heat, remainingWork } from "./work.js";

export interface BenchResults extends RunResults {
  /** What was inferred from the files. */
  readonly assumptions: readonly string[];
  /** With a lock: its policies as applied, by question, each beside the `abstain` baseline. */
  readonly applied?: readonly AppliedResult[];
}

/** Runs a benchmark, and hands back the run too, for callers that go on to analyse it. */
export async function runBench(options: BenchOptions): Promise<{ run: Run; results: BenchResults }> {
  const measure = options.lock === undefined ? undefined : await lockMeasurer(options.lock);
  const setup = await setUp(options);
  let unlock: (() => void) | undefined;
  try {
    for (const assumption of setup.assumptions) options.onNote?.(assumption);
    // A missing key or price stops the run before any engine is paid and before a folder is made.
    if (options.maxCost !== undefined) Budget.checkPrices(setup.engines);
    if (!hasPlan(setup.folder)) await checkRemote(setup.engines);

    unlock = lockFolder(setup.folder);
    const run = await new Run(setup.folder, setup.plan).readJournal();
    const heats = remainingWork(run, setup.engines, options.limit);
    await checkRemote(heats.flatMap(({ contenders }) => contenders.map(({ engine }) => engine)));
    writePlan(setup.folder, setup.plan);
    if (heats.length > 0) await ask(run, heats, setup, options);
    else run.outcome = outcomeOf(run, options);

    const scored = scoreRun(run);
    const { applied, warnings = [] } = measure?.(run) ?? {};
    const results = {
      ...scored,
      ...(applied && { applied }),
      assumptions: setup.assumptions,
      warnings: [...scored.warnings, ...warnings],
    };
    writeAtomically(join(setup.folder, RESULTS_FILE), `${JSON.stringify(results, null, 2)}\n`);
    return { run, results };
  } finally {
    unlock?.();
    await setup.close();
  }
}

/** Reads the lock first, so that a bad one stops the run before anything is paid for. */
async function lockMeasurer(path: string): Promise<(run: Run) => { applied: AppliedResult[]; warnings: string[] }> {
  const lock = await (await import("../policy/lock.js")).readLock(path);
  const { appliedWarnings, measureLock } = await import("../policy/applied.js");
  return (run) => {
    const applied = measureLock(lock, run);
    return { applied, warnings: appliedWarnings(applied) };
  };
}

async function checkRemote(engines: readonly Engine[]): Promise<void> {
  for (const engine of engines) if (engine.info?.remote) await engine.ready?.();
}

/** How a command ends when it has done all that it was asked to. */
function outcomeOf(run: Run, { limit = Infinity }: BenchOptions): string {
  return limit < caseCount(run.plan) ? "limit" : "complete";
}

async function ask(run: Run, heats: readonly Heat[], setup: BenchSetup, options: BenchOptions): Promise<void> {
  const { concurrency = 8, maxCost, signal, onProgress } = options;
  const runId = randomUUID();
  const journal = new JournalFile(join(run.folder, JOURNAL_FOLDER, journalFileName(runId)));
  const record = (event: JournalEvent): void => {
    journal.append(event);
    run.add(event);
  };
  try {
    const { name, dataset_hash, repeats, seed, questions } = run.plan;
    const metadata = { command: "bench", name, dataset_hash, repeats, seed, concurrency, ...run.plan.notes };
    record(newEvent("run_start", runId, { sureline: VERSION, metadata, record_inputs: false }));
    for (const engine of setup.engines) record(newEvent("engine", runId, engineRecord(engine)));
    for (const { hash, type, outcomes } of questions) {
      record(newEvent("question", runId, { hash, type, outcomes: [...outcomes] }));
    }

    const budget = maxCost === undefined ? undefined : new Budget(maxCost, run, setup.engines);
    const runner = new Runner({
      run,
      runId,
      cases: setup.suite.cases,
      concurrency,
      budget,
      signal,
      record,
      onProgress,
    });
    await runner.run(heats);
    const outcome = signal?.aborted ? "interrupted" : (budget?.stopped ?? outcomeOf(run, options));
    record(newEvent("run_outcome", runId, { outcome, metrics: { spent_usd: run.spentUsd } }));
  } catch (error) {
    if (!(error instanceof SurelineError) || error.text.place !== journal.path) throw error;
    const remedy = `${error.text.remedy} With --out ${shellWord(run.folder)}, the answers so far are kept.`;
    throw new SurelineError(error.code, { ...error.text, remedy }, { cause: error });
  } finally {
    journal.close();
  }
}
