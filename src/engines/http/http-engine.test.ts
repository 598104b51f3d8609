import { once } from "node:events";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { serve, systemOneReply } from "../../../test/server.js";
import { jev, systemOne } from "../index.js";

const request = { state: "A parcel is late.", questions: { late: { type: "noul", instructions: "Late?" } } } as const;
const yes = (received) => systemOneReply(received, () => true);
const closing = (engine) => {
  onTestFinished(() => engine.close());
  return engine;
};
afterEach(() => void vi.unstubAllEnvs());

describe.each([
  ["undici", undefined],
  ["fetch", fetch],
])("over %s", (_, fetch) => {
  const engineFor = ({ endpoint }, options = {}) => closing(systemOne({ endpoint, fetch, retries: 0, ...options }));

  it("sends options in their order, and only the eligible ones", async () => {
    const server = await serve((received) => systemOneReply(received, () => "2"));
    const { answers } = await engineFor(server, { model: "m" }).decide({
      state: "half an emoji \ud83d",
      questions: { size: { type: "choice", criteria: [["10", "ten"], "x", "2"] } },
      eligible: { size: ["2", "10"] },
    });
    expect(server.requests[0].text).toBe(
      '{"model":"m","state":"half an emoji \uFFFD","questions":{"size":{"type":"choice","criteria":{"10":"ten","2":null}}}}',
    );
    expect(answers.size).toMatchObject({ value: "2", probability: 0.9, model: "test-1" });
  });

  it("hangs up at the timeout, and does not know the cost", async () => {
    const hungUp = [];
    const server = await serve((_, response) => void hungUp.push(once(response, "close")));
    const price = { inputPerMillionUsd: 1, outputPerMillionUsd: 0 };
    const decision = await engineFor(server, { timeoutMs: 500, price }).decide(request);
    expect(decision).toMatchObject({ answers: { late: { kind: "unavailable", code: "timeout" } }, costUsd: null });
    await Promise.all(hungUp);
  });

  it("rejects when cancelled", async () => {
    const controller = new AbortController();
    const server = await serve(() => controller.abort());
    const decision = engineFor(server).decide(request, { signal: controller.signal });
    await expect(decision).rejects.toMatchObject({ name: "AbortError" });
  });

  it("refuses an oversized reply", async () => {
    const server = await serve(() => ({ padding: "x".repeat(9 * 2 ** 20) }));
    expect((await engineFor(server).decide(request)).answers.late.code).toBe("response_too_large");
  });

  it("follows no redirect", async () => {
    const other = await serve(yes);
    const server = await serve((_, response) => response.writeHead(307, { location: other.endpoint }).end());
    expect((await engineFor(server, { apiKey: "k" }).decide(request)).answers.late.kind).toBe("unavailable");
    expect(other.requests).toEqual([]);
  });

  it("retries a bounded number of times, and counts each attempt", async () => {
    const server = await serve((_, response) => response.writeHead(503, { "retry-after-ms": "1" }).end("A parcel"));
    const decision = await engineFor(server, { retries: 2 }).decide(request);
    expect([server.requests.length, decision.calls.length]).toEqual([3, 3]);
    expect(JSON.stringify(decision)).not.toMatch("parcel");
  });
});

it("sends a vendor's key to the vendor's base URL, and to no other endpoint", async () => {
  const [home, elsewhere] = [await serve(yes), await serve(yes)];
  vi.stubEnv("TYPESAFE_API_KEY", "secret\n");
  vi.stubEnv("TYPESAFE_BASE_URL", home.origin);
  expect((await closing(jev()).decide(request)).costUsd).toBeCloseTo(100 * 0.042e-6, 12);
  await closing(jev({ endpoint: elsewhere.endpoint })).decide(request);
  expect(home.requests[0].headers.authorization).toBe("Bearer secret");
  expect(elsewhere.requests[0].headers.authorization).toBeUndefined();
});
