import { randomUUID } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import type { Engine } from "../core/engine.js";
import { fileError, usageError } from "../core/errors.js";
import { checkReplaceable } from "../core/files.js";
import { count } from "../core/format.js";
import { isRecord } from "../core/json.js";
import { JOURNAL_FOLDER } from "../journal/read.js";
import { hasPlan, type Plan, readPlan, readRunSettings } from "../run/plan.js";
import { openEngines } from "../suite/engines.js";
import { loadSuite, type Suite } from "../suite/load.js";
import type { SuiteConfig } from "../suite/schema.js";
import { type BenchOptions, checkOptions } from "./options.js";
import { planRun } from "./plan.js";

export const RESULTS_FILE = "results.json";

/** What `bench` and a dry run both start from. Setting it up writes nothing and sends nothing. */
export interface BenchSetup {
  readonly folder: string;
  readonly suite: Suite;
  readonly engines: readonly Engine[];
  readonly plan: Plan;
  readonly assumptions: readonly string[];
  /** Closes the engines that were opened here. The caller's own are left open. */
  close(): Promise<void>;
}

export async function setUp(options: BenchOptions): Promise<BenchSetup> {
  checkOptions(options);
  const { suite: declared, files } = await suiteOf(options);
  const { suite, selection } = await withConfig(declared, options);
  const folder = options.out ?? newFolder(suite.name);
  checkFolder(folder);
  const earlier = hasPlan(folder) ? await readRunSettings(folder) : { repeats: 1, seed: 0 };
  const { repeats = earlier.repeats, seed = earlier.seed, rate, signal } = options;
  const opened = await openEngines(suite, selection, { seed, rate, modelFolder: join(folder, "models"), signal });
  const engines = opened.engines.map((engine) => (suiteBuilt(engine, options) ? engine : versioned(engine)));
  const stateless = suite.cases.find(({ state }) => state === undefined);
  const reader = stateless && engines.find(({ info }) => !["predictions", "cascade"].includes(info?.provider ?? ""));
  if (reader) {
    await opened.close();
    throw usageError(
      `case ${stateless.id}`,
      `it has no state for ${reader.name} to read.`,
      "Map `state` in the suite.",
    );
  }

  const source = files && {
    suite: relative(folder, files.suite),
    train: typeof files.train === "string" ? relative(folder, files.train) : files.train,
  };
  const fresh = planRun(suite, engines, { repeats, seed, source, warnings: [...suite.warnings, ...opened.warnings] });
  const plan = selection && hasPlan(folder) ? withEarlierEngines(fresh, await readPlan(folder)) : fresh;
  const skipped = plan.engines.flatMap(({ name, seen }) =>
    seen?.length ? [`${name} was trained on ${count(seen.length, "case")} of these, and is not scored on them.`] : [],
  );
  return {
    folder,
    suite,
    engines,
    plan: { ...plan, warnings: [...plan.warnings, ...skipped] },
    assumptions: [...suite.assumptions, ...opened.assumptions],
    close: opened.close,
  };
}

async function withConfig(suite: Suite, { config, engines }: BenchOptions) {
  if (config === undefined) return { suite, selection: engines };
  const { readEngineConfig } = await import("../suite/select-engine.js");
  const added = await readEngineConfig(config, (warning) => suite.warnings.push(warning));
  return {
    suite: { ...suite, engines: new Map([...suite.engines, ...added]) },
    selection: engines ?? [...added.keys()],
  };
}

function suiteBuilt({ name }: Engine, { engines }: BenchOptions): boolean {
  return engines?.includes(name) ?? true;
}

/** Code that names no version, model or endpoint may have been edited since the last run, so it is asked afresh. */
function versioned(engine: Engine): Engine {
  const { version, model, endpoint } = engine.info ?? {};
  return (version ?? model ?? endpoint) ? engine : { ...engine, info: { ...engine.info, version: randomUUID() } };
}

async function suiteOf(options: BenchOptions): Promise<{ suite: Suite; files: Plan["source"] }> {
  const { name, cases, train, questions, policies, notes } = options;
  const inline = Object.entries({ name, cases, train, questions, policies, notes }).filter(([, value]) => value);
  const path = options.suite ?? (questions === undefined && typeof cases === "string" ? cases : undefined);
  if (typeof path === "string") {
    const share = isRecord(train) && Object.keys(train).length === 1 ? train.share : undefined;
    const training = typeof train === "string" ? train : (share as number | undefined);
    const stray = inline.find(([key, value]) => value !== path && !(key === "train" && training !== undefined));
    if (stray)
      throw usageError(stray[0], `it cannot be added to ${path}.`, "Put it in a suite, or give `questions` too.");
    return { suite: await loadSuite(path, { train: training }), files: { suite: path, train: training } };
  }
  return { suite: await loadSuite({ ...path, ...Object.fromEntries(inline) } as SuiteConfig), files: null };
}

/** Naming some engines adds them to a run. The others stay for as long as the cases and questions do. */
function withEarlierEngines(plan: Plan, earlier: Plan): Plan {
  const wording = ({ questions }: Plan): string => questions.map(({ id, hash }) => id + hash).join();
  const others = earlier.engines.filter(({ name }) => !plan.engines.some((engine) => engine.name === name));
  if (others.length === 0) return plan;
  if (earlier.dataset_hash === plan.dataset_hash && wording(earlier) === wording(plan)) {
    return { ...plan, engines: [...others, ...plan.engines] };
  }
  const names = others.map(({ name }) => name).join(", ");
  const warning = `The cases or questions have changed, so the run no longer shows ${names}. Add them to --engines to bring back the answers that still hold.`;
  return { ...plan, warnings: [...plan.warnings, warning] };
}

function newFolder(name: string): string {
  const stamp = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  const base = join("runs", `${name.replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(0, 60)}-${stamp}`);
  let folder = base;
  for (let attempt = 2; existsSync(folder); attempt++) folder = `${base}-${attempt}`;
  return folder;
}

/** A run replaces its own results and report, which must not be someone else's files of those names. */
function checkFolder(folder: string): void {
  if (!existsSync(folder) || hasPlan(folder)) return;
  checkReplaceable(join(folder, RESULTS_FILE), "the results of a run", /^\{\s*"v": \d+,\s*"name"/);
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch (error) {
    throw fileError(folder, error);
  }
  const taken = names.find((name) => [RESULTS_FILE, "report.html", "models"].includes(name));
  if (taken && !names.includes(JOURNAL_FOLDER)) {
    throw usageError(folder, `it is not a run, and a run would overwrite its ${taken}.`, "Give --out a new folder.");
  }
}
