import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { frequency, repeatEach, withNoise } from "../../test/simulate.js";
import { SurelineError } from "../core/errors.js";
import { certifyThreshold } from "./certify.js";
import { certifyRules, oneRowPerGroup, thresholdRules } from "./nested-rules.js";

/** Falling scores, with every `period`th answer wrong. */
function evenErrors(length, period = Infinity) {
  const scores = Array.from({ length }, (_, at) => 1 - at / length / 2);
  return { scores, correct: scores.map((_, at) => (at + 1) % period !== 0), maxError: 0.05 };
}

it("certifies 5% on 59 flawless cases, and says how far fewer are from that", () => {
  const enough = evenErrors(59);
  expect(certifyThreshold(enough)).toEqual({
    threshold: enough.scores[58],
    coverage: 1,
    accepted: 59,
    errors: 0,
    errorBound: 0.05,
    confidenceLevel: 0.95,
    unit: "case",
    cases: 59,
    labelsNeeded: 0,
    top: { score: 1, cases: 1, errors: 0 },
  });
  for (const length of [0, 1, 30, 58]) {
    expect(certifyThreshold(evenErrors(length))).toMatchObject({
      threshold: null,
      coverage: 0,
      errorBound: null,
      labelsNeeded: 59 - length,
    });
  }
});

it("says that a target is out of reach when the top score is too often wrong", () => {
  const { correct } = evenErrors(100, 10);
  expect(
    certifyThreshold({ scores: correct.map((_, at) => (at < 50 ? 1 : 0.5)), correct, maxError: 0.05 }),
  ).toMatchObject({
    threshold: null,
    labelsNeeded: null,
    top: { score: 1, cases: 50, errors: 5 },
  });
});

it.each([
  [100, 50],
  [300, 30],
  [30_000, 20.6],
])("forecasts the labels needed from %d with one in %d wrong", (length, period) => {
  const tied = (count) => ({
    scores: Array(Math.round(count)).fill(1),
    correct: new Uint8Array(Math.round(count)).fill(1, Math.round(count / period)),
    maxError: 0.05,
  });
  const total = length + certifyThreshold(tied(length)).labelsNeeded;
  expect([0.65, 1.2].map((share) => certifyThreshold(tied(total * share)).threshold)).toEqual([null, 1]);
});

it("reports the counts at its threshold, whatever the order or scale of the scores", () => {
  const rows = fc.array(fc.tuple(fc.integer({ min: -5, max: 5 }), fc.nat(9)), {
    minLength: 20,
    maxLength: 200,
    size: "max",
  });
  fc.assert(
    fc.property(rows, (drawn) => {
      const scores = drawn.map(([score]) => score);
      const correct = drawn.map(([score, luck]) => luck + score > 2);
      const result = certifyThreshold({ scores, correct, maxError: 0.3 });
      const accepted = correct.filter((_, row) => scores[row] >= (result.threshold ?? Infinity));
      const counts = { accepted: accepted.length, errors: accepted.filter((right) => !right).length };
      expect(result).toMatchObject(counts);
      expect(
        certifyThreshold({ scores: scores.map(Math.exp).reverse(), correct: correct.toReversed(), maxError: 0.3 }),
      ).toMatchObject(counts);
    }),
  );
});

it("never accepts a case that is marked as barred", () => {
  const rules = thresholdRules([...Array(100).fill(0.9), -Infinity], [...Array(100).fill(true), false]);
  expect([rules.cases, [...rules.thresholds], [...rules.errors]]).toEqual([101, [0.9], [0]]);
  expect(certifyRules(rules, { maxError: 0.05, risk: 0.05 })).toEqual([0]);
  expect(certifyRules(rules, { maxError: 0.05, risk: 0.005 })).toEqual([]);
});

