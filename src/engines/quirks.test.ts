import { describe, expect, it } from "vitest";
import { scratch } from "../../test/scratch.js";
import { serve } from "../../test/server.js";
import { closing, vendorReply } from "../../test/vendors.js";
import { hashOf } from "../core/identity.js";
import { parseJson } from "../core/json.js";
import { bench } from "../index.js";
import { provider } from "./index.js";
import { matchesPinned } from "./model-names.js";

// Each test replays something that a provider has done to a client, over real HTTP.

const noul = { type: "noul", instructions: "Late?" };
const names = (count) => Array.from({ length: count }, (_, at) => `o${at}`);
const choice = (count) => ({ type: "choice", criteria: names(count) });
const score = (count) => ({ type: "score", criteria: names(count) });
const chosen = (values, pick = "o0", confidence = 0.5) => ({
  type: "choice",
  choice: pick,
  confidence,
  probabilities: Object.fromEntries(values.map((value, at) => [`o${at}`, value])),
});
const answering =
  (q, more = {}) =>
  () => ({ model: "m", answers: { q }, usage: { input_tokens: 1000 }, ...more });
const failing =
  (status, body, headers = {}) =>
  (_, response) =>
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));

async function exchange(handle, q = noul, { name = "jev", state = "A parcel is late.", ...options } = {}) {
  const server = await serve((request, response) => (request.method === "GET" ? {} : handle(request, response)));
  const engine = closing(provider(name, { endpoint: server.endpoint, retries: 0, ...options }));
  const decision = await engine.decide({ state, questions: { q } });
  return { result: decision.answers.q, decision, engine, requests: server.requests };
}
const resultOf = async (...given) => (await exchange(...given)).result;

describe("rounding", () => {
  it("accepts a sum of 0.99, keeps the raw values and rescales the probability", async () => {
    const result = await resultOf(answering(chosen([0.33, 0.33, 0.33])), choice(3));
    expect(result).toMatchObject({ probabilities: { o0: 0.33 }, probability: expect.closeTo(1 / 3, 9) });
  });

  it("scales the tolerance by the number of options and the provider's precision", async () => {
    const reply = answering(chosen([0.18, ...Array(39).fill(0.02)]));
    expect((await resultOf(reply, choice(40))).ok).toBe(true);
    expect((await resultOf(reply, choice(40), { name: "kev" })).code).toBe("probability_sum");
  });

  it("refuses all zeros however many options there are, and still counts the bill", async () => {
    const { result, decision } = await exchange(answering(chosen(Array(255).fill(0))), choice(255));
    expect(result.code).toBe("probability_sum");
    expect(decision.calls).toMatchObject([
      { status: "invalid", inputTokens: 1000, costUsd: expect.closeTo(42e-6, 12) },
    ]);
  });

  it("keeps the vendor's choice on a near tie", async () => {
    expect((await resultOf(answering(chosen([0.49, 0.5, 0.01])), choice(3))).value).toBe("o0");
  });

  it("refuses a choice far from the maximum", async () => {
    expect((await resultOf(answering(chosen([0.4, 0.6])), choice(2))).code).toBe("choice_probability_mismatch");
  });

  it("keeps a 10-level score that rounding has moved by 0.1, and refuses one moved by 0.3", async () => {
    const probabilities = { ...[0, 0, 0, 0, 0, 0, 0.24, 0.76, 0, 0] };
    const stating = (mean) => resultOf(answering({ type: "score", score: mean, probabilities }), score(10));
    expect(await stating(6.86)).toMatchObject({ value: 7, score: 6.86 });
    expect((await stating(7.06)).code).toBe("score_probability_mismatch");
  });
});

