import { once } from "node:events";
import { createServer, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { SurelineError, systemCode, usageError } from "../core/errors.js";
import { own } from "../core/json.js";
import { type GuardOptions, guard, LOOPBACK } from "./guard.js";
import { Refusal } from "./refusal.js";

export interface ListenOptions extends GuardOptions {
  /** 0 takes any free port. */
  readonly port: number;
  /** The time that a caller has to send its whole request. 10,000 by default. */
  readonly requestTimeoutMs?: number;
  /** Gets only what the guard lets in. It may throw a `Refusal` or a `SurelineError`. */
  handle(request: IncomingMessage, response: ServerResponse): void | Promise<void>;
  /** The JSON that tells of a refusal. `{ error: { code, message } }` by default. */
  errorBody?(refusal: Refusal, request: IncomingMessage): unknown;
  /** Told of anything else that `handle` throws. The caller gets a 500 that says nothing of it. */
  onFault?(error: unknown): void;
}

export interface Listening {
  /** Such as `http://127.0.0.1:8484`. */
  readonly url: string;
  /** Takes no more requests, and gives those under way this long to finish. */
  close(drainMs?: number): Promise<void>;
}

const MAX_CONNECTIONS = 4_096;
/** Longer than clients keep an idle connection, so that none sends on one that is being closed. */
const KEEP_ALIVE_MS = 65_000;
const SWEEP_MS = 20;

/** Starts a guarded HTTP server. */
export async function listen(options: ListenOptions): Promise<Listening> {
  const { host = LOOPBACK, port, requestTimeoutMs = 10_000, errorBody = plainError } = options;
  const check = guard(options);
  if (!Number.isInteger(port) || port < 0 || port > 65_535) {
    throw usageError("--port", `${port} is not a port.`, "Give a whole number up to 65535, or 0 for any free port.");
  }

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      if (!server.listening) response.setHeader("connection", "close");
      const refusal = check(request);
      if (refusal) throw refusal;
      await options.handle(request, response);
    } catch (error) {
      if (response.destroyed) return;
      const refusal = refusalOf(error, options.onFault);
      if (response.headersSent) response.destroy();
      else sendJson(response, refusal.status, errorBody(refusal, request), refusal.headers);
    }
  }

  const limits = {
    requestTimeout: requestTimeoutMs,
    headersTimeout: requestTimeoutMs,
    connectionsCheckingInterval: Math.ceil(requestTimeoutMs / 10),
    keepAliveTimeout: KEEP_ALIVE_MS,
  };
  const server = createServer(limits, respond);
  server.maxConnections = MAX_CONNECTIONS;
  const address = isIPv6(host) ? `[${host}]` : host;
  await once(server.listen(port, host), "listening").catch((error) => {
    throw listenError(`${address}:${port}`, error);
  });

  async function close(drainMs = 0): Promise<void> {
    const sweep = setInterval(() => server.closeIdleConnections(), SWEEP_MS);
    const deadline = setTimeout(() => server.closeAllConnections(), drainMs);
    await new Promise((closed) => server.close(closed));
    clearInterval(sweep);
    clearTimeout(deadline);
  }
  return { url: `http://${address}:${(server.address() as AddressInfo).port}`, close };
}

export function sendJson(response: ServerResponse, status: number, body: unknown, headers?: OutgoingHttpHeaders): void {
  const text = JSON.stringify(body);
  const length = Buffer.byteLength(text);
  response.writeHead(status, { "content-type": "application/json", "content-length": length, ...headers }).end(text);
}

function plainError({ code, message }: Refusal): unknown {
  return { error: { code, message } };
}

function refusalOf(error: unknown, onFault: ListenOptions["onFault"]): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof SurelineError && error.code !== "service") {
    return new Refusal(400, "invalid_request", error.message);
  }
  onFault?.(error);
  return new Refusal(500, "internal_error", "The server failed. Its log says more.");
}

const LISTEN_PROBLEMS: Readonly<Record<string, readonly [problem: string, remedy: string]>> = {
  EADDRINUSE: ["another program is listening there.", "Stop it, or choose another --port."],
  EACCES: ["this user may not listen there.", "Choose a --port above 1023."],
};

function listenError(place: string, error: unknown): SurelineError {
  const code = systemCode(error) ?? "unknown error";
  const other = [`it cannot be listened on (${code}).`, "Give --host an address of this machine."] as const;
  const [problem, remedy] = own(LISTEN_PROBLEMS, code) ?? other;
  return usageError(place, problem, remedy);
}
