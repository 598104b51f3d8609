import { existsSync } from "node:fs";
import { failure, type Result } from "../core/answer.js";
import { closeAll, type Decide, decisionOf, type Engine, failedDecision, wrapEngine } from "../core/engine.js";
import { inputError, SurelineError, usageError } from "../core/errors.js";
import { groupBy } from "../core/group.js";
import { own } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import { optionCheck } from "../core/options.js";
import { type PreparedQuestion, plainQuestion, prepareRequest, sealQuestions } from "../core/prepare.js";
import type { Questions } from "../core/question.js";
import { loadEmbedding, loadTfidf } from "../engines/embedded/index.js";
import { askAbout, cascade } from "../engines/wrappers/cascade.js";
import { type Gate, gate } from "./gate.js";
import { checkLock, DEFAULT_LOCK, type Lock, type Policy, readLock, routeKey, type Stage } from "./lock.js";

export interface LoadGateOptions {
  /** Engines under the names that they had in the run. Models that `bench` trained and saved need not be given. */
  readonly engines?: readonly Engine[];
  /** The name of an engine or cascade in the lock, to use in place of the one chosen. */
  readonly use?: string;
}

/** A gate, with the questions exactly as they were calibrated. */
export type LoadedGate = Gate & { readonly questions: Questions };

type Loader = (path: string, options: { name: string }) => Promise<Engine>;

/** By the word that a saved model's id starts with. */
const LOADERS: Readonly<Record<string, Loader>> = {
  tfidf: loadTfidf,
  embedding: loadEmbedding,
};

const UNLOCKED = failure("unsupported", "no_policy", "No engine meets this question's target, so none was asked.");

const checkLoadGate = optionCheck<LoadGateOptions>("loadGate")("engines", "use");

/** Builds the engine or cascade that a lock chose for each question, behind its gate. */
export async function loadGate(
  source: string | Lock = DEFAULT_LOCK,
  options: LoadGateOptions = {},
): Promise<LoadedGate> {
  checkLoadGate(options);
  const lock = typeof source === "string" ? await readLock(source) : source;
  checkLock(lock, "loadGate");
  const winners = policiesToUse(lock, options.use, typeof source === "string" ? source : "lock").filter(
    ({ ranking }) => !ranking,
  );
  const engines = new Map((options.engines ?? []).map((engine) => [engine.name, engine]));
  const loaded: Engine[] = [];
  async function engineFor(stage: Stage): Promise<Engine> {
    if (!engines.has(stage.engine)) {
      loaded.push(await savedModel(stage));
      engines.set(stage.engine, loaded.at(-1)!);
    }
    return engines.get(stage.engine)!;
  }

  const byQuestion = new Map<string, Engine>();
  for (const policies of groupBy(winners, ({ engine, route }) => engine + routeKey(route)).values()) {
    const engine = engines.get(policies[0]!.engine) ?? (await build(policies[0]!, engineFor));
    // What an engine throws becomes a failure inside the gate, so that it too has a verdict.
    const ask: Decide = (request, options) => askAbout(engine, request, Object.keys(request.questions), options);
    const gated = gate(wrapEngine(engine, ask), lock);
    for (const { question } of policies) byQuestion.set(question, gated);
  }
  const unlocked: Engine = gate(
    wrapEngine({ name: "" } as Engine, async (request) => failedDecision(request, UNLOCKED)),
    lock,
  );
  const gates = [...new Set(byQuestion.values())];
  const shell = {
    name: [...new Set(gates.map(({ name }) => name))].join("+"),
    info: gates.length === 1 ? gates[0]!.info : { provider: "lock", version: winners.map(({ id }) => id).join() },
    ready: async () => void (await Promise.all(gates.map((one) => one.ready?.()))),
    close: () => closeAll(loaded),
  } as Engine;

  const routed = wrapEngine(shell, async (request, decideOptions) => {
    const ids = prepareRequest(request).map(({ id }) => id);
    const parts = [...groupBy(ids, (id) => byQuestion.get(id) ?? unlocked)];
    const decisions = await Promise.all(parts.map(([one, asked]) => askAbout(one, request, asked, decideOptions)));
    const answers = new Map<string, Result>(
      parts.flatMap(([, asked], part) => asked.map((id) => [id, decisions[part]!.answers[id]!] as const)),
    );
    return decisionOf(
      Object.fromEntries(ids.map((id) => [id, answers.get(id)!])),
      decisions.flatMap(({ calls }) => calls),
    );
  });
  return { ...routed, questions: lockedQuestions(lock) } as LoadedGate;
}

function policiesToUse({ policies, questions }: Lock, use: string | undefined, place: string): Policy[] {
  const named = policies.filter(({ engine }) => use === undefined || engine === use);
  if (use !== undefined && named.length === 0) {
    const names = [...new Set(policies.map(({ engine }) => engine))];
    throw usageError(place, `it has no policy for ${quoted(use)}.`, suggest(use, names));
  }
  const wanted = named.filter(({ id, status }) =>
    use === undefined ? questions.some(({ chosen }) => chosen === id) : status !== "advisory",
  );
  if (wanted.length > 0) return wanted;
  const [first] = named;
  const remedy = first?.reason
    ? `${first.engine} on ${quoted(first.question)}: ${first.reason}`
    : "Run `sureline calibrate`.";
  throw usageError(place, "it has no policy that a gate will apply.", remedy);
}

async function build(policy: Policy, engineFor: (stage: Stage) => Promise<Engine>): Promise<Engine> {
  const { route, stages, engine: name } = policy;
  if (
    route
      ? route.rule !== null || stages.length !== route.stages.length
      : stages[0]!.engine !== name || stages.length > 1
  ) {
    throw notGiven(name);
  }
  const engines: Engine[] = [];
  for (const stage of stages) engines.push(await engineFor(stage));
  if (!route) return engines[0]!;
  const greyZone = (route.grey_zone ?? undefined) as [number, number] | undefined;
  return cascade(engines, { name, below: route.below ?? undefined, greyZone });
}

async function savedModel(stage: Stage): Promise<Engine> {
  const { engine: name, model, model_file: file } = stage;
  const loader = own(LOADERS, model?.split("-")[0] ?? "");
  if (!loader || file === null) throw notGiven(name);
  if (!existsSync(file)) {
    const remedy = "Deploy the model with the lock, at the same path relative to it.";
    throw inputError(file, `the lock names this file as the model of ${quoted(name)}, and it is missing.`, remedy);
  }
  return asLocked(await loader(file, { name }), stage);
}

/** An engine loaded from a stage's file. It is closed and refused if the file now holds another model. */
export async function asLocked(engine: Engine, { model, model_file: file }: Stage): Promise<Engine> {
  if (engine.info?.model === model) return engine;
  await engine.close?.();
  const problem = `it holds ${engine.info?.model}, and the lock was made for ${model}.`;
  throw new SurelineError("identity", { place: file!, problem, remedy: "Restore that model, or calibrate again." });
}

function notGiven(name: string): SurelineError {
  const remedy = `Pass it as { engines: [engine] }, with the name ${quoted(name)}.`;
  return usageError(
    "loadGate",
    `the lock needs the engine ${quoted(name)}, which is not a model that bench saved.`,
    remedy,
  );
}

export function lockedQuestions({ questions }: Lock): Questions {
  const worded = questions.flatMap(({ id, type, outcomes, wording }) =>
    wording ? [[id, plainQuestion({ type, outcomes, ...wording } as unknown as PreparedQuestion)] as const] : [],
  );
  return worded.length > 0 ? sealQuestions(Object.fromEntries(worded)) : {};
}
