/// <reference path="./undici-pool.d.ts" />
import type { Dispatcher } from "undici";
import { LIMITS } from "../../core/limits.js";

export interface HttpRequest {
  readonly method: "GET" | "POST";
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
}

export interface HttpResponse {
  readonly status: number;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: string;
}

/** Sends a request and reads the whole reply. It follows no redirect, and a timeout or a signal ends the call itself. */
export interface Transport {
  send(request: HttpRequest): Promise<HttpResponse>;
  close(): Promise<void>;
}

export class TransportError extends Error {
  constructor(readonly code: "timeout" | "response_too_large") {
    super(code);
  }
}

export async function undiciTransport(origin: string): Promise<Transport> {
  // The package's main entry takes three times as long to load, and sets a global dispatcher.
  const { default: Pool } = await import("undici/lib/dispatcher/pool.js");
  // Connections are not capped, so no request waits in a queue that its latency would include.
  const pool = new Pool(origin, { headersTimeout: 0, bodyTimeout: 0 });
  return {
    send: (request) =>
      new Promise((resolve, reject) => {
        const { method, url, headers, body } = request;
        pool.dispatch({ method, path: url.pathname, headers, body }, new Exchange(request, resolve, reject));
      }),
    close: () => pool.destroy(),
  };
}

/** Collects one reply through undici's lowest-level interface, which makes no streams. */
class Exchange implements Dispatcher.DispatchHandler {
  private controller?: Dispatcher.DispatchController;
  private stopped?: Error;
  private status = 0;
  private headers: HttpResponse["headers"] = {};
  private bytes = 0;
  private readonly chunks: Buffer[] = [];
  private readonly timer: NodeJS.Timeout;
  private readonly cancel = (): void => this.stop(this.request.signal?.reason);

  constructor(
    private readonly request: HttpRequest,
    private readonly resolve: (response: HttpResponse) => void,
    private readonly reject: (error: Error) => void,
  ) {
    this.timer = setTimeout(() => this.stop(new TransportError("timeout")), request.timeoutMs);
    request.signal?.addEventListener("abort", this.cancel);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.controller = controller;
    if (this.stopped) controller.abort(this.stopped);
  }

  onResponseStart(_: Dispatcher.DispatchController, status: number, headers: HttpResponse["headers"]): void {
    this.status = status;
    this.headers = headers;
  }

  onResponseData(_: Dispatcher.DispatchController, chunk: Buffer): void {
    this.bytes += chunk.length;
    if (this.bytes > LIMITS.replyBytes) this.stop(new TransportError("response_too_large"));
    else this.chunks.push(chunk);
  }

  onResponseEnd(): void {
    this.release();
    const body = this.chunks.length === 1 ? this.chunks[0]! : Buffer.concat(this.chunks);
    this.resolve({ status: this.status, headers: this.headers, body: body.toString() });
  }

  onResponseError(_: Dispatcher.DispatchController, error: Error): void {
    this.release();
    this.reject(error);
  }

  private stop(reason: Error): void {
    this.stopped = reason;
    this.release();
    this.reject(reason);
    this.controller?.abort(reason);
  }

  private release(): void {
    clearTimeout(this.timer);
    this.request.signal?.removeEventListener("abort", this.cancel);
  }
}

export function fetchTransport(fetch: typeof globalThis.fetch): Transport {
  async function send({ method, url, headers, body, timeoutMs, signal }: HttpRequest): Promise<HttpResponse> {
    const controller = new AbortController();
    const cancel = (): void => controller.abort(signal?.reason);
    const timer = setTimeout(() => controller.abort(new TransportError("timeout")), timeoutMs);
    signal?.addEventListener("abort", cancel);
    try {
      const response = await fetch(url, { method, headers, body, redirect: "manual", signal: controller.signal });
      const chunks: Uint8Array[] = [];
      let bytes = 0;
      for await (const chunk of response.body ?? []) {
        bytes += chunk.length;
        if (bytes > LIMITS.replyBytes) throw new TransportError("response_too_large");
        chunks.push(chunk);
      }
      const text = Buffer.concat(chunks).toString();
      return { status: response.status, headers: Object.fromEntries(response.headers), body: text };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
    }
  }
  return { send, close: async () => {} };
}

export function headerOf(response: HttpResponse, name: string): string | undefined {
  const value = response.headers[name];
  return (Array.isArray(value) ? value[0] : value)?.trim() || undefined;
}
