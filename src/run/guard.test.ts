import { expect, it } from "vitest";
import { scratch } from "../../test/scratch.js";
import { bench } from "../bench/index.js";
import { failure } from "../core/answer.js";
import { defineEngine } from "../core/define-engine.js";

it("gives a guard's figures as worked out by hand, with failures against it", async () => {
  const yeses = [0.9, 0.8, 0.7, 0.3, null];
  const noes = [0.6, 0.4, 0.2, 0.1, null];
  const cases = [...yeses, ...noes].map((yes, at) => ({ state: { at, yes }, expected: at < yeses.length }));
  const engine = defineEngine({
    name: "guard",
    answer: ({ state: { yes } }) =>
      yes === null
        ? { failure: failure("refused", "no", "No.") }
        : { answers: { bad: { probabilities: [1 - yes, yes] } } },
  });
  const policies = { bad: { guard: { max_false_positive_rate: 0.01, min_recall: 0.9 } } };
  const { results } = await bench({
    cases,
    questions: { bad: { type: "noul" } },
    policies,
    engines: [engine],
    out: scratch(),
  });
  const { guard } = results[0];
  expect(guard).toMatchObject({
    precision: 0.75,
    recall: 0.6,
    specificity: 0.6,
    warning_rate: 0.4,
    quarantine_rate: 0.4,
  });
  expect(guard.f1).toBeCloseTo(2 / 3, 12);
  expect(guard.f1_interval[0]).toBeLessThan(0.4);
});
