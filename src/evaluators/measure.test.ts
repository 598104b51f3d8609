import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { answering, Review, reviewer } from "../../test/judging.js";
import { jsonl, scratch } from "../../test/scratch.js";
import { bench } from "../bench/index.js";
import { trainTfidf } from "../engines/embedded/index.js";
import { calibrate, gate } from "../policy/index.js";
import { decisionEvaluator, decisionView, fallback, functionEvaluator, measure, readExamples } from "./index.js";

const build = (options) => decisionEvaluator({ name: "fast", schema: Review, engine: reviewer(), ...options });
const example = (input, resolved, topic = "billing") => ({ input, verdict: { resolved, topic } });
const FOUR = [example("0.9 1 secret", true), example("0.1", false), example("0.95", false), example("0.6", false)];

describe("measure", () => {
  it("counts hand-offs against agreement, and keeps their cost", async () => {
    const out = scratch();
    const fast = build({ minProbability: 0.8 });
    const judge = () => ({ resolved: false, topic: "billing" });
    const both = fallback(fast, functionEvaluator({ name: "rules", schema: Review, judge, costUsd: 0.02 }));
    const { evaluators, unmeasured } = await measure([fast, both], { examples: FOUR, out });
    expect(unmeasured).toEqual(["why"]);
    expect(evaluators[0]).toMatchObject({
      verdicts: 3,
      hand_off_reasons: { low_probability: 1 },
      failures: 0,
      coverage: 0.75,
      agreement: 0.5,
      agreement_kept: 2 / 3,
      usd_per_1k: 1,
      latency_ms: { p50: 5 },
    });
    // Observed agreement is 2/3 and chance gives 4/9.
    expect(evaluators[0].fields[0]).toMatchObject({ accuracy: 0.5, missing: 1, kappa: expect.closeTo(0.4) });
    expect(evaluators[1]).toMatchObject({ coverage: 1, agreement: 0.75, usd_per_1k: expect.closeTo(6) });
    expect(evaluators[1].answered_by).toMatchObject([
      { evaluator: "fast", version: fast.version, verdicts: 3, usd_per_1k: 1 },
      { evaluator: "rules", verdicts: 1, usd_per_1k: expect.closeTo(21) },
    ]);
    const files = readdirSync(out, { recursive: true }).filter((name) => /\.jsonl?$/.test(name));
    expect(files.map((name) => readFileSync(join(out, name), "utf8")).join()).not.toContain("secret");
  });

  it("scores a value that a boolean threshold chose, at its own probability", async () => {
    const { evaluators } = await measure(build({ booleanThreshold: 0.3 }), {
      examples: [example("0.35", true)],
      out: scratch(),
    });
    expect(evaluators[0].fields[0]).toMatchObject({ accuracy: 1, ece: expect.closeTo(0.65) });
  });

  it("gives no credit for a near miss, and ranks integers and fractions", async () => {
    const schema = z.object({ stars: z.int().min(1).max(5).nullable(), share: z.number().min(0).max(10) });
    const rows = [
      [1, 2],
      [2, 1],
      [3, 4],
      [4, 3],
      [5, 5],
      [null, null],
    ];
    const examples = rows.map(([given, stars], at) => ({ input: { given, at }, verdict: { stars, share: stars } }));
    const written = functionEvaluator({ schema, judge: ({ given }) => ({ stars: given, share: given ?? 0 }) });
    const { evaluators, warnings } = await measure(written, { examples, out: scratch() });
    // Spearman's formula: 1 - 6 * 4 / (5 * 24).
    const ranks = { spearman: expect.closeTo(0.8), mae: expect.closeTo(0.8) };
    expect(evaluators[0].fields).toMatchObject([
      { labelled: 6, accuracy: 2 / 6, ece: null, ...ranks },
      { labelled: 5, accuracy: null, kappa: null, ...ranks },
    ]);
    expect(evaluators[0].usd_per_1k).toBeNull();
    expect(warnings).toEqual([]);
  });

  it("resumes without asking again, unless code could have changed unseen", async () => {
    const judge = vi.fn((text, { handOff }) => (text === "0.6" ? handOff() : { resolved: true, topic: "other" }));
    for (const [codeVersion, calls] of [
      ["1", 4],
      [undefined, 8],
    ]) {
      const options = { examples: FOUR, out: scratch() };
      judge.mockClear();
      for (const _ of [1, 2]) await measure(functionEvaluator({ schema: Review, judge, codeVersion }), options);
      expect(judge).toHaveBeenCalledTimes(calls);
    }
  });

  it("does not score a model on what it learned from", async () => {
    const schema = Review.pick({ resolved: true });
    const { questions } = decisionView(schema);
    const states = ["thanks", "still broken", "great thanks", "broken again"];
    const labels = (state) => ({ resolved: { expected: String(state.includes("thanks")) } });
    const engine = await trainTfidf(states.map((state) => ({ state, questions, labels: labels(state) })));
    const examples = ["thanks", "many thanks"].map((input) => ({ input, verdict: { resolved: true } }));
    const { evaluators, warnings } = await measure(build({ schema, engine }), { examples, out: scratch() });
    expect(evaluators[0].evaluations).toBe(1);
    expect(warnings.join()).toContain("was trained on 1 case");
  });

  it("gives no figure for a service that was never reached", async () => {
    const engine = answering(() => JSON.parse("{"));
    const { evaluators } = await measure(build({ engine }), { examples: FOUR, out: scratch() });
    expect(evaluators[0]).toMatchObject({
      status: "incomplete",
      failures: 4,
      hand_offs: 0,
      coverage: null,
      agreement: null,
    });
  });
});

