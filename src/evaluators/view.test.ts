import { describe, expect, it } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { prepareQuestions } from "../core/prepare.js";
import { decisionView } from "./view.js";

const outcomes = (field) => prepareQuestions(decisionView(z.object({ field })).questions)[0].outcomes;

describe("decisionView", () => {
  it("words each question from the field, its description, the goal and the instructions", () => {
    const schema = z.object({ done: z.boolean().describe("Is it done?").default(false), why: z.string() });
    expect(decisionView(schema.describe("Review it."), { instructions: "Be strict." })).toEqual({
      questions: {
        done: {
          type: "noul",
          instructions: { field: "done", question: "Is it done?", goal: "Review it.", instructions: "Be strict." },
        },
      },
      decided: ["done"],
      leftOut: ["why"],
    });
    expect(decisionView(z.object({ done: z.boolean() })).questions.done.instructions).toBe("done");
  });

  it.each([
    [z.enum(["b", "a"]), ["b", "a"]],
    [z.literal([10, 2]), ["10", "2"]],
    [z.enum({ low: 1, high: 2 }), ["1", "2"]],
    [z.int().min(1).max(3), ["1", "2", "3"]],
    [z.number().int().gt(-2).lt(1.5), ["-1", "0", "1"]],
    [z.int().min(1).max(1000).multipleOf(500), ["500", "1000"]],
    [z.uint32().max(1), ["0", "1"]],
    [z.enum(["a", "b"]).nullable(), ["a", "b", "None of these."]],
    [z.union([z.literal("None of these."), z.null()]), ["None of these.", "None of these.."]],
    [z.number().min(0).max(10), ["false", "true"]],
  ])("offers the field's values in order (%#)", (field, expected) => {
    expect(outcomes(field)).toEqual(expected);
  });

  it("asks described levels from 0 as a score, and other described literals as options", () => {
    const levels = (...values) => z.union(values.map((value) => z.literal(value).describe(`is ${value}`)));
    const { questions } = decisionView(z.object({ a: levels(0, 1), b: levels(1, 2) }));
    expect(questions.a).toMatchObject({ type: "score", criteria: ["is 0", "is 1"] });
    expect(questions.b).toMatchObject({ type: "choice", criteria: { 1: "is 1", 2: "is 2" } });
  });

  it.each([
    z.string(),
    z.boolean().nullable(),
    z.number(),
    z.number().min(1).max(5),
    z.number().positive().max(1),
    z.number().min(0).max(1).nullable(),
    z.int().min(0),
    z.int().min(0).max(255),
    z.int().min(5).max(1),
    z.literal("only"),
    z.literal(["a", 1]),
    z.union([z.literal("a"), z.string()]),
    z.array(z.boolean()),
    z.object({ inner: z.boolean() }),
    z.boolean().transform(String),
  ])("leaves out what no question can fill (%#)", (field) => {
    expect(decisionView(z.object({ field }))).toEqual({ questions: {}, decided: [], leftOut: ["field"] });
  });

  it("reads Zod Mini as it reads Zod", () => {
    const stars = mini.int().check(mini.gte(1), mini.lte(5), mini.describe("How good?"));
    expect(decisionView(mini.object({ stars: mini.nullable(stars) }).check(mini.describe("Rate it.")))).toEqual(
      decisionView(z.object({ stars: z.int().min(1).max(5).describe("How good?").nullable() }).describe("Rate it.")),
    );
  });

  it("refuses what is not an object", () => {
    for (const schema of [z.string(), undefined, {}]) expect(() => decisionView(schema)).toThrow("not a Zod 4 object");
  });
});
