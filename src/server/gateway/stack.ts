import type { Engine } from "../../core/engine.js";
import { closeAll } from "../../core/engine.js";
import { usageError } from "../../core/errors.js";
import { quoted } from "../../core/nearest.js";
import type { Questions } from "../../core/question.js";
import { gate } from "../../policy/gate.js";
import { asLocked, loadGate, lockedQuestions } from "../../policy/load-gate.js";
import { type Lock, type Policy, readLock, type Stage } from "../../policy/lock.js";
import { PROVIDER_NAMES } from "../../suite/builders.js";
import type { EngineSettings } from "../../suite/engine-settings.js";
import { loadSuite, type Suite } from "../../suite/load.js";
import { findEngine, openSelection, type SelectOptions } from "../../suite/select-engine.js";
import { readSettings } from "../../suite/settings.js";
import type { ServeOptions } from "./options.js";

/** What stands behind the gateway. Closing `engine` and `shadow` closes all of it. */
export interface Stack {
  readonly engine: Engine;
  readonly shadow?: Engine;
  /** As they were trained or calibrated. */
  readonly questions: Questions;
}

type Options = ServeOptions & Required<Pick<ServeOptions, "onWarning">>;

export async function openStack(options: Options): Promise<Stack> {
  const lock = options.lock === undefined ? undefined : await readLock(options.lock);
  const opener = new Opener(options, lock);
  try {
    const engine = lock ? await gated(lock, opener, options) : await opener.open(options.engine, options);
    const questions = options.questions ?? (lock ? lockedQuestions(lock) : await opener.suiteQuestions());
    const shadow = options.shadow === undefined ? undefined : await opener.open(options.shadow);
    return { engine, shadow, questions };
  } catch (error) {
    await opener.close();
    throw error;
  }
}

/** One engine answers every question, so those without a policy are handed over with an answer, and do not fail. */
async function gated(lock: Lock, opener: Opener, options: Options): Promise<Engine> {
  const chosen = lock.policies.filter(({ id }) => lock.questions.some((question) => question.chosen === id));
  const names = new Set(chosen.map(({ engine }) => engine));
  const wanted = options.engine ?? (names.size === 1 ? chosen[0]!.engine : undefined);
  const policies = wanted === undefined ? chosen : lock.policies.filter(({ engine }) => engine === wanted);
  if (typeof wanted !== "object" && (wanted === undefined || policies.some(isRebuilt))) {
    return fromRoutes(lock, policies, opener, options);
  }
  const engine = await opener.open(wanted, options);
  const parts = [engine.name, ...opener.partsOf(engine.name)];
  const own = lock.policies.filter((policy) => parts.includes(policy.engine));
  if (own.every(({ status }) => status === "advisory")) {
    const problem = `${options.lock} has no policy in force for ${quoted(engine.name)}, so every answer is handed over.`;
    options.onWarning(`${problem} ${own[0]?.reason ?? "Run `sureline calibrate` on a run that has it."}`);
  }
  return gate(engine, lock);
}

/** A cascade that `calibrate` found is in no suite, but the lock has its route. */
function isRebuilt({ route, stages, status }: Policy): boolean {
  return status !== "advisory" && route !== null && route.rule === null && stages.length === route.stages.length;
}

async function fromRoutes(lock: Lock, policies: readonly Policy[], opener: Opener, options: Options): Promise<Engine> {
  if (options.model !== undefined || options.endpoint !== undefined) {
    throw usageError("--model, --endpoint", "the lock calls for several engines.", "Set these in the suite file.");
  }
  const names = policies.flatMap((policy) => (isRebuilt(policy) ? policy.route!.stages : policy.engine));
  const engines: Engine[] = [];
  for (const name of new Set(names)) engines.push(await opener.open(name));
  const routed = await loadGate(lock, { engines, use: options.engine as string | undefined });
  return { ...routed, close: () => closeAll(engines) };
}

const NO_SUITE: Suite = {
  name: "lock",
  folder: ".",
  engines: new Map(),
  policies: new Map(),
  questions: {},
  cases: [],
  assumptions: [],
  warnings: [],
};

/** Opens engines by name. A model that the lock was made for is loaded from its file, and never trained again. */
class Opener {
  private readonly saved = new Map<string, EngineSettings>();
  private readonly stages: readonly Stage[];
  private readonly opened: Engine[] = [];
  private suite = NO_SUITE;

  constructor(
    private readonly options: Options,
    lock: Lock | undefined,
  ) {
    this.stages = lock?.policies.flatMap(({ stages }) => stages) ?? [];
    for (const { engine, provider, model_file: path } of this.stages) {
      if (provider !== null && path !== null) this.saved.set(engine, { provider, path });
    }
  }

  async open(engine?: string | Engine, { model, endpoint }: Pick<SelectOptions, "model" | "endpoint"> = {}) {
    if (typeof engine === "object") return engine;
    const { suite: config, onWarning } = this.options;
    const saved = engine === undefined ? undefined : this.saved.get(engine);
    const selection = saved
      ? { name: engine!, settings: { ...saved, model, endpoint }, suite: NO_SUITE }
      : await findEngine({ engine, config, model, endpoint, onWarning });
    this.suite = { ...selection.suite, engines: new Map([...selection.suite.engines, ...this.saved]) };
    if (selection.settings.provider === "predictions") {
      const problem = "it holds recorded answers, and can answer nothing new.";
      throw usageError(`engine ${selection.name}`, problem, "Serve the engine that gave them.");
    }
    const { name } = selection;
    const stage = this.stages.findLast((one) => one.engine === name && (!saved || one.model_file === saved.path));
    if (stage && config === undefined && !this.suite.engines.has(name) && !PROVIDER_NAMES.includes(name)) {
      const problem = `it needs the engine ${quoted(name)}, which only a suite can define.`;
      throw usageError(
        this.options.lock!,
        problem,
        "Name the suite that was benchmarked: sureline serve SUITE --lock …",
      );
    }
    const opened = await openSelection({ ...selection, suite: this.suite }, { onWarning });
    this.opened.push(saved ? await asLocked(opened, stage!) : opened);
    return this.opened.at(-1)!;
  }

  /** These two tell of the suite of the engine opened last. */
  partsOf(name: string): readonly string[] {
    const { stages, sources } = this.suite.engines.get(name) ?? {};
    return stages ?? sources ?? [];
  }

  async suiteQuestions(): Promise<Questions> {
    const { path, cases, questions } = this.suite;
    const unread = path !== undefined && cases.length === 0 && (await readSettings(path)).config.questions;
    return unread ? (await loadSuite(path, { cases: false })).questions : questions;
  }

  async close(): Promise<void> {
    await closeAll(this.opened);
  }
}
