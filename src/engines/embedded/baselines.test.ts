import { describe, expect, it } from "vitest";
import { lexical, trainMajority } from "./index.js";

const ask = async (engine, question, state, rest = {}) =>
  (await engine.decide({ state, questions: { q: question }, ...rest })).answers.q;

describe("majority", () => {
  const question = { type: "choice", criteria: ["a", "b", "constructor"] } as const;
  const cases = [..."bbbbbaa"].map((expected, at) => ({
    state: `s${at}`,
    questions: { q: question },
    labels: { q: { expected } },
  }));

  it("answers with the counts, each raised by one", async () => {
    const engine = await trainMajority(cases);
    expect(await ask(engine, question, "anything")).toMatchObject({
      value: "b",
      probabilities: { a: 0.3, b: 0.6, constructor: 0.1 },
    });
    expect(await ask(engine, question, "", { eligible: { q: ["a", "constructor"] } })).toMatchObject({
      value: "a",
      probability: 0.75,
    });
    expect(await ask(engine, { type: "noul" }, "")).toMatchObject({ kind: "unsupported" });
    expect(engine.trainedOn.states.size).toBe(7);
  });
});

describe("lexical", () => {
  const engine = lexical();
  const intents = {
    type: "choice",
    criteria: { card_arrival: null, resetPassword: null, ATMLimit: null, other: "Refunds" },
  };

  it.each([
    ["has my card arrived?", "card_arrival"],
    ["forgot the password", "resetPassword"],
    ["which atm", "ATMLimit"],
    [{ subject: "refund" }, "other"],
  ])("matches %j by name or description", async (state, value) => {
    const answer = await ask(engine, intents, state);
    expect(answer.value).toBe(value);
    expect(answer.probability).toBeLessThan(0.9);
  });

  it("matches rubric examples and a noul's criteria", async () => {
    const score = { type: "score", criteria: ["Calm", { what: "Upset", examples: ["This is outrageous"] }] };
    expect((await ask(engine, score, "Outrageous service")).value).toBe(1);
    const noul = { type: "noul", criteria: { true: "Money was stolen", false: "A question about rates" } };
    expect((await ask(engine, noul, "what are your rates")).value).toBe(false);
    expect((await ask(engine, noul, "it got stolen")).value).toBe(true);
  });

  it("compares a candidate with its query", async () => {
    const fit = async (candidate) =>
      (await ask(engine, { type: "noul" }, { query: "reset my password", candidate })).noul;
    expect(await fit("How to reset a password")).toBeGreaterThan(await fit("Password rules"));
    expect(await fit("Password rules")).toBeGreaterThan(await fit("Opening hours"));
  });

  it("is uniform when nothing matches", async () => {
    for (const probability of Object.values((await ask(engine, intents, "xyzzy!")).probabilities)) {
      expect(probability).toBeCloseTo(0.25, 12);
    }
    expect((await ask(engine, { type: "noul" }, "true")).noul).toBeCloseTo(0.5, 12);
  });

  it("keeps to the eligible options, and takes no images", async () => {
    const narrowed = await ask(engine, intents, "card refund", { eligible: { q: ["other", "ATMLimit"] } });
    expect([narrowed.value, Object.keys(narrowed.probabilities)]).toEqual(["other", ["ATMLimit", "other"]]);
    const images = [{ mediaType: "image/png", base64: "AA==" }];
    expect(await ask(engine, intents, "card", { images })).toMatchObject({ kind: "unsupported" });
  });
});
