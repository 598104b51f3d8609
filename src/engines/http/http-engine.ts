import type { Failure } from "../../core/answer.js";
import { type Ask, defineEngine, type Reply } from "../../core/define-engine.js";
import type { DecideOptions, Engine } from "../../core/engine.js";
import { hashOf } from "../../core/identity.js";
import { checkNames } from "../../core/options.js";
import type { QuestionType } from "../../core/question.js";
import { requireWhole } from "../../core/ranges.js";
import { perQuestionSet, readAnswers } from "../dialects/dialect.js";
import type { LlmWire } from "../dialects/llm.js";
import { modelFacts, type Provider, type ProviderLimits } from "../provider.js";
import { rateLimit } from "../wrappers/rate-limit.js";
import { retry } from "../wrappers/retry.js";
import { CLIENT_OPTIONS, type ClientOptions, checkModel, HttpClient } from "./client.js";
import { bodyFault, screenQuestions, stateFault } from "./limits.js";
import { CheckpointWatch } from "./model-list.js";

export interface HttpEngineOptions extends ClientOptions {
  /** Decimal places that it rounds probabilities to. */
  readonly decimals?: number;
  /** The model's window, for a server that cuts longer input without saying so. A state that may not fit is refused. */
  readonly contextTokens?: number;
  /** Questions of other types fail as unsupported, and are not sent. */
  readonly questionTypes?: readonly QuestionType[];
  /** The most options of a choice, for a server whose model takes more or fewer than its preset says. */
  readonly maxOptions?: number;
}

export type LlmOptions = HttpEngineOptions &
  Pick<LlmWire, "answerMode" | "normalizeProbabilities" | "structuredOutputs">;

const OPTIONS: readonly (keyof LlmOptions)[] = [
  ...CLIENT_OPTIONS,
  "decimals",
  "contextTokens",
  "questionTypes",
  "maxOptions",
  "answerMode",
  "normalizeProbabilities",
  "structuredOutputs",
];

/** What there is to send, and the questions that will not be. */
interface Draft {
  readonly ask: Ask;
  readonly body?: string;
  readonly failure?: Failure;
  readonly refused?: Readonly<Record<string, Failure>>;
}

/** An engine that speaks a provider's dialect over HTTP. */
export function httpEngine(provider: Provider, options: LlmOptions = {}): Engine {
  checkNames(provider.name, options, OPTIONS);
  requireWhole("decimals", options.decimals, 1, 6);
  requireWhole("contextTokens", options.contextTokens, 1);
  requireWhole("maxOptions", options.maxOptions, 2);
  const client = new HttpClient(provider, options);
  checkModel(provider, client);
  const { name, info, ready, close } = client;
  const { extraBody, answerMode, normalizeProbabilities, structuredOutputs, retries, rate } = options;
  const manner = { answerMode, normalizeProbabilities, structuredOutputs };
  const extra = { ...provider.style?.extra, ...extraBody };
  const codec = provider.dialect.client({ ...provider.style, ...manner, model: info.model, extra });
  const limits = limitsOf(provider, info.model, options);
  const screen = perQuestionSet((questions) => screenQuestions(questions, limits, name, info.joint));
  const watch = provider.discovery === "checkpoint" && !info.checkpoint ? new CheckpointWatch(client) : undefined;

  function draft(whole: Ask): Draft {
    const { questions, refused, tokens, failure: tooMany } = screen(whole.questions);
    const ask = refused ? { ...whole, questions } : whole;
    const fault = tooMany ?? stateFault(ask, tokens, limits, name);
    if (fault || questions.length === 0) return { ask, failure: fault, refused };
    const body = codec.encode(ask);
    const failure = bodyFault(body, limits, name);
    return { ask, body: failure ? undefined : body, failure, refused };
  }

  async function answer(whole: Ask, { signal }: DecideOptions): Promise<Reply> {
    const { ask, body, failure, refused } = draft(whole);
    const headers = ask.images?.length ? provider.imageHeaders : undefined;
    let reply: Reply =
      body === undefined
        ? { sent: false, failure }
        : await client.send({ body, headers, signal, read: (given) => codec.decode(given, ask) });
    // The estimate can be too low. A count that fills the window shows that it was.
    const shared = info.joint || ask.questions.length === 1;
    if (limits.contextTokens && shared && (reply.inputTokens ?? 0) >= limits.contextTokens) {
      reply = { ...reply, truncated: true };
    }
    if (watch && reply.answers) reply = { ...reply, checkpoint: await watch.current() };
    else if (reply.failure?.retryable) watch?.forget();
    if (!refused) return reply;
    const { failure: common, answers } = reply;
    const sent = common ? readAnswers(ask.questions, () => common) : answers;
    return { ...reply, failure: undefined, answers: { ...sent, ...refused } };
  }

  const decimals = options.decimals ?? provider.decimals;
  const engine = defineEngine({
    name,
    info: { ...info, decimals, version: versionOf(options, manner) },
    answer,
    preview(ask) {
      const { body } = draft(ask);
      return body === undefined ? undefined : { url: client.access.url.href, body };
    },
    ready,
    close,
  });
  return retry(rate === undefined ? engine : rateLimit(engine, { perSecond: rate }), { retries });
}

function limitsOf(provider: Provider, model: string | undefined, options: HttpEngineOptions): ProviderLimits {
  const { limits = {} } = provider;
  return {
    ...limits,
    types: options.questionTypes,
    options: options.maxOptions ?? limits.options,
    contextTokens: options.contextTokens ?? modelFacts(provider, model).contextTokens ?? limits.contextTokens,
  };
}

/** The settings, beside model and endpoint, that change what is asked or how a reply is judged. */
function versionOf(
  { extraBody, contextTokens, questionTypes, maxOptions }: HttpEngineOptions,
  manner: object,
): string | undefined {
  // How long Ollama keeps a model loaded changes no answer.
  const settings = { ...extraBody, keep_alive: undefined, ...manner, contextTokens, questionTypes, maxOptions };
  return Object.values(settings).some((value) => value !== undefined) ? hashOf(settings) : undefined;
}
