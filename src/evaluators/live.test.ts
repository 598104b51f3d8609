import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, it, vi } from "vitest";
import { Review } from "../../test/judging.js";
import { functionEvaluator } from "./function.js";
import { bucketOf, liveEvaluation } from "./live.js";

const verdict = { resolved: true, topic: "other" };
const costing = (costUsd, judge = () => sleep(1, verdict)) => functionEvaluator({ schema: Review, judge, costUsd });

async function flood(live, inputs = 50) {
  for (let id = 0; id < inputs; id++) live.submit(id, "text");
  await live.flush();
  return live.counts;
}

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

describe("liveEvaluation", () => {
  it("draws evalr's sample, the same each time, and a higher rate only adds to it", async () => {
    expect(bucketOf("a", "")).toBeCloseTo(0.00845965601, 11);
    async function sample(rate) {
      const ids = [];
      await flood(
        liveEvaluation(
          costing(0, () => verdict),
          { rate, onResult: (_, id) => ids.push(id) },
        ),
        2000,
      );
      return ids.sort();
    }
    const tenth = await sample(0.1);
    expect(Math.abs(tenth.length - 200)).toBeLessThan(40);
    expect(await sample(0.1)).toEqual(tenth);
    expect(await sample(0.2)).toEqual(expect.arrayContaining(tenth));
    expect(await sample(0)).toEqual([]);
  });

  it("runs nothing inside submit, and judges the input as it was then", async () => {
    const judge = vi.fn(() => verdict);
    const live = liveEvaluation(costing(0, judge), { rate: 1 });
    const thread = { messages: ["first"] };
    expect(live.submit("a", thread)).toBe(true);
    thread.messages.push("later");
    await Promise.resolve();
    expect(judge).not.toHaveBeenCalled();
    await live.close();
    expect(judge.mock.calls[0][0]).toEqual({ messages: ["first"] });
    expect(live.submit("b", thread)).toBe(false);
  });

  it.each([
    [{ calls: 7 }, 0.01, 7],
    [{ usd: 0.055 }, 0.01, 5],
    [{ usd: 0.03 }, 0.01, 3],
    [{ usd: 0.055, usdEach: 0.01 }, 0.01, 5],
    [{ usd: 0.055, usdEach: 0.01 }, undefined, 5],
    [{ usd: 100 }, undefined, 1],
    [{ usd: 0 }, 0.01, 0],
  ])("holds %j at a cost of %s each, with 32 at once", async (budget, cost, verdicts) => {
    vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    const counts = await flood(liveEvaluation(costing(cost), { rate: 1, budget, concurrency: 32 }));
    expect(counts).toMatchObject({ sampled: 50, verdicts, overBudget: 50 - verdicts });
  });

  it("starts a new budget at midnight UTC", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: Date.UTC(2030, 0, 1, 23, 59) });
    const live = liveEvaluation(costing(0), { rate: 1, budget: { calls: 2 } });
    expect((await flood(live)).verdicts).toBe(2);
    vi.setSystemTime(Date.UTC(2030, 0, 2));
    expect((await flood(live)).verdicts).toBe(4);
  });

  it("drops what the queue cannot hold", async () => {
    expect(await flood(liveEvaluation(costing(0), { rate: 1, maxQueued: 10 }))).toMatchObject({
      verdicts: 10,
      dropped: 40,
    });
  });

  it("never throws, whatever the input, the evaluator or the handler does", async () => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    const codes = [];
    async function onResult({ failure }) {
      codes.push(failure.code);
      throw new Error("secret");
    }
    const judge = (input) => (input === "hang" ? new Promise(() => {}) : input.no.such.field);
    const live = liveEvaluation(costing(0, judge), { rate: 1, timeoutMs: 20, onResult });
    const cycle = {};
    cycle.self = cycle;
    const unreadable = Object.defineProperty({}, "x", { enumerable: true, get: () => JSON.parse("{") });
    for (const input of ["hang", cycle, unreadable]) live.submit("id", input);
    live.submit(undefined, "text");
    await live.flush();
    expect(codes).toEqual(["evaluator_error", "timeout"]);
    expect(live.counts).toMatchObject({ failures: 2, dropped: 1, withoutId: 1, handlerErrors: 2 });
    expect(warn).toHaveBeenCalledOnce();
  });
});