describe("examples", () => {
  const stored = { id: "a", ...example("0.9", true), reference: null, trace_id: null, metadata: {} };

  it("come from the latest version of an evalr dataset, or from one of its files", async () => {
    const folder = scratch({
      "dataset.json": '{"description": "", "latest": "0123456789abcdef"}',
      "0123456789abcdef.jsonl": jsonl([stored, { ...stored, id: "b", input: "0.2", verdict: null }]),
      "ffffffffffffffff.jsonl": jsonl([stored]),
    });
    expect(await readExamples(join(folder, "ffffffffffffffff.jsonl"))).toEqual([{ id: "a", ...example("0.9", true) }]);
    const { evaluators } = await measure(build(), { examples: folder, out: scratch() });
    expect(evaluators[0]).toMatchObject({ evaluations: 2, agreement: 1 });
  });

  it.each([
    [[stored, stored], "line 2: an earlier example has its id"],
    [[{ id: "a", state: "x" }], "line 1: it has no `input`"],
    [[{ ...stored, verdict: { is_resolved: true } }], 'the schema has no field "is_resolved"'],
    [[example("x", true, "secret")], 'its label for "topic" does not fit the schema. Give one of "billing", "other".'],
  ])("are refused with their place (%#)", async (rows, message) => {
    const folder = scratch({ "examples.jsonl": jsonl(rows) });
    await expect(measure(build(), { examples: join(folder, "examples.jsonl"), out: folder })).rejects.toThrow(message);
  });
});

describe("a lock", () => {
  // Right whenever it is sure, and half the time when it is not.
  const examples = Array.from({ length: 400 }, (_, at) => example(`${at % 4 ? 0.99 : 0.6} 1 ${at}`, at % 8 !== 0));

  async function lockFor(evaluators, count = 400, policies = undefined) {
    const { run } = await measure(evaluators, { examples: examples.slice(0, count), out: scratch(), policies });
    return (await calibrate({ run, out: join(run, "lock.json"), maxError: 0.05 })).lock;
  }

  it("gives the evaluator that was measured its thresholds, and a new version", async () => {
    const lock = await lockFor([build({ name: "other", instructions: "x" }), build()]);
    expect(await build({ lock }).evaluate("0.99")).toMatchObject({ status: "verdict" });
    expect(await build({ lock }).evaluate("0.6")).toMatchObject({ reason: "grey_zone", field: "resolved" });
    expect(await build({ lock, lockedFields: ["topic"] }).evaluate("0.6")).toMatchObject({ status: "verdict" });
    expect(build({ lock }).version).not.toBe(build().version);
  });

  it("fails closed", async () => {
    const lock = await lockFor(build());
    const reasons = [
      [{ lock: await lockFor(build(), 8) }, "advisory"],
      [{ engine: reviewer("m-2") }, "model_changed"],
      [{ schema: Review.extend({ resolved: z.boolean().describe("Fixed?") }) }, "question_changed"],
      [{ format: (text) => text.trim() }, "version_changed"],
      [{ booleanThreshold: 0.7 }, "version_changed"],
      [{ name: "unknown" }, "no_policy"],
    ];
    for (const [change, reason] of reasons) {
      expect(await build({ lock, ...change }).evaluate("0.99")).toMatchObject({ status: "handoff", reason });
    }
  });

  it("can come from a benchmark of the engine, directly or through a gate", async () => {
    const cases = examples.map(({ input, verdict }) => ({ state: input, expected: verdict }));
    const { run } = await bench({
      cases,
      questions: decisionView(Review).questions,
      engines: [reviewer()],
      out: scratch(),
    });
    const { lock } = await calibrate({ run, out: join(run, "lock.json"), maxError: 0.05 });
    for (const options of [{ lock }, { engine: gate(reviewer(), lock) }]) {
      expect((await build(options).evaluate("0.99")).status).toBe("verdict");
      expect((await build(options).evaluate("0.6")).reason).toBe("grey_zone");
      expect((await build({ ...options, instructions: "New." }).evaluate("0.99")).reason).toBe("question_changed");
      expect((await build({ ...options, booleanThreshold: 0.995 }).evaluate("0.99")).status).toBe("handoff");
    }
  });

  it("can be fitted to a run that holds functions, hand-offs and fallbacks", async () => {
    const rules = functionEvaluator({
      name: "rules",
      schema: Review,
      judge: () => ({ resolved: true, topic: "billing" }),
    });
    const picky = build({ minProbability: 0.7 });
    const { policies } = await lockFor([picky, rules, fallback(picky, rules)]);
    const of = (name) =>
      policies.find(({ engine, question }) => engine.startsWith(`${name}@`) && question === "resolved");
    expect(of("fast")).toMatchObject({ status: "certified", coverage: 0.75 });
    expect(of("rules").status).toBe("advisory");
  });
});
