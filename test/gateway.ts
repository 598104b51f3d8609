import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type ServeOptions, serve } from "../src/server/index.js";
import { scratch } from "./scratch.js";
import { serve as serveUpstream, systemOneReply } from "./server.js";

type Handler = Parameters<typeof serveUpstream>[0];

export function journalEvents(folder: string, name: string) {
  const lines = readdirSync(folder).flatMap((file) => readFileSync(join(folder, file), "utf8").trimEnd().split("\n"));
  return lines.map((line) => JSON.parse(line)).filter(({ event }) => event === name);
}

/** A gateway for one test. */
export async function startGateway(options: ServeOptions) {
  const journal = scratch();
  const warnings: string[] = [];
  const gateway = await serve({ journal, port: 0, onWarning: (warning) => warnings.push(warning), ...options });
  onTestFinished(gateway.close);
  /** Posts text and bytes as they are, and anything else as JSON. Without a body it is a GET. */
  async function call(path: string, sent?: unknown, init: RequestInit = {}) {
    const raw =
      sent === undefined || typeof sent === "string" || sent instanceof Uint8Array || sent instanceof FormData;
    const body = (raw ? sent : JSON.stringify(sent)) as RequestInit["body"];
    const response = await fetch(gateway.url + path, { method: sent === undefined ? "GET" : "POST", body, ...init });
    const text = await response.text();
    return { status: response.status, headers: Object.fromEntries(response.headers), text, body: JSON.parse(text) };
  }
  return { ...gateway, call, warnings, events: (name: string) => journalEvents(journal, name) };
}

/** Answers yes, the first option, and level 0, each at 0.9. */
export const firstOutcome: Handler = (request) =>
  systemOneReply(request, (id) => Object.keys(request.body.questions[id].criteria ?? { true: null })[0]);

/** A gateway in front of a Jev on loopback, which is asked once for each request. */
export async function gatewayToJev(handle = firstOutcome, options: ServeOptions = {}, settings: object = {}) {
  const upstream = await serveUpstream(handle);
  const jev = { provider: "jev", model: "jev-1.14.0", endpoint: upstream.endpoint, retries: 0, ...settings };
  process.env.GATEWAY_TEST_KEY = "upstream-secret";
  const engines = { jev: { ...jev, api_key_env: "GATEWAY_TEST_KEY" } };
  const suite = join(scratch({ "suite.json": JSON.stringify({ engines }) }), "suite.json");
  return { upstream, ...(await startGateway({ suite, ...options })) };
}
