import { expect, it } from "vitest";
import { bench } from "../src/index.js";
import { scratch } from "../test/scratch.js";
import { judgeSuite } from "./judge.js";

it("gives the published figures for the recorded OpenAI replies, and for Jev against them", async () => {
  const suite = await judgeSuite({ jev: "jev", openai: "openai-decisions", laya: "laya" });
  const { results, comparisons } = await bench({ out: scratch(), suite });
  const of = (name) => results.find(({ engine }) => engine === name);
  expect(of("openai")).toMatchObject({ correct: 108, answered: 150, ece: expect.closeTo(0.1165, 4) });
  expect(of("laya")).toMatchObject({ correct: 41, answered: 150 });
  const pair = comparisons.find(({ a, b }) => [a, b].sort().join() === "jev,openai");
  expect(pair.p_value).toBeCloseTo(0.0106, 4);
});
