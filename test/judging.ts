import { z } from "zod";
import { defineEngine } from "../src/core/define-engine.js";

export const Review = z.object({
  resolved: z.boolean().describe("Was it solved?"),
  topic: z.enum(["billing", "other"]),
  why: z.string().default("none given"),
});

/** An engine that gives the raw answers that `answer` makes of the state, at a tenth of a cent and 5 ms a call. */
export function answering(answer: (state: string) => object, model = "m-1") {
  return defineEngine({
    name: "scripted",
    info: { model: "m" },
    answer: ({ state }) => ({ model, costUsd: 0.001, latencyMs: 5, answers: { ...answer(String(state)) } }),
  });
}

/** Reads "0.9 0.2" as the probability that a review is resolved, and that its topic is billing. */
export function reviewer(model?: string) {
  return answering((state) => {
    const [yes = 0, billing = 1] = state.split(" ").map(Number);
    return { resolved: { noul: yes }, topic: { probabilities: [billing, 1 - billing], confidence: 0.01 } };
  }, model);
}
