import { type Failure, failure } from "../../core/answer.js";
import { type Ask, defineEngine, type Reply, thrownFailure } from "../../core/define-engine.js";
import type { DecideOptions, Engine, Price } from "../../core/engine.js";
import { usageError } from "../../core/errors.js";
import { hashOf } from "../../core/identity.js";
import { isRecord, type JsonObject, orderedObject, own } from "../../core/json.js";
import { type PreparedQuestion, plainQuestion } from "../../core/prepare.js";
import type { QuestionType } from "../../core/question.js";
import type { RawAnswer } from "../../core/validate.js";
import { type Body, fields, misfit, modelName, REFUSAL, readAnswers, tokenCount } from "../dialects/dialect.js";
import { statusFailure, transportFault } from "../http/faults.js";
import { type HttpResponse, TransportError } from "../http/transport.js";
import { retry } from "../wrappers/retry.js";

/** A Vercel AI SDK decision model, by shape, so that no version of the SDK is a dependency. */
export interface AiSdkDecisionModel {
  readonly provider: string;
  readonly modelId: string;
  readonly supportedQuestionTypes?: readonly string[];
  doDecide(options: never): PromiseLike<unknown>;
}

export interface AiSdkOptions {
  readonly name?: string;
  /** For one attempt. 30,000 by default. */
  readonly timeoutMs?: number;
  /** Further attempts after a passing fault. 2 by default. */
  readonly retries?: number;
  readonly price?: Price;
  /** True when a language model writes the probabilities. */
  readonly selfReported?: boolean;
  readonly providerOptions?: JsonObject;
}

const SDK_TYPES: Readonly<Record<QuestionType, string>> = { noul: "boolean", choice: "choice", score: "score" };

export function isAiSdkModel(value: unknown): value is AiSdkDecisionModel {
  return typeof fields(value).doDecide === "function";
}

/** An engine from what `provider.decisionModel(id)` returns. A refusal fails only its own question. */
export function fromAiSdk(model: AiSdkDecisionModel, options: AiSdkOptions = {}): Engine {
  if (!isAiSdkModel(model)) {
    throw usageError(
      "fromAiSdk",
      "this is not a decision model.",
      "Pass what a provider's `decisionModel(id)` returns.",
    );
  }
  const { name = model.modelId, timeoutMs = 30_000, price, retries, providerOptions } = options;
  const takes = ({ type }: PreparedQuestion): boolean =>
    model.supportedQuestionTypes?.includes(SDK_TYPES[type]) ?? true;
  const wrongType = failure("unsupported", "unsupported_question_type", `${name} takes no question of this type.`);

  async function answer(ask: Ask, { signal }: DecideOptions): Promise<Reply> {
    const questions = ask.questions.filter(takes);
    if (questions.length === 0) return { sent: false, failure: wrongType };
    const timeout = AbortSignal.timeout(timeoutMs);
    const abortSignal = signal ? AbortSignal.any([signal, timeout]) : timeout;
    let result: Body;
    try {
      result = fields(
        await model.doDecide({ ...callOf({ ...ask, questions }), providerOptions, abortSignal } as never),
      );
    } catch (error) {
      signal?.throwIfAborted();
      return faultOf(timeout.aborted ? new TransportError("timeout") : error, name, timeoutMs);
    }
    const given = fields(result.answers);
    const metadata = Object.values(fields(result.providerMetadata)).map(fields);
    const confidences = fields(metadata.find(({ confidence }) => confidence)?.confidence);
    const [usage, response] = [fields(result.usage), fields(result.response)];
    return {
      failure:
        ask.images?.length && droppedImages(result.warnings)
          ? failure("unsupported", "images", `${name} takes no images.`)
          : undefined,
      answers: readAnswers(ask.questions, (question) =>
        takes(question) ? readAnswer(question, own(given, question.id), own(confidences, question.id)) : wrongType,
      ),
      model: modelName(response.modelId),
      requestId: modelName(response.id) ?? undefined,
      selfReported: options.selfReported || undefined,
      inputTokens: tokenCount(usage.inputTokens),
      outputTokens: tokenCount(usage.outputTokens),
    };
  }

  const version = hashOf([model.provider, providerOptions]);
  const info = { provider: "ai-sdk", deployment: model.provider, model: model.modelId, price, remote: true, version };
  return retry(defineEngine({ name, info, answer }), { retries });
}

function callOf({ state, images = [], questions }: Ask): object {
  const files = images.map(({ mediaType, base64 }) => ({
    type: "file",
    mediaType,
    data: { type: "data", data: base64 },
  }));
  return {
    state: [typeof state === "string" ? { type: "text", text: state } : { type: "json", value: state }, ...files],
    questions: orderedObject(questions.map((one) => [one.id, { ...plainQuestion(one), type: SDK_TYPES[one.type] }])),
  };
}

function readAnswer({ type }: PreparedQuestion, answer: unknown, confidence: unknown): RawAnswer | Failure | undefined {
  if (!isRecord(answer)) return undefined;
  const fault = misfit(answer, SDK_TYPES[type], type === "noul" ? "probability" : type);
  if (fault) return fault;
  if (type === "noul") return { noul: answer.probability, confidence };
  const { choice, score, probabilities } = answer;
  return type === "choice" ? { value: choice, probabilities, confidence } : { score, probabilities, confidence };
}

function droppedImages(warnings: unknown): boolean {
  const isAboutImages = ({ type, feature }: Body): boolean =>
    type === "unsupported" && /image|file/i.test(String(feature));
  return Array.isArray(warnings) && warnings.map(fields).some(isAboutImages);
}

/** The SDK's errors hold the request and the reply, so only their kind is passed on. */
function faultOf(error: unknown, name: string, timeoutMs: number): Reply {
  const { name: kind, statusCode: status, responseHeaders, responseBody } = fields(error);
  const is = (pattern: RegExp): boolean => typeof kind === "string" && pattern.test(kind);
  if (typeof status === "number" && status >= 300) {
    const headers = fields(responseHeaders) as HttpResponse["headers"];
    return { failure: statusFailure({ status, headers, body: String(responseBody ?? "") }, name), costUsd: 0 };
  }
  if (typeof status === "number" || is(/InvalidResponseData|TypeValidation|JSONParse/)) {
    return { failure: failure("invalid", "invalid_response", "The AI SDK could not read the reply.") };
  }
  if (error instanceof TransportError || is(/APICall/)) return transportFault(error, name, timeoutMs);
  if (is(/Refusal/)) return { failure: REFUSAL };
  if (is(/LoadAPIKey/)) {
    const message = `${name} has no key. Set the variable that its AI SDK provider reads.`;
    return { sent: false, failure: failure("unavailable", "no_key", message, { fatal: true }) };
  }
  if (!is(/Unsupported|InvalidArgument/)) return { failure: thrownFailure(error) };
  return {
    sent: false,
    failure: failure("unsupported", "rejected", `The AI SDK would not send this to ${name} (${kind}).`),
  };
}
