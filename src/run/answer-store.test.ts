import fc from "fast-check";
import { expect, it } from "vitest";
import { AnswerStore } from "./answer-store.js";

const share = fc.double({ min: 0, max: 1, noNaN: true });
const answer = fc.record(
  {
    question: fc.constantFrom("a", "b"),
    status: fc.constantFrom("ok", "invalid"),
    value: fc.constantFrom("x", "y"),
    model: fc.constantFrom("m", "n", null),
    probability: fc.option(share),
    probabilities: fc.oneof(fc.array(share, { maxLength: 2 }), fc.constant(Array(10_000).fill(0.0001))),
    score: share,
    confidence: share,
    eligible: fc.subarray(["x", "y"]),
  },
  { requiredKeys: ["question", "status"] },
);
const measured = fc.record({
  answer,
  latencyMs: fc.option(share),
  costUsd: fc.option(share),
  unpricedAttempts: fc.nat(3),
  replaced: fc.constantFrom(undefined, "refused"),
});

it("gives back the last answer put in each cell", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(49), measured), { maxLength: 80, size: "max" }), (writes) => {
      const store = new AnswerStore(50);
      for (const [cell, one] of writes) store.set(cell, one);
      const expected = new Map(writes);
      for (let cell = 0; cell < 50; cell++) expect(store.get(cell)).toEqual(expected.get(cell));
    }),
    { numRuns: 30 },
  );
});
