import { join } from "node:path";
import { beforeEach, expect, it, vi } from "vitest";
import { scratch } from "../../../test/scratch.js";
import { embedding, loadEmbedding, trainEmbedding } from "./index.js";

// The model here counts letters. interop/embedding runs a real one.
const fake = vi.hoisted(() => ({ texts: [] as string[], open: 0 }));
vi.mock("./transformers.js", () => ({
  async loadPipeline(model: string) {
    const letters = model === "other" ? "nopqrstuvwxyzabcdefghijklm" : "abcdefghijklmnopqrstuvwxyz";
    const pipeline = async (texts: string[]) => {
      fake.texts.push(...texts);
      const rows = texts.map((text) => [...letters].map((letter) => text.split(letter).length - 0.99));
      return { data: Float32Array.from(rows.flatMap((row) => row.map((count) => count / Math.hypot(...row)))) };
    };
    fake.open++;
    const tokenizer = { model_max_length: 20, encode: (text: string) => text.split(" ") };
    return Object.assign(pipeline, { tokenizer, dispose: async () => void fake.open-- });
  },
}));
beforeEach(() => {
  fake.texts = [];
  return () => expect(fake.open).toBe(0);
});

const questions = { sound: { type: "choice", criteria: { bee: "buzz", cow: "moo" } } } as const;
const cases = Array.from({ length: 30 }, (_, at) => ({
  state: `${at % 2 ? "rrr" : "sss"} ${at}`,
  questions,
  labels: { sound: { expected: at % 2 ? "bee" : "cow" } },
}));

it("answers from descriptions, and says when there are none or the state was cut", async () => {
  const engine = embedding();
  const { answers } = await engine.decide({ state: "mooo", questions: { ...questions, bare: { type: "noul" } } });
  expect(answers).toMatchObject({ sound: { value: "cow" }, bare: { kind: "unsupported", code: "no_descriptions" } });
  expect(answers.sound).not.toHaveProperty("truncated");
  for (const state of ["zz ".repeat(21), "z".repeat(1000)]) {
    expect((await engine.decide({ state, questions })).answers.sound).toMatchObject({ value: "bee", truncated: true });
  }
  await engine.decide({ state: { note: "hello", account: { vip: true, ages: [3] }, gone: null }, questions });
  expect(fake.texts.at(-1)).toBe("hello\nvip: true\nages: 3");
  await engine.close?.();
});

it("compares a candidate with its query", async () => {
  const engine = embedding();
  const asked = { ...questions, fits: { type: "noul" } } as const;
  for (const [candidate, value] of [
    ["mooo", true],
    ["buzz", false],
  ] as const) {
    const { answers } = await engine.decide({ state: { query: "moo", candidate }, questions: asked });
    expect(answers).toMatchObject({ fits: { value }, sound: { ok: true } });
  }
  await engine.close?.();
});

it.each(["embedding", "embedding+tfidf"] as const)("learns, saves and loads with %s", async (features) => {
  const path = join(scratch(), "model");
  const trained = await trainEmbedding(cases, { features });
  await trained.save(path);
  const loaded = await loadEmbedding(path);
  const [before, after] = await Promise.all([trained, loaded].map((one) => one.decide({ state: "rrr", questions })));
  expect(before.answers.sound).toMatchObject({ value: "bee" });
  expect([after.answers, loaded.info, loaded.trainedOn]).toEqual([before.answers, trained.info, trained.trainedOn]);
  await expect(loadEmbedding(path, { model: "other" })).rejects.toMatchObject({ code: "identity" });
  await Promise.all([trained.close?.(), loaded.close?.()]);
});

it("shares one model and its embeddings among folds, but not with decisions", async () => {
  const folds = [await trainEmbedding(cases.slice(5)), await trainEmbedding(cases.slice(0, 25))];
  const timesEmbedded = () => fake.texts.filter((text) => text === cases[10].state).length;
  expect([fake.open, timesEmbedded()]).toEqual([1, 1]);
  await folds[0].close?.();
  await folds[1].decide({ state: cases[10].state, questions });
  expect([fake.open, timesEmbedded()]).toEqual([1, 2]);
  await folds[1].close?.();
});

it("refuses an unknown setting, and frees the model when cancelled", async () => {
  await expect(trainEmbedding(cases, { features: "tfidf" as never })).rejects.toThrow(/`features` cannot be "tfidf"/);
  await expect(trainEmbedding(cases, { signal: AbortSignal.abort() })).rejects.toMatchObject({ name: "AbortError" });
});
