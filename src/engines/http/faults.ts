import { type Failure, failure } from "../../core/answer.js";
import type { Reply } from "../../core/define-engine.js";
import { systemCode } from "../../core/errors.js";
import { mebibytes } from "../../core/format.js";
import { isRecord, parseObject } from "../../core/json.js";
import { LIMITS } from "../../core/limits.js";
import { fields } from "../dialects/dialect.js";
import { type HttpResponse, headerOf, TransportError } from "./transport.js";

const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "UND_ERR_CONNECT_TIMEOUT"];

/** A call that brought no whole reply. Whether it was billed is unknown, unless it never connected. */
export function transportFault(error: unknown, host: string, timeoutMs: number): Reply {
  if (error instanceof TransportError && error.code === "response_too_large") {
    return { failure: failure("invalid", error.code, `The reply is over ${mebibytes(LIMITS.replyBytes)}.`) };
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
export function statusFailure(response: HttpResponse, host: string, keyRemedy = "Check the key."): Failure {
  const { status, body } = response;
  const said = `${host} answered HTTP ${status}`;
  const { codes, text, parts } = errorClues(body);
  const has = (...known: string[]): boolean => known.some((code) => codes.includes(code));
  if (status === 403 && body.trimStart().startsWith("<")) {
    return failure("unavailable", "firewall", `${said} with a firewall page. Something in this case set it off.`);
  }
  if (status === 402 || has("billing_error", "insufficient_quota")) {
    return failure("unavailable", "billing", `${said}: no credit is left.`, { fatal: true });
  }
  if (status === 401 || status === 403 || has("authentication_error", "invalid_api_key", "API_KEY_INVALID")) {
    return failure("unavailable", "authentication", `${said}: the key is missing or wrong. ${keyRemedy}`, {
      fatal: true,
    });
  }
  // A gateway quotes the upstream error inside its own message.
  if (status === 413 || has(...TOO_LARGE) || TOO_LARGE.some((code) => text.includes(code))) {
    return failure("unsupported", "too_large", `${said}: the request is too large for it. Shorten the state.`);
  }
  if ([408, 409, 429].includes(status) || (status >= 500 && status !== 501)) {
    const hints = { retryable: headerOf(response, "x-should-retry") !== "false", retryAfterMs: retryAfterMs(response) };
    return status === 429
      ? failure("unavailable", "rate_limited", `${said}. Lower --rate or --concurrency.`, hints)
      : failure("unavailable", "server_error", `${said}. Try again later.`, hints);
  }
  if (has("model_not_found") || UNKNOWN_MODEL.test(text)) {
    return failure("unavailable", "unknown_model", `${said}: it has no such model. Check \`model\`.`, { fatal: true });
  }
  if (status === 501) return failure("unsupported", "rejected", `${said}: its model cannot take this kind of request.`);
  if (status === 400 || status === 422) {
    // A reply that names many parts is repeating the request.
    const subject = parts.length > 0 && parts.length <= 3 ? ` and objects to the ${parts.join(" and the ")}` : "";
    return failure("unsupported", "rejected", `${said}${subject}. Check the model's name and the provider's limits.`);
  }
  return failure("unavailable", "wrong_endpoint", `${said}. Check the endpoint; redirects are not followed.`);
}

const TOO_LARGE = ["max_tokens_exceeded", "context_length_exceeded", "exceed_context_size_error"];
/** At the start only, since further on a message may quote the state. */
const UNKNOWN_MODEL = /^(unknown|invalid|unsupported) model|^(the )?model \S+ (was )?(not found|does not exist)/i;
const REQUEST_PARTS = ["model", "state", "questions", "instructions", "criteria", "options", "levels", "images"];

/** The codes and messages of an error in any provider's shape, and the parts of the request that it names. */
function errorClues(body: string): { codes: unknown[]; text: string; parts: string[] } {
  const top = parseObject(body);
  const faults = top ? [top.detail, top.error, top.errors, top].flat() : [body];
  const details = faults.flatMap((fault) => [fault, fields(fault).details].flat()).map(fields);
  const codes = details.flatMap(({ error_type, type, code, reason }) => [error_type, type, code, reason]);
  const messages = faults.map((fault) => (isRecord(fault) ? (fault.message ?? fault.msg) : fault));
  const text = messages.filter((message) => typeof message === "string").join("\n");
  const places = details.flatMap(({ loc, param }) => [loc, param].flat());
  const words = new Set<unknown>([...places, ...text.slice(0, 200).toLowerCase().split(/\W+/)]);
  return { codes, text, parts: REQUEST_PARTS.filter((part) => words.has(part)) };
}

function retryAfterMs(response: HttpResponse): number | undefined {
  const milliseconds = Number(headerOf(response, "retry-after-ms"));
  if (milliseconds >= 0) return milliseconds;
  const text = headerOf(response, "retry-after");
  const wait = Number.isNaN(Number(text)) ? Date.parse(text ?? "") - Date.now() : Number(text) * 1000;
  return wait >= 0 ? wait : undefined;
}
