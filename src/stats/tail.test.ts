import { expect, it } from "vitest";
import { frequency, withNoise } from "../../test/simulate.js";
import { certifyTailCutoff } from "./tail.js";

const target = { maxError: 0.05, risk: 0.05 };

// Wilks' sample sizes for a one-sided 95/95 tolerance limit of the first to fourth order
it.each([
  [59, 0],
  [92, 0],
  [93, 1],
  [123, 1],
  [124, 2],
  [153, 3],
])("on %d scores leaves %d above the cutoff", (length, above) => {
  expect(
    certifyTailCutoff(
      Array.from({ length }, (_, at) => 0 - at),
      target,
    ),
  ).toBe(0 - above);
});

it("has no cutoff on too few scores", () => {
  expect([certifyTailCutoff([], target), certifyTailCutoff(Array(58).fill(0), target)]).toEqual([null, null]);
});

it("keeps its promise on tied scores", () => {
  const broken = frequency(2000, (random) => {
    const cutoff = certifyTailCutoff(
      Array.from({ length: 300 }, () => Math.ceil(random() * 99)),
      target,
    );
    return (99 - cutoff) / 99 > 0.05;
  });
  expect(broken).toBeLessThan(withNoise(0.05, 2000));
});
