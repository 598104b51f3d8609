import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { inputError, SurelineError, systemCode, usageError } from "../../core/errors.js";
import { parseObject } from "../../core/json.js";
import { isLoopback } from "../../engines/http/access.js";
import { undiciTransport } from "../../engines/http/transport.js";
import { fileSize } from "../../formats/records/index.js";

/** One case, to be run once. */
export interface Turn {
  readonly id: string;
  readonly prompt: string;
  /** Whether to use the decision model this time. */
  readonly decisions: boolean;
  readonly repeat: number;
  /** New for each turn, to name a fresh conversation. */
  readonly session: string;
  /** Aborted when the time is up. */
  readonly signal: AbortSignal;
}

/** A reply, with whatever the application knows of what it used. The keys are the same over HTTP. */
export interface TurnReply {
  readonly reply: string;
  /** The application's own check, which replaces the case's keywords. */
  readonly correct?: boolean;
  readonly llm_calls?: number;
  readonly tokens?: number;
  readonly cost_usd?: number;
  /** Calls to the decision model, and how many of them ended in the application's usual way after all. */
  readonly decisions?: number;
  readonly fallbacks?: number;
  readonly decision_ms?: number;
}

/** The application under test. A module exports these by name. */
export interface Application<Context = unknown> {
  /** Prepares a fresh conversation. It is timed apart. */
  setup?(turn: Turn): Context | Promise<Context>;
  run(turn: Turn, context: Context): string | TurnReply | Promise<string | TurnReply>;
  teardown?(context: Context): unknown;
  close?(): unknown;
}

/** A failure whose `code` is ours, and so safe to store. */
export class TurnError extends Error {
  constructor(readonly code: string) {
    super(code);
  }
}

export interface Endpoints {
  readonly setupUrl?: string;
  /** The environment variable that holds a bearer token. */
  readonly tokenEnv?: string;
}

export async function openApplication(source: string, endpoints: Endpoints): Promise<Application> {
  if (/^https?:\/\//i.test(source)) return overHttp(source, endpoints);
  if (endpoints.setupUrl !== undefined || endpoints.tokenEnv !== undefined) {
    throw usageError(source, "a module takes no set-up URL or token.", "Export a `setup` function from it.");
  }
  await fileSize(source);
  const exported = await import(pathToFileURL(resolve(source)).href).catch((cause) => {
    const problem = `it could not be loaded (${systemCode(cause) ?? cause?.name}).`;
    const remedy = "Run it with `node` to see why. TypeScript needs compiling first, or NODE_OPTIONS=--import=tsx.";
    throw new SurelineError("input", { place: source, problem, remedy }, { cause });
  });
  const whole = typeof exported.default === "function" ? { ...exported, run: exported.default } : exported.default;
  const application = typeof exported.run === "function" ? exported : whole;
  if (typeof application?.run === "function") return application;
  throw inputError(source, "it exports no `run` function.", "Export `run(turn)`, which returns the reply.");
}

async function overHttp(address: string, { setupUrl, tokenEnv }: Endpoints): Promise<Application> {
  const [url, setup] = [urlOf(address, "app"), setupUrl === undefined ? undefined : urlOf(setupUrl, "set-up URL")];
  if (setup && setup.origin !== url.origin) {
    throw usageError("set-up URL", "it is on another server than the application.", `Use a path on ${url.origin}.`);
  }
  const headers = { "content-type": "application/json", ...authorization(tokenEnv, url) };
  const transport = await undiciTransport(url.origin);
  async function post(to: URL, { signal, ...turn }: Turn): Promise<string> {
    // The runner keeps the time, and ends the call through the signal.
    const request = { url: to, headers, body: JSON.stringify(turn), timeoutMs: 2 ** 31 - 1, signal };
    const { status, body } = await transport.send({ method: "POST", ...request });
    if (status < 200 || status > 299) throw new TurnError(`http_${status}`);
    return body;
  }
  return {
    setup: setup && ((turn) => post(setup, turn)),
    async run(turn) {
      const reply = parseObject(await post(url, turn));
      if (reply) return reply as unknown as TurnReply;
      throw new TurnError("invalid_reply");
    },
    close: () => transport.close(),
  };
}

function urlOf(address: string, place: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search) return url;
  throw usageError(place, "this is not a plain http or https URL.", "Give one with no password and no query string.");
}

function authorization(variable: string | undefined, url: URL): { authorization?: string } {
  if (variable === undefined) return {};
  const token = process.env[variable]?.trim();
  if (!token)
    throw usageError("token", "the variable that you named is not set.", "Give a variable's name, not its value.");
  if (url.protocol === "http:" && !isLoopback(url.hostname)) {
    throw usageError("token", "plain http would show it to the network.", "Use https.");
  }
  return { authorization: `Bearer ${token}` };
}
