import { describe, expect, it } from "vitest";
import { z } from "zod";
import { answering, Review, reviewer } from "../../test/judging.js";
import { serve, systemOneReply } from "../../test/server.js";
import { jev, systemOne } from "../engines/index.js";
import { cascade } from "../engines/wrappers/cascade.js";
import { decisionEvaluator } from "./decision.js";
import { formatInput } from "./format.js";

const build = (options) => decisionEvaluator({ schema: Review, engine: reviewer(), ...options });

describe("decisionEvaluator", () => {
  it("asks every field in one request, and gives values of the schema's types", async () => {
    const picks = { resolved: false, stars: 4, topic: "None of these.", share: true };
    const server = await serve((request) => systemOneReply(request, (id) => picks[id], 0.8));
    const schema = z.object({
      resolved: z.boolean(),
      stars: z.int().min(1).max(5),
      topic: z.enum(["a", "b"]).nullable(),
      share: z.number().min(0).max(10),
      why: z.string().default(""),
    });
    const price = { inputPerMillionUsd: 10, outputPerMillionUsd: 0 };
    const judge = decisionEvaluator({ schema, engine: systemOne({ endpoint: server.endpoint, price }), name: "j" });
    expect(await judge.evaluate({ text: "Hello" })).toMatchObject({
      status: "verdict",
      value: { resolved: false, stars: 4, topic: null, share: 8, why: "" },
      // The server's `confidence` is 0.5.
      probabilities: { resolved: 0.8, stars: 0.8, topic: 0.8, share: null, why: null },
      evaluator: "j",
      version: judge.version,
      model: "test-1",
      costUsd: 0.001,
      truncated: false,
    });
    expect(server.requests.map(({ body }) => body.state)).toEqual(["## text\nHello"]);
    await judge.close();
  });

  it("is built without a key, and refuses a required field that it cannot fill", async () => {
    const keyless = build({ engine: jev({ apiKeyEnv: "SURELINE_TEST_NO_SUCH_KEY" }) });
    expect(await keyless.evaluate("x")).toMatchObject({ status: "failure", failure: { code: "no_key" } });
    const schema = Review.extend({ summary: z.string().nullable(), tags: z.array(z.string()) });
    expect(() => build({ schema })).toThrow('cannot fill "summary", "tags"');
  });

  it("gives the probability of the value that a boolean threshold chose", async () => {
    const judge = build({ booleanThreshold: 0.3 });
    expect(await judge.evaluate("0.3")).toMatchObject({ value: { resolved: true }, probabilities: { resolved: 0.3 } });
    expect(await judge.evaluate("0.29")).toMatchObject({
      value: { resolved: false },
      probabilities: { resolved: 0.71 },
    });
  });

  it("hands off below the minimum and not at it, while decide still answers", async () => {
    const judge = build({ minProbability: 0.93 });
    expect((await judge.evaluate("0.07")).status).toBe("verdict");
    const handOff = await judge.evaluate("0.9 0.62");
    expect(handOff).toMatchObject({ status: "handoff", reason: "low_probability", field: "topic", costUsd: 0.001 });
    expect(handOff.message).toBe('The probability of "topic" is 0.62, below 0.93.');
    expect(handOff).not.toHaveProperty("value");
    expect((await judge.evaluate("0.9299")).message).toContain("0.9299, below 0.93");
    expect(await judge.decide("0.9 0.62")).toMatchObject({ status: "verdict", probabilities: { topic: 0.62 } });
  });

  it("lets no field without a probability past a threshold", async () => {
    const engine = answering(() => ({ resolved: { value: true }, topic: { value: "other", confidence: 1 } }));
    for (const options of [{ minProbability: 0 }, { minProbability: { topic: 0.1 } }, { booleanThreshold: 0.9 }]) {
      expect(await build({ engine, ...options }).evaluate("x")).toMatchObject({ reason: "no_probability" });
    }
    const schema = Review.extend({ share: z.number().min(0).max(1) });
    expect(() => build({ schema, minProbability: 0.8 })).toThrow('"share" is a fraction');
    expect(() => build({ schema, minProbability: { share: 0.8 } })).toThrow('cannot apply to "share"');
  });

  it("hands off what a cascade was unsure of and could not pass on", async () => {
    const engine = cascade([reviewer(), { ...answering(() => ({})), name: "broken" }]);
    expect(await build({ engine }).evaluate("0.6")).toMatchObject({ status: "handoff", reason: "unsure" });
  });

  it.each([
    [{ minConfidence: 0.8 }, '"minConfidence" is not an option'],
    [{ minProbability: 80 }, "from 0 to 1"],
    [{ minProbability: Number.NaN }, "from 0 to 1"],
    [{ minProbability: null }, "from 0 to 1"],
    [{ booleanThreshold: 1 }, "strictly between"],
    [{ booleanThreshold: { topic: 0.5 } }, 'cannot apply to "topic"'],
    [{ lock: "sureline.lock.json" }, "await readLock"],
    [{ lockedFields: ["topic"] }, "await readLock"],
    [{ format: String, maxTokens: 5 }, "maxTokens"],
    [{ engine: "jev" }, "not an engine"],
  ])("refuses %j", (options, message) => {
    expect(() => build(options)).toThrow(message);
  });

  it("has a version that follows all that can change a verdict", () => {
    const changes = [
      {},
      { schema: Review.extend({ resolved: z.boolean().describe("Was it fixed?") }) },
      { schema: Review.extend({ topic: z.enum(["other", "billing"]) }) },
      { schema: Review.extend({ why: z.string().default("") }) },
      { schema: Review.describe("A goal.") },
      { instructions: "Be strict." },
      { engine: jev({ model: "jev-1.13.0" }) },
      { engine: jev({ model: "jev-1.14.0" }) },
      { booleanThreshold: 0.6 },
      { minProbability: 0.6 },
      { maxTokens: 100 },
      { input: z.object({ text: z.string() }) },
      { input: z.object({ text: z.string().describe("The thread") }) },
      { format: (text) => text },
      { format: (text) => text.trim() },
      { format: (text) => text, codeVersion: "2" },
    ];
    const versions = () => changes.map((change) => build(change).version);
    expect(new Set(versions()).size).toBe(changes.length);
    expect(versions()).toEqual(versions());
    const random = () => build({ schema: Review.extend({ id: z.string().default(() => crypto.randomUUID()) }) });
    expect(random().version).toBe(random().version);
  });

  it("says when the input was cut, by its own formatter or the caller's", async () => {
    const engine = answering(() => ({ resolved: { noul: 1 }, topic: { value: "other" } }));
    for (const options of [{ maxTokens: 10 }, { format: (text) => formatInput(text, { maxTokens: 10 }) }]) {
      expect((await build({ engine, ...options }).evaluate("x".repeat(31))).truncated).toBe(true);
    }
  });

  it("turns a fault into a failure that holds no input, and rejects only on cancellation", async () => {
    const format = (text) => {
      throw new TypeError(text);
    };
    const schema = Review.refine(() => false, { error: "secret", path: ["topic"] });
    for (const options of [{ format }, { format: async (text) => format(text) }, { schema, format: () => "1" }]) {
      const result = await build(options).evaluate("secret");
      expect(result.status).toBe("failure");
      expect(JSON.stringify(result)).not.toContain("secret");
    }
    await expect(build({}).evaluate("1", { signal: AbortSignal.abort() })).rejects.toMatchObject({
      name: "AbortError",
    });
  });

  it("lends no probability to a value that the schema put in the model's place", async () => {
    const schema = Review.extend({
      resolved: z
        .boolean()
        .refine((yes) => !yes)
        .catch(false),
    });
    expect(await build({ schema }).evaluate("0.99")).toMatchObject({ failure: { code: "schema_mismatch" } });
  });

  it("takes any field name", async () => {
    const engine = answering(() => ({ constructor: { noul: 0.9 }, 10: { noul: 0.2 } }));
    const schema = z.object({ constructor: z.boolean(), 10: z.boolean() });
    const { value } = await build({ schema, engine, minProbability: { 10: 0.8 } }).evaluate("x");
    expect(Object.entries(value)).toEqual([
      ["10", false],
      ["constructor", true],
    ]);
  });
});
