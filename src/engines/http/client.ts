import { failure } from "../../core/answer.js";
import type { Reply } from "../../core/define-engine.js";
import type { EngineInfo, Price } from "../../core/engine.js";
import { usageError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { parseObject } from "../../core/json.js";
import { checkPrice, costOf } from "../../core/price.js";
import { endOfTurn } from "../../core/turn.js";
import { VERSION } from "../../core/version.js";
import { type Body, fields } from "../dialects/dialect.js";
import { modelFacts, type Provider } from "../provider.js";
import { type Access, type AccessOptions, resolveAccess } from "./access.js";
import { statusFailure, transportFault } from "./faults.js";
import { fetchTransport, type HttpResponse, headerOf, type Transport, undiciTransport } from "./transport.js";

export interface ClientOptions extends AccessOptions {
  readonly name?: string;
  /** Your name for where it runs. */
  readonly deployment?: string;
  /** For one attempt. 10,000 by default, and more for providers known to be slow. */
  readonly timeoutMs?: number;
  /** Further attempts after a passing fault. 2 by default. */
  readonly retries?: number;
  /** The most requests a second, retries included. */
  readonly rate?: number;
  readonly price?: Price;
  /** Further fields of every request. */
  readonly extraBody?: JsonObject;
  /** Notes for the journal. A `checkpoint` among them names the weights behind the model. */
  readonly details?: JsonObject;
  /** Used in place of undici. */
  readonly fetch?: typeof globalThis.fetch;
}

export const CLIENT_OPTIONS: readonly (keyof ClientOptions)[] = [
  "model",
  "endpoint",
  "apiKey",
  "apiKeyEnv",
  "apiKeyHeader",
  "accountId",
  "accountIdEnv",
  "name",
  "deployment",
  "timeoutMs",
  "retries",
  "rate",
  "price",
  "extraBody",
  "details",
  "fetch",
];

export interface Exchange<Read extends Reply> {
  /** Sent with POST. Without it, the request is a GET. */
  readonly body?: string;
  /** Relative to the endpoint. */
  readonly path?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  read(body: Body): Read;
}

const NOT_JSON = failure("invalid", "invalid_json_response", "The reply is not a JSON object.");
const REQUEST_ID = /^[!-~]{1,200}$/;
/** Local servers take a stand-in such as "ollama", which may well be part of a model's name. */
const SHORTEST_SECRET = 12;
const OWN_FIELDS = [
  "model",
  "state",
  "input",
  "questions",
  "messages",
  "response_format",
  "images",
  "assets",
  "stream",
];

/** One provider's endpoint. It makes single attempts, and gives each its time, its cost and any fault in our words. */
export class HttpClient {
  readonly name: string;
  readonly info: EngineInfo;
  readonly access: Access;
  private readonly headers: Readonly<Record<string, string>>;
  private readonly timeoutMs: number;
  private opening?: Promise<Transport>;

  constructor(
    private readonly provider: Provider,
    private readonly options: ClientOptions,
  ) {
    const { name = provider.name, model = provider.model, details } = options;
    this.name = name;
    this.timeoutMs = options.timeoutMs ?? provider.timeoutMs ?? 10_000;
    if (!(this.timeoutMs > 0 && this.timeoutMs < 2 ** 31)) {
      throw usageError(`engine ${name}`, `${this.timeoutMs} is not a timeout.`, "Give milliseconds, above 0.");
    }
    checkPrice(`engine ${name}`, options.price);
    const taken = OWN_FIELDS.find((field) => options.extraBody?.[field] !== undefined);
    if (taken) throw usageError(`engine ${name}`, `\`extra_body\` cannot set \`${taken}\`.`, "Remove it.");
    this.access = resolveAccess(provider, { ...options, model }, `engine ${name}`);
    this.headers = {
      "content-type": "application/json",
      "user-agent": `sureline/${VERSION}`,
      ...this.access.credentials,
    };
    const facts = modelFacts(provider, model);
    this.info = {
      provider: provider.name,
      model,
      deployment: options.deployment ?? provider.name,
      endpoint: this.access.url.href,
      checkpoint: typeof details?.checkpoint === "string" ? details.checkpoint : undefined,
      echoesAlias: provider.echoesAlias,
      joint: facts.joint ?? provider.joint,
      price: options.price ?? facts.price,
      remote: true,
      details,
    };
  }

  /** Rejects only on cancellation. */
  async send<Read extends Reply>(exchange: Exchange<Read>): Promise<Reply & Partial<Read>> {
    const { problem } = this.access;
    const faulty = (reply: Reply) => reply as Reply & Partial<Read>;
    if (problem) {
      return faulty({ sent: false, failure: failure("unavailable", "no_key", problem.message, { fatal: true }) });
    }
    const { body, signal, timeoutMs = this.timeoutMs } = exchange;
    const url = exchange.path === undefined ? this.access.url : new URL(exchange.path, this.access.url);
    const headers = exchange.headers ? { ...this.headers, ...exchange.headers } : this.headers;
    const transport = await this.open();
    signal?.throwIfAborted();
    const started = performance.now();
    let response: HttpResponse;
    try {
      response = await transport.send({
        method: body === undefined ? "GET" : "POST",
        url,
        headers,
        body,
        timeoutMs,
        signal,
      });
    } catch (error) {
      signal?.throwIfAborted();
      return faulty({ ...transportFault(error, url.host, timeoutMs), latencyMs: performance.now() - started });
    }
    const latencyMs = performance.now() - started;
    await endOfTurn();
    const id = headerOf(response, this.provider.requestIdHeader ?? "x-request-id") ?? headerOf(response, "cf-ray");
    const requestId = id && REQUEST_ID.test(id) && !this.holdsKey(id) ? id : undefined;
    const parsed = response.status < 300 ? parseObject(response.body) : undefined;
    // A gateway that has already sent its 200 reports a later fault in the body.
    const { code } = fields(parsed?.error);
    const status = typeof code === "number" && code >= 400 ? code : response.status;
    if (status >= 300) {
      const fault = statusFailure({ ...response, status }, url.host, this.access.keyRemedy);
      // A request that was turned away is not billed.
      return faulty({ failure: fault, costUsd: 0, latencyMs, requestId });
    }
    if (!parsed) return faulty({ failure: NOT_JSON, latencyMs, requestId });
    const reply = exchange.read(parsed);
    // The reply is new and ours, and copying it would show on the hot path.
    const measured: { -readonly [Key in keyof Reply]: Reply[Key] } = reply;
    if (this.holdsKey(reply.model)) measured.model = null;
    if (this.holdsKey(reply.checkpoint)) measured.checkpoint = undefined;
    measured.costUsd = this.costOf(reply);
    measured.latencyMs = latencyMs;
    measured.requestId = requestId;
    return reply;
  }

  readonly ready = async (): Promise<void> => {
    if (this.access.problem) throw this.access.problem;
    await this.open();
  };

  readonly close = async (): Promise<void> => {
    const closing = this.opening;
    this.opening = undefined;
    await (await closing)?.close();
  };

  /** What a server says of itself is stored, and a careless one may echo the request there. */
  private holdsKey(text: string | null | undefined): boolean {
    const { key = "" } = this.access;
    return key.length >= SHORTEST_SECRET && Boolean(text?.includes(key));
  }

  private open(): Promise<Transport> {
    const { fetch } = this.options;
    this.opening ??= fetch ? Promise.resolve(fetchTransport(fetch)) : undiciTransport(this.access.url.origin);
    return this.opening;
  }

  /** A gateway's own bill comes first, unless it is 0, as when the upstream vendor bills the user directly. */
  private costOf({ costUsd: billed, model, inputTokens = null, outputTokens = null }: Reply): number | null {
    if (billed) return billed;
    const price = this.options.price ?? modelFacts(this.provider, model).price ?? this.info.price;
    return costOf(price, inputTokens, outputTokens) ?? billed ?? null;
  }
}

/** Whether a model may be named, or must be. */
export function checkModel({ modelRule }: Provider, { name, info }: HttpClient): void {
  if (modelRule === "required" && !info.model) {
    throw usageError(`engine ${name}`, `${info.provider} has no default model.`, "Name one in `model`.");
  }
  if (modelRule === "none" && info.model !== undefined) {
    throw usageError(`engine ${name}`, `${info.provider} has no choice of model.`, "Remove `model`.");
  }
}
