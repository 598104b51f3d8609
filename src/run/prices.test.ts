import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratch } from "../../test/scratch.js";
import { serve, systemOneReply } from "../../test/server.js";
import { bench, cascade, systemOne } from "../index.js";

const questions = { late: { type: "noul", instructions: "Late?" } };
const cases = Array.from({ length: 10 }, (_, n) => ({ state: `case ${n}`, expected: true }));

/** Each reply counts 100 input tokens, so a thousand cases cost a tenth of the price of a million. */
async function runAt(reply = (request) => systemOneReply(request, () => true)) {
  const { endpoint, requests } = await serve(reply);
  const out = join(scratch(), "run");
  const run = (usd, options = {}) => {
    const price = usd === undefined ? undefined : { inputPerMillionUsd: usd, outputPerMillionUsd: 0 };
    return bench({ cases, questions, out, engines: [systemOne({ endpoint, price, retries: 0 })], ...options });
  };
  return { run, out, requests };
}

it("costs earlier answers at a corrected or added price, and asks nothing again", async () => {
  const { run, requests } = await runAt();
  expect(await run(undefined)).toMatchObject({ spent_usd: 0, unpriced_calls: 10, results: [{ usd_per_1k: null }] });
  expect((await run(1)).results[0].usd_per_1k).toBeCloseTo(0.1, 12);
  expect(requests).toHaveLength(10);
  await run(1, { repeats: 2 });
  const mixed = await run(10, { repeats: 3 });
  expect(mixed.results[0].usd_per_1k).toBeCloseTo(1, 12);
  expect(mixed.spent_usd).toBeCloseTo(0.03, 12);
  expect(mixed.warnings).toEqual([expect.stringContaining("its price has changed")]);
});

it("keeps a vendor's own bill whatever the price", async () => {
  const { run } = await runAt((request) => ({
    ...systemOneReply(request, () => true),
    usage: { input_tokens: 100, cost: 0.007 },
  }));
  await run(1);
  expect((await run(10)).results[0].usd_per_1k).toBeCloseTo(7, 9);
});

it("lets a new price replace a bill of 0", async () => {
  const { run } = await runAt((request) => ({
    ...systemOneReply(request, () => true),
    usage: { input_tokens: 100, cost: 0 },
  }));
  await run(undefined);
  expect((await run(10)).results[0].usd_per_1k).toBeCloseTo(1, 9);
});

it.each([
  ["a price cut", 0.5, (engine) => engine],
  ["a cascade's new price", 1.1, (engine) => cascade([engine, { ...engine, name: "second" }], { below: 0.1 })],
])("makes no room under the cap after %s", async (_, usd, stack) => {
  const { endpoint, requests } = await serve((request) => systemOneReply(request, () => true));
  const out = join(scratch(), "run");
  const run = (inputPerMillionUsd, options) => {
    const engine = systemOne({ endpoint, price: { inputPerMillionUsd, outputPerMillionUsd: 0 } });
    return bench({ cases, questions, out, engines: [stack(engine)], ...options });
  };
  await run(1, { limit: 5 });
  expect(await run(usd, { maxCost: 0.0005 })).toMatchObject({ stopped: "cost_limit", unpriced_calls: 0 });
  expect(requests).toHaveLength(5);
});

it("holds calls of unknown cost against the cap, after they have been asked again too", async () => {
  let calls = 0;
  const { run, requests } = await runAt((request) => (calls++ < 5 ? "garbage" : systemOneReply(request, () => true)));
  await run(1);
  expect(await run(1)).toMatchObject({ unpriced_calls: 5, results: [{ answered: 10 }] });
  expect(await run(1, { repeats: 2, maxCost: 0.0015 })).toMatchObject({ stopped: "cost_limit" });
  expect(requests).toHaveLength(15);
});

it("refuses a journal file that was copied, whose spending would count twice", async () => {
  const { run, out } = await runAt();
  await run(1);
  const journal = join(out, "journal");
  copyFileSync(join(journal, readdirSync(journal)[0]), join(journal, "copy.jsonl"));
  await expect(run(1)).rejects.toThrow(/twice\. Delete the file that is a copy/);
});
