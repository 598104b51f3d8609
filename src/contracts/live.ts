import { setMaxListeners } from "node:events";
import type { Answer } from "../core/answer.js";
import type { Decision, Engine } from "../core/engine.js";
import { SurelineError } from "../core/errors.js";
import { put } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import { jev } from "../engines/index.js";
import { isAlias, matchesPinned, namesItsModel } from "../engines/model-names.js";
import { checked } from "../engines/wrappers/checked.js";
import type { ContractCase } from "../formats/jevcheck/contract.js";
import type { Naming, Recorded, ReplayAnswer, Sample } from "../formats/jevcheck/replay.js";
import { isJev, onJevScale } from "./confidence.js";
import type { AnswerSource } from "./options.js";
import { pinnedName, type Role, requireIdentity } from "./pinning.js";
import type { Side, SideContext } from "./side.js";

export async function liveSide(role: Role, source: AnswerSource, context: SideContext): Promise<Side> {
  const pin = (name: string | undefined, provider?: string): string =>
    pinnedName(name, role, context.allowUnpinned, provider);
  // An upgrade is never left to a default: only an engine that the user chose may supply the model.
  const named = source.model === undefined && source.engine !== undefined ? undefined : pin(source.model);
  const engine = await openEngine(source.engine, named, context);
  const close = async (): Promise<void> => engine.close?.();
  try {
    await engine.ready?.();
    const model = pin(named ?? engine.info?.model ?? engine.name, engine.info?.provider);
    const pinned = (named ?? engine.info?.model) === undefined ? undefined : model;
    return { model, replies: () => new Interview(engine, pinned, pin, context).run(), close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function openEngine(
  engine: AnswerSource["engine"],
  model: string | undefined,
  context: SideContext,
): Promise<Engine> {
  const { config, warnings } = context;
  // The caller's own engine is theirs to close.
  if (typeof engine === "object") return { ...checked(engine), close: undefined };
  // As in jevcheck, no file that happens to be in the folder has a say.
  if (engine === undefined && config === undefined) return jev({ model });
  const [{ findEngine, openSelection }, { strayKeys }] = await Promise.all([
    import("../suite/select-engine.js"),
    import("../suite/builders.js"),
  ]);
  const options = { engine: engine ?? "jev", config, onWarning: (warning: string) => warnings.add(warning) };
  const found = await findEngine(options);
  // An embedded engine cannot be asked for a model. The name is then only checked against its replies.
  const settings = { ...found.settings, model };
  const takesModel = model !== undefined && !strayKeys(settings).includes("model");
  return openSelection(takesModel ? { ...found, settings } : found, options);
}

/** Asks one engine every case. The first failure ends it, since no verdict could follow. */
class Interview {
  private readonly naming: Naming;

  constructor(
    private readonly engine: Engine,
    /** Undefined when neither the user nor the engine names one. The engine itself is then what is checked. */
    private readonly model: string | undefined,
    private readonly pin: (name: string) => string,
    private readonly context: SideContext,
  ) {
    this.naming = { provider: engine.info?.provider, echoesAlias: engine.info?.echoesAlias };
  }

  async run(): Promise<Recorded[]> {
    const { contract, repeats = 1, concurrency = 8, signal: outer } = this.context;
    const { cases } = contract;
    const failed = new AbortController();
    const signal = outer ? AbortSignal.any([outer, failed.signal]) : failed.signal;
    setMaxListeners(0, signal);
    const samples = cases.map((): Sample[] => []);
    const total = cases.length * repeats;
    let next = 0;
    const work = async (): Promise<void> => {
      while (next < total && !signal.aborted) {
        const [at, repeat] = [next % cases.length, Math.floor(next++ / cases.length)];
        const one = cases[at]!;
        const decision = await this.engine.decide({ state: one.state, questions: one.questions }, { signal });
        samples[at]![repeat] = this.sampleOf(one, decision);
      }
    };
    const workers = Math.min(concurrency, total);
    await Promise.all(Array.from({ length: workers }, () => work().catch((error) => failed.abort(error))));
    signal.throwIfAborted();
    return samples.map((ofCase) => ({ ...this.naming, samples: ofCase }));
  }

  private sampleOf(one: ContractCase, decision: Decision): Sample {
    const place = (): string => `engine ${this.engine.name}, case ${quoted(one.id)}`;
    const answers: Record<string, ReplayAnswer> = {};
    let model = this.model ?? this.engine.name;
    for (const question of one.prepared) {
      const result = decision.answers[question.id]!;
      if (result.ok) {
        if (!result.forced) model = this.identify(result, place);
        const fromJev = this.naming.provider === "jev" || isJev(model);
        put(answers, question.id, replayAnswer(result, question.outcomes.length, fromJev));
      } else if (one.expectations.some((expected) => expected.question === question)) {
        const problem = `no answer to ${quoted(question.id)} (${result.kind}). ${result.message}`;
        throw new SurelineError("service", { place: place(), problem, remedy: "Nothing was judged or recorded." });
      }
    }
    const tokens = (key: "inputTokens" | "outputTokens"): number | null => decision.calls.at(-1)?.[key] ?? null;
    return { model, usage: { input_tokens: tokens("inputTokens"), output_tokens: tokens("outputTokens") }, answers };
  }

  private identify(answer: Answer, place: () => string): string {
    const { name, info } = this.engine;
    if (this.model === undefined) return this.pin(answer.model?.trim() || name);
    const { checkpoint } = answer;
    // Some servers give one name for all their models, and tell them apart by checkpoint.
    const byCheckpoint =
      checkpoint === this.model && matchesPinned(info?.provider, this.model, answer.model, checkpoint);
    const answered = byCheckpoint ? checkpoint : answer.model?.trim();
    const mustName = info?.model !== undefined && namesItsModel(info.provider);
    if (!answered && (mustName || isAlias(this.model))) {
      const problem = `the reply does not name its model, so it may not be ${quoted(this.model)}'s.`;
      throw new SurelineError("identity", { place: place(), problem, remedy: "Use an endpoint that names it." });
    }
    if (answered) requireIdentity(this.model, answered, this.naming, place);
    if (!answered && info?.model !== undefined) {
      this.context.warnings.add(`${name} does not say which model answered, so that is not checked.`);
    } else if (info?.echoesAlias) {
      this.context.warnings.add(`${name} repeats the model name that it is asked for, so its weights are not checked.`);
    }
    return answered || this.model;
  }
}

function replayAnswer(answer: Answer, outcomes: number, fromJev: boolean): ReplayAnswer {
  if (answer.type === "noul") {
    const { type, noul, value } = answer;
    return noul === null ? { type, noul, value } : { type, noul };
  }
  const rating = {
    confidence: answer.confidence,
    probabilities: answer.probabilities as Readonly<Record<string, number>> | null,
  };
  const given =
    answer.type === "choice"
      ? { type: answer.type, choice: answer.value, ...rating }
      : { type: answer.type, score: answer.score ?? answer.value, ...rating };
  return fromJev && answer.confidence !== null ? given : onJevScale(given, outcomes, answer.probability);
}
