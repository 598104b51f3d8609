import { failure } from "../../core/answer.js";
import type { Reply } from "../../core/define-engine.js";
import { systemCode } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";
import { type HttpResponse, headerOf, TransportError } from "./transport.js";

const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "UND_ERR_CONNECT_TIMEOUT"];

/** A call that brought no whole reply. Whether it was billed is unknown, unless it never connected. */
export function transportFault(error: unknown, host: string, timeoutMs: number): Reply {
  if (error instanceof TransportError && error.code === "response_too_large") {
    return { failure: failure("invalid", error.code, `The reply is over ${LIMITS.replyBytes / 2 ** 20} MiB.`) };
  }
  if (error instanceof TransportError) {
    const message = `${host} did not answer within ${timeoutMs / 1000} s. Raise \`timeout\` if it needs longer.`;
    return { failure: failure("unavailable", "timeout", message, { retryable: true }) };
  }
  const code = systemCode(error) ?? systemCode((error as Error | undefined)?.cause) ?? "no error code";
  const message = `The connection to ${host} failed (${code}). Check that it is running and that the endpoint is right.`;
  return {
    failure: failure("unavailable", "connection", message, { retryable: true }),
    costUsd: NEVER_CONNECTED.includes(code) ? 0 : undefined,
  };
}

/** Reads an error reply for its cause. The body may echo the state or the key, so none of it is passed on. */
export function statusFailure(response: HttpResponse, host: string): NonNullable<Reply["failure"]> {
  const { status, body } = response;
  const said = `${host} answered HTTP ${status}`;
  if (status === 408 || status === 429 || (status >= 500 && status !== 501)) {
    const hints = { retryable: true, retryAfterMs: retryAfterMs(response) };
    return status === 429
      ? failure("unavailable", "rate_limited", `${said}. Lower --rate or --concurrency.`, hints)
      : failure("unavailable", "server_error", `${said}. Try again later.`, hints);
  }
  if (status === 403 && body.trimStart().startsWith("<")) {
    return failure("unavailable", "firewall", `${said} with a firewall page. Something in this case set it off.`);
  }
  if (status === 401 || status === 403) {
    return failure("unavailable", "authentication", `${said}: the key is missing or wrong.`, { fatal: true });
  }
  if (status === 402) return failure("unavailable", "billing", `${said}: no credit is left.`, { fatal: true });
  if (status === 413 || body.includes("max_tokens_exceeded")) {
    return failure("unsupported", "too_large", `${said}: the request is too large for it. Shorten the state.`);
  }
  if (status === 400 || status === 422 || status === 501) {
    return failure("unsupported", "rejected", `${said}. Check the model's name and the limits on questions.`);
  }
  return failure("unavailable", "wrong_endpoint", `${said}. Check the endpoint; redirects are not followed.`);
}

function retryAfterMs(response: HttpResponse): number | undefined {
  const milliseconds = Number(headerOf(response, "retry-after-ms"));
  if (milliseconds >= 0) return milliseconds;
  const text = headerOf(response, "retry-after");
  const wait = Number.isNaN(Number(text)) ? Date.parse(text ?? "") - Date.now() : Number(text) * 1000;
  return wait >= 0 ? wait : undefined;
}