describe("answers", () => {
  it("asks again for an identical request, and passes on the numbers as they moved", async () => {
    const values = [0.8, 0.83];
    const { result, engine } = await exchange(() => answering({ type: "noul", noul: values.shift() })());
    const again = await engine.decide({ state: "A parcel is late.", questions: { q: noul } });
    expect([result.noul, again.answers.q.noul]).toEqual([0.8, 0.83]);
  });

  it.each([
    [undefined, "missing_answer"],
    [null, "missing_answer"],
    [{ type: "noul", noul: null }, "missing_answer"],
    [{ type: "noul", noul: "0.9" }, "invalid_probability"],
    [{ type: "noul", noul: 1.2 }, "invalid_probability"],
    [{ noul: 0.9 }, "invalid_result_type"],
    [{ type: "box", box: { top: 0, bottom: 1, left: 0, right: 1 } }, "invalid_result_type"],
    [{ type: "number", number: 3 }, "invalid_result_type"],
    [{ type: "excerpt", excerpt: "parcel" }, "invalid_result_type"],
  ])("never coerces %j", async (answer, code) => {
    expect(await resultOf(answering(answer))).toMatchObject({ ok: false, kind: "invalid", code });
  });

  it("gives one probability whichever statistic the vendor calls confidence", async () => {
    const jev = await resultOf(answering(chosen([0.8, 0.15, 0.05], "o0", 0.7)), choice(3));
    const laya = await resultOf(answering(chosen([0.8, 0.15, 0.05], "o0", 0.442)), choice(3), { name: "laya" });
    expect([jev.probability, laya.probability, jev.confidence, laya.confidence]).toEqual([0.8, 0.8, 0.7, 0.442]);
  });

  it("records the model asked for and the one returned, and matches them by provider", async () => {
    const [asked, dated] = ["typesafe/jev-1.13", "typesafe/jev-1.13-20260917"];
    const reply = answering({ type: "noul", noul: 1 }, { model: dated });
    const { decision } = await exchange(reply, noul, { name: "openrouter", model: asked });
    expect(decision.calls).toMatchObject([{ requestedModel: asked, model: dated }]);
    expect([asked, "jev-1.13", dated].every((name) => matchesPinned("openrouter", name, dated))).toBe(true);
    expect([
      matchesPinned("jev", asked, dated),
      matchesPinned("jev", "jev-1.13", "jev-1.13.0"),
      matchesPinned("openrouter", "typesafe/jev-1.1", dated),
      matchesPinned("openrouter", "typesafe/jev-1.13-20260101", dated),
      matchesPinned("laya", "english", "laya-rl-agent", "multilingual"),
      matchesPinned("google-decisions", "gemini-decision-1", null),
    ]).not.toContain(true);
    expect(matchesPinned("laya", "english", "laya-rl-agent", "english")).toBe(true);
  });

  it("unwraps each of Cloudflare's layers, and believes their verdicts", async () => {
    const inner = answering({ type: "noul", noul: 0.9 })();
    const through = (body) => resultOf(() => body, noul, { name: "clef" });
    expect((await through({ success: true, result: inner })).noul).toBe(0.9);
    expect((await through({ success: true, result: { state: "Completed", result: inner } })).noul).toBe(0.9);
    expect((await through({ success: false, result: inner })).code).toBe("failed_envelope");
    expect((await through({ success: true, result: { state: "Queued", result: inner } })).code).toBe("failed_envelope");
  });
});

describe("errors", () => {
  const typed = (error_type, message) => ({ detail: { error_type, message } });

  it.each([
    [401, typed("authentication_error"), "authentication"],
    [403, typed("authentication_error"), "authentication"],
    [403, typed("billing_error"), "billing"],
    [400, { error: { code: 400, details: [{ reason: "API_KEY_INVALID" }] } }, "authentication"],
    [429, { error: { code: "insufficient_quota" } }, "billing"],
    [400, typed("api_usage_error", "Unknown model: jev-9"), "unknown_model"],
  ])("takes %i %j as final", async (status, body, code) => {
    const { result, requests } = await exchange(failing(status, body), noul, { retries: 2 });
    expect([result.code, result.fatal, requests.length]).toEqual([code, true, 1]);
  });

  it.each([
    [400, { detail: "Too many options for parcel" }, /objects to the options/],
    [400, typed("max_tokens_exceeded"), /too large/],
    [
      422,
      { detail: [{ loc: ["body", "state"], msg: "no", input: "parcel max_tokens_exceeded" }] },
      /objects to the state/,
    ],
    [400, "parcel <not JSON", /HTTP 400\./],
  ])("finds the cause in %i %j, and quotes none of it", async (status, body, message) => {
    const { result, decision } = await exchange(failing(status, body));
    expect(result).toMatchObject({ kind: "unsupported", message: expect.stringMatching(message) });
    expect(JSON.stringify(decision)).not.toMatch("parcel");
  });

  it.each([400, 502, 200])("finds max_tokens_exceeded inside a gateway's own error, sent as %i", async (status) => {
    const error = { code: 400, message: `HTTP 400: ${JSON.stringify(typed("max_tokens_exceeded"))}` };
    expect((await resultOf(failing(status, { error }))).code).toBe("too_large");
  });

  async function runOn(handle) {
    const { endpoint, requests } = await serve(handle);
    const cases = names(40).map((state) => ({ state, expected: true }));
    const suite = { cases, questions: { q: noul }, engines: { jev: { provider: "jev", endpoint } } };
    const { results } = await bench({ suite, out: scratch(), concurrency: 1 });
    return [results[0].answered, requests.length];
  }

  it("fails one case on a firewall page, and keeps its cf-ray", async () => {
    const page = failing(403, "<!DOCTYPE html>Blocked", { "cf-ray": "8f1c-AMS" });
    expect((await exchange(page)).decision.calls).toMatchObject([{ code: "firewall", requestId: "8f1c-AMS" }]);
    expect(await runOn((got, response) => (got.body.state === "o7" ? page(got, response) : vendorReply(got)))).toEqual([
      39, 40,
    ]);
  });

  it.each([401, 402])("stops a run at the first %i", async (status) => {
    let left = 5;
    expect(
      await runOn((got, response) => (left-- > 0 ? vendorReply(got) : failing(status, {})(got, response))),
    ).toEqual([5, 6]);
  });

  it("takes a blank Retry-After as absent, and reads seconds, dates and milliseconds", async () => {
    const waitFor = async (headers) => (await resultOf(failing(429, {}, headers))).retryAfterMs;
    expect(await waitFor({ "retry-after": " ", "retry-after-ms": "" })).toBeUndefined();
    expect(await waitFor({ "retry-after": "2" })).toBe(2000);
    expect(await waitFor({ "retry-after": "2", "retry-after-ms": "150" })).toBe(150);
    expect(await waitFor({ "retry-after": new Date(Date.now() + 3_600_000).toUTCString() })).toBeGreaterThan(3_000_000);
  });

  it.each([
    [501, {}, 1],
    [500, { "x-should-retry": "false" }, 1],
    [529, { "retry-after-ms": "0" }, 3],
    [409, { "retry-after-ms": "0" }, 3],
  ])("after %i with %j makes %i attempts", async (status, headers, attempts) => {
    expect((await exchange(failing(status, {}, headers), noul, { retries: 2 })).requests).toHaveLength(attempts);
  });
});

