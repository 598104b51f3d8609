import { type Failure, failure, isFailure, type Result, valueOfOutcome } from "./answer.js";
import {
  type Call,
  type DecideOptions,
  type Decision,
  type DecisionRequest,
  decisionOf,
  type Engine,
  type EngineInfo,
  type RequestPreview,
} from "./engine.js";
import { isRecord, own, put } from "./json.js";
import { type PreparedQuestion, prepareRequest } from "./prepare.js";
import { checkPrice, costOf } from "./price.js";
import { amountOrNull } from "./ranges.js";
import { thrownText } from "./thrown.js";
import { type Origin, type RawAnswer, validateAnswer } from "./validate.js";

/** A checked request, with only the questions that need a model and only their eligible options. */
export interface Ask extends Pick<DecisionRequest, "state" | "images" | "caseId"> {
  readonly questions: readonly PreparedQuestion[];
}

/** What came of one call. */
export interface Reply extends Partial<Omit<Origin, "engine" | "forced">> {
  /** By question id. */
  readonly answers?: Readonly<Record<string, RawAnswer | Failure>>;
  /** Fails every question. */
  readonly failure?: Failure;
  /** False when the request was turned down here, so that no call is counted. */
  readonly sent?: boolean;
  readonly inputTokens?: number | null;
  readonly outputTokens?: number | null;
  /** Replaces the cost worked out from the price. */
  readonly costUsd?: number | null;
  /** Replaces the time that `answer` took. */
  readonly latencyMs?: number | null;
  readonly requestId?: string;
}

export interface EngineDefinition {
  readonly name: string;
  readonly info?: EngineInfo;
  answer(ask: Ask, options: DecideOptions): Reply | PromiseLike<Reply>;
  ready?(): Promise<void>;
  preview?(ask: Ask): RequestPreview | undefined;
  close?(): Promise<void>;
}

/** Builds an engine from one function. Request checks, forced answers, validation, timing and cost come with it. */
export function defineEngine(definition: EngineDefinition): Engine {
  const { name, info, ready, preview, close } = definition;
  checkPrice(`engine ${name}`, info?.price);

  async function decide(request: DecisionRequest, options: DecideOptions = {}): Promise<Decision> {
    options.signal?.throwIfAborted();
    const questions = prepareRequest(request);
    const ask = askOf(request, questions);
    const started = performance.now();
    let reply: Reply = { sent: false };
    try {
      if (ask.questions.length > 0) {
        const pending = definition.answer(ask, options);
        // Awaiting a finished reply would let other callers' work into its latency.
        reply = (isThenable(pending) ? await pending : pending) ?? {};
      }
    } catch (error) {
      options.signal?.throwIfAborted();
      reply = { failure: thrownFailure(error) };
    }
    return decisionFrom(definition, questions, reply, performance.now() - started);
  }

  function previewRequest(request: DecisionRequest): RequestPreview | undefined {
    const ask = askOf(request, prepareRequest(request));
    return ask.questions.length > 0 ? preview?.(ask) : undefined;
  }

  return { name, info, ready, decide: decide as Engine["decide"], preview: preview && previewRequest, close };
}

export function thrownFailure(error: unknown): Failure {
  return failure("unavailable", "engine_error", thrownText("The engine", error));
}

/** Query builders, and promises from a test runner's other realm, are no instances of `Promise`. */
export function isThenable<T>(value: T | PromiseLike<T>): value is PromiseLike<T> {
  return typeof (value as PromiseLike<T> | null | undefined)?.then === "function";
}

export function isForced(question: Pick<PreparedQuestion, "outcomes">): boolean {
  return question.outcomes.length === 1;
}

function askOf({ state, images, caseId }: DecisionRequest, all: readonly PreparedQuestion[]): Ask {
  const questions = all.some(isForced) ? all.filter((question) => !isForced(question)) : all;
  return { state, images, caseId, questions };
}

const MISSING = failure("invalid", "missing_answer", "The reply holds no answer to this question.");
const MISSHAPEN = failure(
  "invalid",
  "invalid_failure",
  "The engine gave a failure without a kind, a code or a message.",
);

function decisionFrom(
  { name, info }: EngineDefinition,
  questions: readonly PreparedQuestion[],
  reply: Reply,
  elapsedMs: number,
): Decision {
  const origin = originOf(name, info, reply);
  const answers: Record<string, Result> = {};
  let answered = false;
  let failed: Failure | undefined;
  for (const question of questions) {
    if (isForced(question)) {
      const only = { value: valueOfOutcome(question.type, question.outcomes[0]!), probabilities: [1] };
      put(answers, question.id, validateAnswer(question, only, { engine: name, model: null, forced: true }));
      continue;
    }
    const result = resultOf(question, reply.failure ?? own(reply.answers, question.id), origin, info?.decimals);
    put(answers, question.id, result);
    if (result.ok) answered = true;
    // A question that was never sent says nothing of how the call went.
    else if (!failed || failed.kind === "unsupported") failed = result;
  }
  if (reply.sent === false) return decisionOf(answers, []);

  const inputTokens = amountOrNull(reply.inputTokens);
  const outputTokens = amountOrNull(reply.outputTokens);
  const call: Call = {
    engine: name,
    requestedModel: info?.model ?? null,
    model: origin.model,
    status: answered || !failed ? "ok" : failed.kind,
    code: answered ? undefined : failed?.code,
    latencyMs: reply.latencyMs === undefined ? elapsedMs : amountOrNull(reply.latencyMs),
    inputTokens,
    outputTokens,
    costUsd: reply.costUsd === undefined ? costOf(info?.price, inputTokens, outputTokens) : amountOrNull(reply.costUsd),
    requestId: reply.requestId,
  };
  return decisionOf(answers, [call]);
}

/** Validates what an engine gave for a question, which may be anything. */
export function resultOf(question: PreparedQuestion, raw: unknown, origin: Origin, decimals?: number): Result {
  if (!isRecord(raw)) return MISSING;
  if (raw.ok !== false) return validateAnswer(question, raw, origin, decimals);
  return isFailure(raw) ? raw : MISSHAPEN;
}

function originOf(engine: string, info: EngineInfo | undefined, reply: Reply): Origin {
  const checkpoint = reply.checkpoint ?? info?.checkpoint;
  const { model = null, selfReported, truncated } = reply;
  if (!checkpoint && !selfReported && !truncated) return { engine, model };
  return {
    engine,
    model,
    ...(checkpoint && { checkpoint }),
    ...(selfReported && { selfReported }),
    ...(truncated && { truncated }),
  };
}
