import type { Failure } from "../core/answer.js";
import type { Reply } from "../core/define-engine.js";
import { type Call, type DecideOptions, decisionOf, type EngineInfo, type RequestPreview } from "../core/engine.js";
import { checkNames } from "../core/options.js";
import { costOf } from "../core/price.js";
import { type ChatRequest, type ChatWire, readChat, writeChat } from "./dialects/chat.js";
import { CLIENT_OPTIONS, type ClientOptions, checkModel, HttpClient } from "./http/client.js";
import { PROVIDERS } from "./providers.js";
import { pacer } from "./wrappers/rate-limit.js";
import { retrier } from "./wrappers/retry.js";

export { type ChatMessage, type ChatRequest, UNTRUSTED_RULE, untrustedMessage } from "./dialects/chat.js";

export interface ChatOptions extends ClientOptions, Pick<ChatWire, "structuredOutputs"> {
  readonly model: string;
}

/** The object that the model wrote, not yet checked against the schema, or a failure. Either way, every attempt. */
export type ChatResult = ({ readonly ok: true; readonly value: Readonly<Record<string, unknown>> } | Failure) & {
  readonly model: string | null;
  readonly calls: readonly Call[];
  readonly latencyMs: number | null;
  readonly costUsd: number | null;
};

export interface Chat {
  readonly name: string;
  readonly info: EngineInfo;
  /** Rejects only on cancellation. */
  complete(request: ChatRequest, options?: DecideOptions): Promise<ChatResult>;
  preview(request: ChatRequest): RequestPreview;
  ready(): Promise<void>;
  close(): Promise<void>;
}

/** Has an OpenAI-compatible chat endpoint fill a JSON Schema, under the `llm` engine's rules for keys and retries. */
export function chat(options: ChatOptions): Chat {
  checkNames("llm", options, [...CLIENT_OPTIONS, "structuredOutputs"]);
  const client = new HttpClient(PROVIDERS.llm, options);
  checkModel(PROVIDERS.llm, client);
  const { name, info, ready, close } = client;
  const wire = { model: info.model, extra: options.extraBody, structuredOutputs: options.structuredOutputs };
  const persist = retrier(options);
  const pace = options.rate === undefined ? undefined : pacer(options.rate);

  async function complete(request: ChatRequest, { signal }: DecideOptions = {}): Promise<ChatResult> {
    const body = writeChat(request, wire);
    async function attempt() {
      await pace?.(signal);
      return client.send({ body, signal, read: readChat });
    }
    const replies = await persist(attempt, ({ failure }) => (failure?.retryable ? failure : undefined), signal);
    const { calls, latencyMs, costUsd } = decisionOf({}, replies.filter(({ sent }) => sent !== false).map(callOf));
    const { failure, value, model = null } = replies.at(-1)!;
    return { ...(failure ?? { ok: true, value: value! }), model, calls, latencyMs, costUsd };
  }

  function callOf({ failure, model = null, inputTokens = null, outputTokens = null, ...reply }: Reply): Call {
    return {
      engine: name,
      requestedModel: options.model,
      model,
      status: failure?.kind ?? "ok",
      code: failure?.code,
      latencyMs: reply.latencyMs ?? null,
      inputTokens,
      outputTokens,
      costUsd: reply.costUsd ?? costOf(info.price, inputTokens, outputTokens),
      requestId: reply.requestId,
    };
  }

  const preview = (request: ChatRequest) => ({ url: client.access.url.href, body: writeChat(request, wire) });
  return { name, info, complete, preview, ready, close };
}
