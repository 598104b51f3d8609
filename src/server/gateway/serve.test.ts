import { once } from "node:events";
import { connect } from "node:net";
import { gzipSync } from "node:zlib";
import zstd from "@foxglove/wasm-zstd";
import { describe, expect, it, vi } from "vitest";
import { startSureline, sureline } from "../../../test/cli.js";
import { firstOutcome, gatewayToJev, journalEvents, startGateway } from "../../../test/gateway.js";
import { scratch } from "../../../test/scratch.js";
import { serve as serveUpstream } from "../../../test/server.js";
import { readBody } from "../body.js";
import { listen } from "../listen.js";

const PATH = "/v1/systemone";
const desk = { type: "choice", instructions: "Desk?", criteria: { billing: null, other: null } };
const REQUEST = { state: "Private words", questions: { desk } };
const encoded = (encoding) => ({ headers: { "content-encoding": encoding } });

/** An upstream that answers only when told to. */
function held() {
  const waiting = [];
  const handle = (request, response) =>
    new Promise((resolve) => waiting.push({ response, release: () => resolve(firstOutcome(request, response)) }));
  return { handle, next: () => vi.waitUntil(() => waiting.shift(), { timeout: 10_000 }) };
}

describe("an upstream failure", () => {
  it.each([
    [401, 502, "upstream_authentication", "false"],
    [402, 502, "upstream_billing", "false"],
    [404, 502, "upstream_wrong_endpoint", "false"],
    [413, 422, "too_large", "false"],
    [429, 429, "upstream_rate_limited", "true"],
    [529, 503, "upstream_server_error", "true"],
    [200, 502, "upstream_missing_answer", "false"],
  ])("%i becomes %i %s, is journalled and leaks nothing", async (given, status, code, retry) => {
    const echo = (request, response) =>
      response.writeHead(given).end(JSON.stringify([request].map(({ text, headers }) => ({ text, headers }))[0]));
    const { call, events, warnings } = await gatewayToJev(echo);
    const reply = await call(PATH, REQUEST);
    expect([reply.status, reply.body.detail.error_type, reply.headers["x-should-retry"]]).toEqual([
      status,
      code,
      retry,
    ]);
    expect(reply.text + warnings).not.toMatch(/upstream-secret|Private/);
    expect(events("decision")).toMatchObject([{ id: reply.body.sureline.id }]);
  });

  it("passes on Retry-After", async () => {
    const { call } = await gatewayToJev((_, response) => response.writeHead(429, { "retry-after-ms": "1500" }).end());
    expect((await call(PATH, REQUEST)).headers).toMatchObject({ "retry-after": "2", "retry-after-ms": "1500" });
  });

  it("is a 504 when it is a timeout", async () => {
    const { call } = await gatewayToJev(held().handle, {}, { timeout: 0.05 });
    expect((await call(PATH, REQUEST)).status).toBe(504);
  });
});

