import { describe, expect, it } from "vitest";
import { lexical, trainMajority, trainTfidf } from "../src/engines/embedded/index.js";
import { amazonSentiment, banking77, clinc150, scoreOn, smsSpam, trainingCases } from "./labelled.js";

function fewShot() {
  const data = banking77();
  return { ...data, train: data.train.filter((_, at) => at % 25 === 0) };
}

// The floors on whole data sets are near what scikit-learn's LinearSVC reaches: see bench/classifier.ts.
describe("tfidf, with its defaults", () => {
  it.each([
    ["Banking77", banking77, 0.915, 0.02],
    ["CLINC150", clinc150, 0.922, 0.02],
    ["SMS spam", smsSpam, 0.985, 0.01],
    ["Amazon sentiment", amazonSentiment, 0.5, 0.05],
    ["400 cases of Banking77", fewShot, 0.62, 0.05],
  ])("is accurate and calibrated on %s", async (_, load, leastAccuracy, mostEce) => {
    const data = load();
    const { accuracy, ece } = await scoreOn(await trainTfidf(trainingCases(data)), data);
    expect(accuracy).toBeGreaterThanOrEqual(leastAccuracy);
    expect(ece).toBeLessThanOrEqual(mostEce);
  });
});

it("lexical gets 40% of Banking77 from the option names, and does not overstate it", async () => {
  const { accuracy, ece } = await scoreOn(lexical(), banking77());
  expect(accuracy).toBeGreaterThan(0.4);
  expect(ece).toBeLessThan(0.1);
});

it("majority gets the 40 test cases of one intent", async () => {
  const data = banking77();
  expect((await scoreOn(await trainMajority(trainingCases(data)), data)).accuracy).toBe(40 / 3080);
});