describe("the promise", () => {
  const LEVELS = 1000;
  // The chance of a wrong answer, by depth from the top score (0) to the bottom (1).
  const populations = {
    "flat error just above the target": () => 0.0501,
    "error that rises slowly through the target": (depth) => 0.04 + 0.04 * depth,
    "a safe start, a bad patch, then the target all along": (depth) => (depth < 0.38 ? 0 : depth < 0.4 ? 1 : 0.0501),
    "errors crowded at the top": (depth) => (depth < 0.03 ? 1 : 0.021),
    "errors in bands": (depth) => (Math.floor(depth * LEVELS) % 100 < 5 ? 1 : 0.0001),
  };

  describe.each(Object.entries(populations))("holds with %s", (_, errorAt) => {
    let errorSum = 0;
    const errorAbove = Array.from({ length: LEVELS }, (_, level) => {
      errorSum += errorAt((level + 0.5) / LEVELS);
      return errorSum / (level + 1);
    });
    const draw = (random, length) => {
      const levels = Array.from({ length }, () => Math.floor(random() * LEVELS));
      return { levels, correct: levels.map((level) => random() >= errorAt((level + 0.5) / LEVELS)) };
    };

    it.each([
      [60, 1],
      [200, 1],
      [800, 1],
      [400, 200],
    ])("on %d cases, with scores tied over %d levels", (length, tie) => {
      const broken = frequency(800, (random) => {
        const { levels, correct } = draw(random, length);
        const scores = levels.map((level) => -(level - (level % tie) + tie - 1));
        const { threshold } = certifyThreshold({ scores, correct, maxError: 0.05 });
        return threshold !== null && errorAbove[-threshold] > 0.05;
      });
      expect(broken).toBeLessThan(withNoise(0.05, 800));
    });
  });

  it("holds on groups that go wrong together, where counting rows breaks it", () => {
    const broken = (grouped) =>
      frequency(800, (random) => {
        const groups = Array.from({ length: 100 }, (_, group) => Array(1 + (group % 12)).fill(group)).flat();
        const isBad = Array.from({ length: 100 }, () => random() < 0.06);
        const correct = groups.map((group) => !isBad[group] || random() < 0.15);
        const scores = groups.map(() => random());
        return (
          certifyThreshold({ scores, correct, maxError: 0.05, groups: grouped ? groups : undefined }).threshold !== null
        );
      });
    expect(broken(true)).toBeLessThan(withNoise(0.05, 800));
    expect(broken(false)).toBeGreaterThan(0.2);
  });
});

describe("groups", () => {
  it("gain nothing from identical repeats", () => {
    const { scores, correct } = evenErrors(400, 60);
    const repeated = {
      scores: repeatEach(scores, 3),
      correct: repeatEach(correct, 3),
      groups: repeatEach([...scores.keys()], 3),
    };
    expect(certifyThreshold({ ...repeated, maxError: 0.05 })).toEqual({
      ...certifyThreshold(evenErrors(400, 60)),
      unit: "group",
    });
  });

  it("give each row of a group the same chance, and a row without one its own place", () => {
    const picked = oneRowPerGroup(repeatEach([...Array(9000).keys()], 3));
    for (const place of [0, 1, 2])
      expect(Math.abs(picked.filter((row) => row % 3 === place).length - 3000)).toBeLessThan(150);
    expect(oneRowPerGroup([null, "__proto__", undefined, "__proto__", null])).toHaveLength(4);
  });
});

it.each([
  [{ scores: undefined }, /scores: undefined is not a list/],
  [{ scores: [0.9, Number.NaN] }, /scores\[1\]: NaN cannot be used/],
  [{ scores: ["0.9", 0.8] }, /scores\[0\]: a string cannot be used/],
  [{ correct: [true] }, /correct: has 1 entries, but scores has 2/],
  [{ correct: [true, "false"] }, /correct\[1\]: a string cannot be used/],
  [{ groups: [{}, {}] }, /groups\[0\]: an object cannot be used/],
  [{ group: ["a", "a"] }, /"group" is not an option/],
  [{ maxError: 5 }, /maxError: 5 cannot be used.*0\.05 for 5%/],
  [{ maxError: undefined }, /maxError: undefined/],
  [{ confidenceLevel: 1 }, /confidenceLevel: 1 cannot be used/],
])("refuses %o", (change, message) => {
  const call = () => certifyThreshold({ scores: [0.9, 0.8], correct: [true, false], maxError: 0.05, ...change });
  expect(call).toThrow(SurelineError);
  expect(call).toThrow(message);
});