describe("requests", () => {
  it.each(["jev", "openai-decisions", "google-decisions", "llm"])("sends %s no half of an emoji", async (name) => {
    for (const state of ["😀 \ud83d", { note: "😀 \ud83d" }]) {
      const { requests } = await exchange(vendorReply, noul, { name, model: "m", state });
      expect(requests[0].text).toMatch("😀 \uFFFD");
    }
  });

  it("refuses NaN, Infinity and misshapen questions before sending", async () => {
    const { engine, requests } = await exchange(vendorReply);
    for (const [state, q] of [
      [{ amount: Number.NaN }, noul],
      [[Number.POSITIVE_INFINITY], noul],
      ["s", { ...noul, type: "Noul" }],
      ["s", { type: "score", criteria: { low: "a" } }],
      ["s", { type: "score", criteria: ["low", null] }],
    ]) {
      await expect(engine.decide({ state, questions: { q } })).rejects.toMatchObject({ code: "input" });
    }
    expect(requests).toHaveLength(1);
  });

  it("waits longer than 250 ms by default", async () => {
    const slow = (got) => new Promise((resolve) => setTimeout(resolve, 400, vendorReply(got)));
    expect((await resultOf(slow)).ok).toBe(true);
  });

  it("trims a key, refuses a broken one without sending, and prints neither", async () => {
    const echo = (got, response) => failing(401, { detail: got.headers.authorization })(got, response);
    const trimmed = await exchange(echo, noul, { apiKey: "secret\n" });
    const broken = await exchange(echo, noul, { apiKey: "secret\nsecret", retries: 2 });
    expect([trimmed.requests[0].headers.authorization, broken.requests]).toEqual(["Bearer secret", []]);
    expect(JSON.stringify([trimmed.decision, broken.decision, trimmed.engine.info])).not.toMatch("secret");
  });

  it("checks level counts by provider before sending", async () => {
    const { result, requests } = await exchange(vendorReply, score(11));
    expect([result.code, requests]).toEqual(["unsupported_level_count", []]);
    expect((await resultOf(vendorReply, score(11), { name: "kev" })).ok).toBe(true);
  });

  it("keeps the order of keys and options on the wire and in hashes", async () => {
    const state = parseJson('{"b":1,"10":2,"2":3}');
    const { requests } = await exchange(vendorReply, { type: "choice", criteria: ["z", "10", "2"] }, { state });
    expect(requests[0].text).toMatch(
      '"state":{"b":1,"10":2,"2":3},"questions":{"q":{"type":"choice","criteria":{"z":null,"10":null,"2":null}',
    );
    expect(hashOf(state)).not.toBe(hashOf({ ...state }));
  });
});
