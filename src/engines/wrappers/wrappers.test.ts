import { afterEach, describe, expect, it, vi } from "vitest";
import { failure, scripted } from "../../testing/index.js";
import { circuitBreaker, failover, fromAiSdk, fromFunction, rateLimit, retry, shadow } from "../index.js";
import { checked } from "./checked.js";

// The promise form of setTimeout does not follow a fake clock by itself.
vi.mock("node:timers/promises", async (original) => ({
  ...(await original()),
  setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
}));
afterEach(() => void vi.useRealTimers());

const request = { state: "s", questions: { a: { type: "noul" } } };
const two = { state: "s", questions: { a: { type: "noul" }, b: { type: "noul" } } };
const DOWN = failure("unavailable", "timeout", "No answer.", { retryable: true });
const BAD_KEY = failure("unavailable", "authentication", "Bad key.", { fatal: true });
const FIREWALL = failure("unavailable", "firewall", "Blocked.");

/** An engine that notes the time of each call on a fake clock. */
function timed(steps) {
  vi.useFakeTimers();
  const start = performance.now();
  const times = [];
  const engine = scripted((_, call) => {
    times.push(performance.now() - start);
    return steps[call] ?? true;
  });
  return { times, engine };
}

it("holds back every caller for a pause that one was asked for", async () => {
  const { times, engine } = timed([{ ...DOWN, retryAfterMs: 3000 }]);
  const patient = retry(engine);
  const first = patient.decide(request);
  await vi.advanceTimersByTimeAsync(1000);
  void patient.decide(request);
  await vi.runAllTimersAsync();
  expect([times, (await first).calls.length]).toEqual([[0, 3000, 3000], 2]);
});

it("spaces requests evenly", async () => {
  const { times, engine } = timed([]);
  const paced = rateLimit(engine, { perSecond: 4 });
  for (let call = 0; call < 3; call++) void paced.decide(request);
  await vi.runAllTimersAsync();
  expect(times).toEqual([0, 250, 500]);
});

describe("circuitBreaker", () => {
  it("opens, lets one trial through after the cooldown, and closes when it works", async () => {
    const { times, engine } = timed([DOWN, DOWN, DOWN]);
    const guarded = circuitBreaker(engine, { failures: 2, cooldownMs: 1000 });
    const code = async () => (await guarded.decide(request)).answers.a.code ?? "ok";
    expect([await code(), await code(), await code()]).toEqual(["timeout", "timeout", "circuit_open"]);
    vi.advanceTimersByTime(1000);
    expect([await Promise.all([code(), code()]), await code()]).toEqual([["timeout", "circuit_open"], "circuit_open"]);
    vi.advanceTimersByTime(1000);
    await expect(guarded.decide(request, { signal: AbortSignal.abort() })).rejects.toThrow();
    expect([await Promise.all([code(), code()]), await code()]).toEqual([["ok", "circuit_open"], "ok"]);
    expect(times).toEqual([0, 0, 1000, 2000, 2000]);
  });

  it.each([
    [BAD_KEY, 1],
    [FIREWALL, 8],
  ])("after $code lets the right number of 8 requests through", async (fault, asked) => {
    const engine = scripted([fault]);
    const guarded = circuitBreaker(engine);
    for (let call = 0; call < 8; call++) await guarded.decide(request);
    expect(engine.requests).toHaveLength(asked);
  });
});

describe("failover", () => {
  it("moves only what was unavailable, and keeps every call", async () => {
    const first = scripted([{ a: null, b: DOWN }], { name: "first", costUsd: 1 });
    const second = scripted([true], { name: "second", costUsd: 2 });
    expect(await failover([first, second]).decide(two)).toMatchObject({
      answers: { a: { kind: "refused" }, b: { value: true, engine: "second" } },
      calls: [{ engine: "first" }, { engine: "second" }],
      costUsd: 3,
    });
    expect(Object.keys(second.requests[0].questions)).toEqual(["b"]);
  });

  it.each([
    [DOWN, BAD_KEY, DOWN],
    [BAD_KEY, DOWN, DOWN],
    [BAD_KEY, BAD_KEY, BAD_KEY],
  ])("is fatal only when every source is (case %#)", async (first, second, expected) => {
    expect((await failover([scripted([first]), scripted([second])]).decide(request)).answers.a).toEqual(expected);
  });

  it("stands for all of its sources", async () => {
    const source = (model, inputPerMillionUsd, info = {}) => ({
      ...scripted([true]),
      info: { model, price: inputPerMillionUsd && { inputPerMillionUsd, outputPerMillionUsd: 0 }, ...info },
      trainedOn: { states: new Set([model]), groups: new Set() },
      ready: vi.fn(),
      close: vi.fn(),
    });
    const [a, b] = [source("a", 1), source("b", 2, { outOfFold: true })];
    const both = failover([a, b]);
    await both.ready();
    await both.close();
    for (const step of [a.ready, b.ready, a.close, b.close]) expect(step).toHaveBeenCalledOnce();
    expect(both).toMatchObject({
      info: { outOfFold: true, price: { inputPerMillionUsd: 3 } },
      trainedOn: { states: new Set("ab") },
    });
    const other = failover([a, source("c", undefined)]).info;
    expect([other.price, other.version === both.info.version]).toEqual([undefined, false]);
    expect(failover([a, source("b", 9)]).info.version).toBe(both.info.version);
  });
});