describe("bodies", () => {
  const bytes = Buffer.from(JSON.stringify(REQUEST));

  it("are decoded from gzip and zstd, up to the limit", async () => {
    await zstd.isLoaded;
    const { call } = await gatewayToJev(undefined, { maxBody: 0.01 });
    const padded = Buffer.concat([bytes, Buffer.alloc(20_000, " ")]);
    const statuses = async (encoding, ...bodies) =>
      (await Promise.all(bodies.map((body) => call(PATH, body, encoded(encoding))))).map(({ status }) => status);
    expect(await statuses("gzip", gzipSync(bytes), gzipSync(padded), bytes)).toEqual([200, 413, 400]);
    expect(await statuses("zstd", zstd.compress(bytes), zstd.compress(padded), bytes)).toEqual([200, 400, 400]);
    expect(await statuses("identity", bytes, padded)).toEqual([200, 413]);
    expect(await statuses("br", bytes)).toEqual([415]);
    const stream = { body: new Blob([padded]).stream(), method: "POST", duplex: "half" };
    expect((await call(PATH, "", stream)).status).toBe(413);
  });

  it("may declare a zstd window of a gigabyte, which is not allocated", async () => {
    const { call } = await gatewayToJev();
    const head = Buffer.from("28b52ffd00a0000000", "hex");
    head.writeUIntLE((bytes.length << 3) | 1, 6, 3);
    const before = process.memoryUsage().external;
    expect((await call(PATH, Buffer.concat([head, bytes]), encoded("zstd"))).status).toBe(200);
    expect(process.memoryUsage().external - before).toBeLessThan(2 ** 27);
  });

  it.each([
    ["nested_too_deep", `{"state":${"[".repeat(1e6)}`],
    ["invalid_json", '{"state": Private'],
    ["invalid_json", "[]"],
    ["invalid_json", Buffer.from('{"state":"\xff"}', "latin1")],
    ["questions_too_large", { ...REQUEST, questions: { desk: { ...desk, instructions: "x".repeat(2 ** 20) } } }],
  ])("are refused as %s", async (code, body) => {
    const reply = await (await gatewayToJev()).call(PATH, body);
    expect(reply.body.detail.error_type).toBe(code);
    expect(reply.text).not.toContain("Private");
  });

  it("may hold brackets in text", async () => {
    const { call } = await gatewayToJev();
    expect((await call(PATH, { ...REQUEST, state: `\\"${"[".repeat(100)}` })).status).toBe(200);
  });

  it("that never end get a 408", async () => {
    const server = await listen({ port: 0, requestTimeoutMs: 100, handle: (request) => readBody(request, 100) });
    const socket = connect(Number(new URL(server.url).port), "127.0.0.1");
    socket.write("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{");
    expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 408/);
    await server.close();
  });
});

describe("the server", () => {
  it("turns away pages and callers without the token, in each dialect's shape", async () => {
    const token = "0123456789abcdef";
    const { call, upstream } = await gatewayToJev(undefined, { token });
    const authorization = `Bearer ${token}`;
    expect((await call(PATH, REQUEST)).body.detail.error_type).toBe("authentication_error");
    const fromPage = { headers: { authorization, origin: "https://page.example" } };
    expect((await call("/v1/decisions", REQUEST, fromPage)).body.error.code).toBe("foreign_origin");
    expect(upstream.requests).toEqual([]);
    expect((await call(PATH, REQUEST, { headers: { authorization } })).status).toBe(200);
    expect((await call("/health")).body).toEqual({ status: "ok", in_flight: 0, journal_failures: 0 });
  });

  it("refuses overload at once, and cancels the upstream call of a caller that hangs up", async () => {
    const { handle, next } = held();
    const { call, events } = await gatewayToJev(handle, { concurrency: 1 });
    const caller = new AbortController();
    const first = call(PATH, REQUEST, { signal: caller.signal }).catch(() => {});
    const { response } = await next();
    expect(await call(PATH, REQUEST)).toMatchObject({ status: 429, headers: { "retry-after": "1" } });
    caller.abort();
    await Promise.all([first, once(response, "close")]);
    expect(events("decision")).toMatchObject([{ answers: [{ code: "cancelled" }] }]);
    expect((await call("/health")).body.in_flight).toBe(0);
  });

  it("keeps the inputs of the audit sample, and journals a shadow", async () => {
    const draws = [0.9, 0.1];
    const audit = { probability: 0.5, recordInputs: true, random: () => draws.shift() };
    const { call, events, close } = await gatewayToJev(undefined, { audit, shadow: "lexical" });
    const notes = [(await call(PATH, REQUEST)).body.sureline, (await call(PATH, REQUEST)).body.sureline];
    await close();
    expect(notes.map(({ sampled }) => sampled)).toEqual([false, true]);
    const all = events("decision");
    expect(all.filter(({ state }) => state)).toMatchObject([{ id: notes[1].id, sample_probability: 0.5 }]);
    expect(all.flatMap(({ shadow_of }) => shadow_of ?? [])).toEqual(notes.map(({ id }) => id));
  });

  it("says which paths and methods it has", async () => {
    const { call } = await startGateway({ engine: "lexical" });
    expect(await call("/v1/v1/systemone", {})).toMatchObject({
      status: 404,
      text: expect.stringContaining("base URL"),
    });
    expect(await call(PATH)).toMatchObject({ status: 405, headers: { allow: "POST" } });
  });
});

