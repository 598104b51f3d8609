import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { prepareQuestions } from "./prepare.js";
import { validateAnswer } from "./validate.js";

const names = (count) => Array.from({ length: count }, (_, at) => `o${at}`);
const question = (definition) => prepareQuestions({ q: definition })[0];
const choice = (count) => question({ type: "choice", criteria: names(count) });
const score = (count) => question({ type: "score", criteria: names(count) });
const noul = question({ type: "noul", instructions: "Late?" });
const check = (asked, raw, decimals?) => validateAnswer(asked, raw, { engine: "e", model: "m" }, decimals);

describe("honest rounding", () => {
  it("keeps the raw values and rescales only the probability", () => {
    expect(check(choice(3), { value: "o0", probabilities: [0.33, 0.33, 0.33] })).toMatchObject({
      probability: expect.closeTo(1 / 3, 10),
      probabilities: { o0: 0.33, o1: 0.33, o2: 0.33 },
    });
  });

  it("keeps the vendor's choice when it is one unit below another", () => {
    expect(check(choice(3), { value: "o1", probabilities: [0.45, 0.44, 0.11] })).toMatchObject({ value: "o1" });
  });

  it("accepts again a score that it worked out from rescaled probabilities", () => {
    const first = check(score(10), { probabilities: [0, 0, 0, 0, 0, 0, 0, 0, 0.01, 0.95] });
    expect(check(score(10), first)).toEqual({ ...first, ok: true, score: expect.closeTo(8.63 / 0.96, 9) });
  });

  it("accepts any distribution rounded to 2 to 6 places", () => {
    const weights = fc.array(fc.double({ min: 0.001, max: 1, noNaN: true }), { minLength: 2, maxLength: 20 });
    fc.assert(
      fc.property(weights, fc.integer({ min: 2, max: 6 }), (drawn, places) => {
        const exact = drawn.map((weight) => weight / drawn.reduce((a, b) => a + b));
        const round = (value) => Number(value.toFixed(places));
        const probabilities = exact.map(round);
        const mean = round(exact.reduce((sum, p, level) => sum + p * level, 0));
        const value = `o${exact.indexOf(Math.max(...exact))}`;
        expect(check(choice(exact.length), { value, probabilities }).ok).toBe(true);
        expect(check(score(exact.length), { score: mean, probabilities })).toMatchObject({ ok: true, score: mean });
      }),
      { numRuns: 500 },
    );
  });
});

it.each([
  ["no mass", choice(255), { value: "o0", probabilities: Array(255).fill(0) }, "probability_sum"],
  ["a sum beyond its precision", choice(2), { value: "o0", probabilities: [0.5951, 0.4] }, "probability_sum"],
  ["a choice far from the top", choice(2), { value: "o1", probabilities: [0.6, 0.4] }, "choice_probability_mismatch"],
  ["an option that was not offered", choice(2), { value: "O0", probabilities: [0.6, 0.4] }, "unknown_choice"],
  ["a missing option", choice(2), { value: "o0", probabilities: { o0: 1 } }, "option_mismatch"],
  ["a stray option", choice(2), { value: "o0", probabilities: { o0: 1, other: 0 } }, "option_mismatch"],
  ["a number as text", noul, { noul: "0.9" }, "invalid_probability"],
  ["a probability above 1", noul, { noul: 1.2 }, "invalid_probability"],
  ["NaN", choice(2), { probabilities: [Number.NaN, 1] }, "invalid_probability"],
  ["a null", noul, { noul: null }, "missing_answer"],
  ["a yes given as text", noul, { value: "true" }, "unknown_choice"],
  ["a score far from its mean", score(3), { score: 1.5, probabilities: [0.1, 0.7, 0.2] }, "score_probability_mismatch"],
  ["a score off the scale", score(3), { score: 3, probabilities: [0, 0, 1] }, "invalid_score"],
  ["a confidence above 1", noul, { noul: 0.5, confidence: 80 }, "invalid_confidence"],
])("refuses %s", (_, asked, raw, code) => {
  expect(check(asked, raw)).toMatchObject({ ok: false, kind: "invalid", code });
});

it("gives a confident no a high probability", () => {
  expect(check(noul, { noul: 0.07 })).toMatchObject({ value: false, probability: 0.93, noul: 0.07 });
});

it("takes the lowest of tied levels, and keeps the mean apart", () => {
  expect(check(score(3), { probabilities: [0.2, 0.4, 0.4] })).toMatchObject({ value: 1, score: 1.2 });
});

it("invents no probability for a bare answer", () => {
  expect(check(choice(2), { value: "o1" })).toMatchObject({ value: "o1", probability: null, probabilities: null });
});

it("never throws, whatever an engine says", () => {
  const anything = fc.anything({ maxDepth: 1 });
  const fields = { value: anything, probabilities: anything, probability: anything, noul: anything, score: anything };
  fc.assert(
    fc.property(fc.constantFrom(noul, choice(2), score(3)), fc.record(fields, { requiredKeys: [] }), (asked, raw) => {
      const result = check(asked, raw);
      expect(result.ok ? asked.outcomes.includes(String(result.value)) : result.kind === "invalid").toBe(true);
    }),
    { numRuns: 1000 },
  );
});