describe("shadow", () => {
  it("answers first, shows the shadow the state as it was, and keeps its cost apart", async () => {
    const events = [];
    const second = scripted([false], { costUsd: 5 });
    const engine = shadow(scripted([true], { costUsd: 0 }), second, { onShadow: (event) => events.push(event) });
    const state = { text: "before" };
    const decision = await engine.decide({ ...request, state });
    state.text = "after";
    expect([decision.costUsd, second.requests, engine.info.price]).toEqual([0, [], undefined]);
    await engine.close();
    expect(events).toMatchObject([
      { request: { state: { text: "before" } }, shadow: { costUsd: 5, answers: { a: { value: false } } } },
    ]);
    expect(events[0].primary).toBe(decision);
  });

  it("survives a shadow that throws, and bounds those in flight", async () => {
    const codes = [];
    const broken = { name: "broken", ready: () => Promise.reject(), decide: () => Promise.reject(new Error()) };
    const engine = shadow(scripted([true]), broken, {
      maxInFlight: 1,
      onShadow: (event) => codes.push(event.shadow.answers.a.code),
    });
    await engine.ready();
    await engine.decide(request);
    await engine.decide(request);
    await engine.close();
    expect(codes).toEqual(["shadow_busy", "engine_error"]);
  });
});

describe("fromFunction", () => {
  it("invents neither probability nor cost, and may abstain", async () => {
    expect(await fromFunction(() => ({ a: false })).decide(two)).toMatchObject({
      answers: { a: { value: false, probability: null }, b: { kind: "refused", code: "abstained" } },
      costUsd: null,
    });
    expect((await fromFunction(() => true).decide(two)).answers.a.kind).toBe("invalid");
  });

  it("keeps what it throws out of the decision", async () => {
    const { answers } = await fromFunction(async () => JSON.parse("private")).decide(request);
    expect(answers.a.message).toBe("The engine threw SyntaxError. Set SURELINE_DEBUG=1 to see why.");
  });

  it("waits for any thenable, and passes on a failure for all questions", async () => {
    // biome-ignore lint/suspicious/noThenProperty: a query builder is such an object
    const foreign = fromFunction(() => ({ then: (resolve) => void resolve(true) }));
    expect((await foreign.decide(request)).answers.a.value).toBe(true);
    expect((await fromFunction(() => DOWN).decide(two)).answers).toEqual({ a: DOWN, b: DOWN });
  });
});

describe("checked", () => {
  const giving = (rest) =>
    checked({ name: "mine", decide: async () => ({ answers: { a: { ok: true, value: true } }, ...rest }) }).decide(
      request,
    );

  it("does not let an empty list of calls hide a cost or a time", async () => {
    expect((await giving({ calls: [], latencyMs: 50, costUsd: 0.01 })).calls).toMatchObject([
      { latencyMs: 50, costUsd: 0.01 },
    ]);
    expect((await giving({ calls: [], latencyMs: 0, costUsd: null })).calls).toMatchObject([{ costUsd: null }]);
    expect((await giving({ calls: [], latencyMs: 0, costUsd: 0 })).calls).toEqual([]);
  });

  it("totals the calls of an engine that gives no totals", async () => {
    const calls = [{ latencyMs: 2, costUsd: 1 }, { latencyMs: 3 }];
    expect(await giving({ calls })).toMatchObject({ latencyMs: 5, costUsd: null, calls: [{}, { costUsd: null }] });
  });
});

describe("fromAiSdk", () => {
  const model = (doDecide, more = {}) => ({ provider: "p", modelId: "m", doDecide, ...more });

  it("sends an array as one JSON part, and only the types that the model takes", async () => {
    const doDecide = vi.fn(async () => ({
      answers: { a: { type: "boolean", probability: 0.1 }, b: { type: "refusal" } },
      providerMetadata: { p: { confidence: { a: 0.4 } } },
    }));
    const questions = { ...two.questions, c: { type: "score", criteria: ["x", "y"] } };
    const { answers } = await fromAiSdk(model(doDecide, { supportedQuestionTypes: ["boolean"] })).decide({
      state: [1],
      questions,
    });
    expect(answers).toMatchObject({
      a: { probability: 0.9, confidence: 0.4 },
      b: { kind: "refused" },
      c: { kind: "unsupported" },
    });
    expect(doDecide.mock.calls[0][0]).toMatchObject({
      state: [{ type: "json", value: [1] }],
      questions: { a: { type: "boolean" } },
    });
  });

  it.each([
    [{ name: "AI_APICallError", statusCode: 401, responseBody: "private" }, "authentication"],
    [{ name: "AI_APICallError" }, "connection"],
    [{ name: "AI_LoadAPIKeyError" }, "no_key"],
    [{ name: "AI_InvalidResponseDataError" }, "invalid_response"],
    [{ name: "AI_UnsupportedFunctionalityError" }, "rejected"],
  ])("reads %j as %s", async (fields, code) => {
    const engine = fromAiSdk(
      model(() => Promise.reject(Object.assign(new Error("private"), fields))),
      { retries: 0 },
    );
    const { answers } = await engine.decide(request);
    expect([answers.a.code, answers.a.message.includes("private")]).toEqual([code, false]);
  });
});
