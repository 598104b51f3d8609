import { failure } from "../../core/answer.js";
import { type Ask, defineEngine, type Reply } from "../../core/define-engine.js";
import type { DecideOptions, Engine, EngineInfo, Price } from "../../core/engine.js";
import { isRecord, type JsonObject } from "../../core/json.js";
import { VERSION } from "../../core/version.js";
import type { Provider } from "../providers.js";
import { rateLimit } from "../wrappers/rate-limit.js";
import { retry } from "../wrappers/retry.js";
import { type AccessOptions, resolveAccess } from "./access.js";
import { statusFailure, transportFault } from "./faults.js";
import { fetchTransport, type HttpResponse, headerOf, type Transport, undiciTransport } from "./transport.js";

export interface HttpEngineOptions extends AccessOptions {
  readonly name?: string;
  readonly model?: string;
  readonly deployment?: string;
  /** For one attempt. 10,000 by default. */
  readonly timeoutMs?: number;
  /** Further attempts after a passing fault. 2 by default. */
  readonly retries?: number;
  /** The most requests a second, retries included. */
  readonly rate?: number;
  readonly price?: Price;
  readonly decimals?: number;
  readonly details?: JsonObject;
  /** Used in place of undici. */
  readonly fetch?: typeof globalThis.fetch;
}

/** An engine that speaks a provider's dialect over HTTP. */
export function httpEngine(provider: Provider, options: HttpEngineOptions = {}): Engine {
  const { name = provider.name, model = provider.model, timeoutMs = 10_000, retries, rate } = options;
  const { url, key, problem } = resolveAccess(provider, options, `engine ${name}`);
  const headers = {
    "content-type": "application/json",
    "user-agent": `sureline/${VERSION}`,
    ...(key && { authorization: `Bearer ${key}` }),
  };
  let opening: Promise<Transport> | undefined;
  const open = (): Promise<Transport> => {
    opening ??= options.fetch ? Promise.resolve(fetchTransport(options.fetch)) : undiciTransport(url.origin);
    return opening;
  };

  async function answer(ask: Ask, { signal }: DecideOptions): Promise<Reply> {
    if (problem) return { sent: false, failure: failure("unavailable", "no_key", problem.message, { fatal: true }) };
    if (ask.images?.length)
      return { sent: false, failure: failure("unsupported", "images", `${name} takes no images.`) };
    const body = provider.dialect.encode(ask, model);
    const transport = await open();
    signal?.throwIfAborted();
    const started = performance.now();
    let response: HttpResponse;
    try {
      response = await transport.send({ method: "POST", url, headers, body, timeoutMs, signal });
    } catch (error) {
      signal?.throwIfAborted();
      return { ...transportFault(error, url.host, timeoutMs), latencyMs: performance.now() - started };
    }
    const latencyMs = performance.now() - started;
    const requestId = provider.requestIdHeader && headerOf(response, provider.requestIdHeader);
    return { latencyMs, requestId, ...readResponse(provider, ask, response, url.host) };
  }

  const engine = defineEngine({
    name,
    info: infoOf(provider, { ...options, model }, url),
    answer,
    preview: (ask) => ({ url: url.href, body: provider.dialect.encode(ask, model) }),
    async ready() {
      if (problem) throw problem;
      await open();
    },
    async close() {
      const closing = opening;
      opening = undefined;
      await (await closing)?.close();
    },
  });
  return retry(rate === undefined ? engine : rateLimit(engine, { perSecond: rate }), { retries });
}

function readResponse(provider: Provider, ask: Ask, response: HttpResponse, host: string): Reply {
  // A request that was turned away is not billed.
  if (response.status >= 300) return { failure: statusFailure(response, host), costUsd: 0 };
  let body: unknown;
  try {
    body = JSON.parse(response.body);
  } catch {
    // Falls through to the failure below: the parser's message would quote the body.
  }
  if (isRecord(body)) return provider.dialect.decode(body, ask);
  return { failure: failure("invalid", "invalid_json_response", "The reply is not a JSON object.") };
}

function infoOf(provider: Provider, options: HttpEngineOptions, url: URL): EngineInfo {
  const checkpoint = options.details?.checkpoint;
  return {
    provider: provider.name,
    model: options.model,
    deployment: options.deployment ?? provider.name,
    endpoint: url.href,
    checkpoint: typeof checkpoint === "string" ? checkpoint : undefined,
    echoesAlias: provider.echoesAlias,
    price: options.price ?? provider.price,
    decimals: options.decimals ?? provider.decimals,
    remote: true,
    details: options.details,
  };
}
