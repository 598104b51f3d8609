import { expect, it } from "vitest";
import { failure } from "../../core/answer.js";
import { defineEngine } from "../../core/define-engine.js";
import { cascade, escalate } from "./cascade.js";

const questions = { one: { type: "noul" }, two: { type: "noul", instructions: "Again?" } } as const;
const request = { state: "text", questions };
const DOWN = failure("unavailable", "timeout", "It timed out.");

/** Answers each question with the probability of yes given for it, or fails it. */
function stage(name, nouls, info = {}) {
  const asked = [];
  const engine = defineEngine({
    name,
    info,
    answer({ questions }) {
      asked.push(questions.map(({ id }) => id));
      const answers = Object.fromEntries(questions.map(({ id }) => [id, id in nouls ? { noul: nouls[id] } : DOWN]));
      return { model: name, answers, costUsd: 1, latencyMs: 10 };
    },
  });
  return { ...engine, asked };
}

it("asks the next stage only about what the first is unsure of, and counts both calls", async () => {
  const strong = stage("strong", { one: 0.1, two: 0.1 });
  const decision = await cascade([stage("fast", { one: 0.9, two: 0.89 }), strong], { below: 0.9 }).decide(request);
  expect(strong.asked).toEqual([["two"]]);
  expect(decision).toMatchObject({ costUsd: 2, latencyMs: 20, calls: [{ engine: "fast" }, { engine: "strong" }] });
  expect(decision.answers).toMatchObject({ one: { engine: "fast" }, two: { value: false, escalated: true } });
  expect(decision.answers.one).not.toHaveProperty("escalated");
});

it("does not call the next stage when the first is sure, of a no as of a yes", async () => {
  const strong = stage("strong", {});
  expect((await cascade([stage("fast", { one: 0.02, two: 0.98 }), strong]).decide(request)).costUsd).toBe(1);
  expect(strong.asked).toEqual([]);
});

it("gives every question to a stage that reads them jointly, and keeps the first stage's sure answers", async () => {
  const strong = stage("strong", { one: 0.1, two: 0.1 }, { joint: true });
  const { answers } = await cascade([stage("fast", { one: 0.99, two: 0.6 }), strong]).decide(request);
  expect(strong.asked).toEqual([["one", "two"]]);
  expect([answers.one.engine, answers.two.engine]).toEqual(["fast", "strong"]);
});

it.each([
  ["fails", stage("strong", {})],
  ["throws", { name: "strong", decide: () => Promise.reject(new Error("secret")) }],
])("keeps the earlier answer, marked unsure, when the next stage %s", async (_, strong) => {
  const { answers } = await cascade([stage("fast", { one: 0.6 }), strong]).decide(request);
  expect(answers).toMatchObject({ one: { engine: "fast", value: true, unsure: true }, two: { ok: false } });
  expect(JSON.stringify(answers)).not.toContain("secret");
});

it.each([
  [{ greyZone: [0.3, 0.95] }, ["two"]],
  [{ unsure: (_, { question }) => question === "one" }, ["one"]],
  [{ below: 0.8, unsure: (answer) => answer.value }, ["one", "two"]],
])("passes on by %o", async (options, expected) => {
  const strong = stage("strong", { one: 1, two: 1 });
  await cascade([stage("fast", { one: 0.3, two: 0.9 }), strong], options).decide(request);
  expect(strong.asked).toEqual([expected]);
});

it("takes a threshold for each stage, and passes a failure on", async () => {
  const stages = [stage("a", { one: 0.7 }), stage("b", { one: 0.85, two: 0.95 }), stage("c", { one: 0.5 })];
  const { answers } = await cascade(stages, { below: [0.8, 0.9] }).decide(request);
  expect([answers.one.engine, answers.two.engine]).toEqual(["c", "b"]);
  expect(answers.one).not.toHaveProperty("unsure");
});

it("rejects on cancellation and on a malformed request", async () => {
  const engine = cascade([stage("a", {}), stage("b", {})]);
  await expect(engine.decide(request, { signal: AbortSignal.abort() })).rejects.toMatchObject({ name: "AbortError" });
  await expect(engine.decide({ state: "text", questions: {} })).rejects.toThrow("there are none");
});

it("changes its version with its rule and with its stages", () => {
  const version = (below, model) => cascade([stage("a", {}), stage("b", {}, { model })], { below }).info.version;
  expect(new Set([version(0.8, "x"), version(0.8, "x"), version(0.9, "x"), version(0.8, "y")]).size).toBe(3);
});

it.each([
  [["a"], {}, "two or more"],
  [["a", "a"], {}, "one name"],
  [["a", "b"], { below: 80 }, "`below`"],
  [["a", "b"], { below: [0.8, 0.9] }, "`below`"],
  [["a", "b"], { greyZone: [0.8, 0.2] }, "lower first"],
  [["a", "b"], { threshold: 0.8 }, "not an option"],
])("refuses %j with %j", (names, options, message) => {
  const engines = names.map((name) => stage(name, {}));
  expect(() => cascade(engines, options)).toThrow(message);
});

it("escalates things that are not answers", async () => {
  const outcomes = ["maybe", "error", "error"];
  const settled = await escalate({
    stages: 3,
    keys: ["verdict"],
    ask: async (at) => [outcomes[at]],
    failed: (outcome) => outcome === "error",
    unsure: (outcome) => outcome === "maybe",
  });
  expect(settled.get("verdict")).toEqual({ outcome: "maybe", stage: 0, unsure: true });
});