describe("actions and labels", () => {
  it("are journalled", async () => {
    const { call, events } = await gatewayToJev();
    const decision_id = (await call(PATH, REQUEST)).body.sureline.id;
    await call("/v1/actions", { decision_id, status: "applied", reason: null });
    expect((await call("/v1/labels", { decision_id, expected: "other" })).body).toEqual({
      recorded: true,
      checked: true,
    });
    await call("/v1/labels", { decision_id, expected: "spam", unlisted: true });
    const earlier = { decision_id: crypto.randomUUID(), expected: false };
    expect((await call("/v1/labels", earlier)).body).toEqual({ recorded: true, checked: false });
    expect(events("action")).toMatchObject([{ decision_id, status: "applied" }]);
    expect(events("label")).toMatchObject([
      { question: "desk", expected: "other" },
      { expected: "spam" },
      { expected: "false" },
    ]);
  });

  it("may say that no option fits", async () => {
    const { call } = await gatewayToJev();
    const decision_id = (await call(PATH, REQUEST)).body.sureline.id;
    expect((await call("/v1/labels", { decision_id, expected: "(none of these)" })).status).toBe(200);
  });

  it("are never unlisted for a yes or no", async () => {
    const { call } = await gatewayToJev();
    const questions = { urgent: { type: "noul", instructions: "Urgent?" } };
    const decision_id = (await call(PATH, { ...REQUEST, questions })).body.sureline.id;
    expect((await call("/v1/labels", { decision_id, expected: "yes", unlisted: true })).status).toBe(400);
  });

  it.each([
    ["actions", { status: "aplied" }, /"applied"/],
    ["actions", { status: "applied", details: [] }, /^details: /],
    ["actions", { status: "applied", decision_id: "7" }, /^decision_id: /],
    ["labels", { expected: "biling" }, /"billing"/],
    ["labels", { expected: "other", acceptable: ["sales"] }, /"sales" is not an answer/],
    ["labels", { expected: "(none of these)", acceptable: ["sales"] }, /"sales" is not an answer/],
    ["labels", { expected: ["other"] }, /not an answer/],
    ["labels", {}, /not an answer/],
    ["labels", { expected: "other", question: "dsk" }, /"desk"/],
    ["labels", { expectd: "other" }, /"expected"/],
  ])("to %s are refused with %j", async (route, fields, message) => {
    const { call, events } = await gatewayToJev();
    const decision_id = (await call(PATH, REQUEST)).body.sureline.id;
    const { status, body } = await call(`/v1/${route}`, { decision_id, ...fields });
    expect([status, body.error.message]).toEqual([400, expect.stringMatching(message)]);
    expect([...events("label"), ...events("action")]).toEqual([]);
  });
});

describe("the command", () => {
  it("finishes the requests under way on SIGTERM", async () => {
    const { handle, next } = held();
    const { endpoint } = await serveUpstream(handle);
    const cwd = scratch();
    const flags = ["--engine", "systemone", "--model", "m", "--endpoint", endpoint, "--port", "0", "--audit-rate", "1"];
    const { child, output, finished } = startSureline(["serve", ...flags], { cwd });
    await once(child.stdout, "data");
    const reply = fetch(output.stdout.trim() + PATH, { method: "POST", body: JSON.stringify(REQUEST) });
    const { release } = await next();
    child.kill("SIGTERM");
    await vi.waitUntil(() => output.stderr.includes("Finishing"), { timeout: 10_000 });
    release();
    const { id } = (await (await reply).json()).sureline;
    expect((await finished).code).toBe(0);
    expect(journalEvents(`${cwd}/journal`, "decision")).toMatchObject([{ id, sample_probability: 1 }]);
  });

  it.each([
    [["--engine", "lexical", "--host", "0.0.0.0"], /SURELINE_TOKEN/],
    [["--engine", "lexical", "--audit-inputs"], /--audit-rate/],
    [["--engine", "jev"], /TYPESAFE_API_KEY/],
  ])("does not start with %j", async (flags, message) => {
    const { code, stderr } = await sureline(["serve", ...flags], { cwd: scratch() });
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});
