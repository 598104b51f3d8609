import { expectTypeOf } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { jev } from "../engines/index.js";
import {
  decisionEvaluator,
  type Evaluation,
  fallback,
  functionEvaluator,
  liveEvaluation,
  llmJudge,
  measure,
} from "./index.js";

const schema = z.object({
  resolved: z.boolean(),
  topic: z.enum(["billing", "other"]).nullable(),
  stars: z.literal([1, 2, 3]),
  why: z.string().default(""),
});
type Review = { resolved: boolean; topic: "billing" | "other" | null; stars: 1 | 2 | 3; why: string };
const engine = jev();
const fast = decisionEvaluator({
  schema,
  engine,
  input: z.object({ text: z.string() }),
  minProbability: { stars: 0.8 },
});

// The three cases are told apart by `status`, and only a verdict has a value.
const result = await fast.evaluate({ text: "" });
expectTypeOf(result.status).toEqualTypeOf<"verdict" | "handoff" | "failure">();
// @ts-expect-error
result.value;
if (result.status === "verdict") {
  expectTypeOf(result.value).toEqualTypeOf<Review>();
  expectTypeOf(result.probabilities.stars).toEqualTypeOf<number | null>();
  // @ts-expect-error
  result.probabilities.mood;
} else if (result.status === "handoff") expectTypeOf(result.message).toBeString();
else expectTypeOf(result.failure.kind).toEqualTypeOf<"invalid" | "refused" | "unsupported" | "unavailable">();
expectTypeOf((await fast.decide({ text: "" })).status).toEqualTypeOf<"verdict" | "failure">();

// The input's type comes from its schema or from the formatter.
expectTypeOf(fast.evaluate).parameter(0).toEqualTypeOf<{ text: string }>();
expectTypeOf(decisionEvaluator({ schema, engine, format: (id: number) => `${id}` }).evaluate)
  .parameter(0)
  .toBeNumber();

// Thresholds name real fields.
// @ts-expect-error
decisionEvaluator({ schema, engine, minProbability: { mood: 0.8 } });
// @ts-expect-error
decisionEvaluator({ schema, engine, lockedFields: ["mood"] });
// @ts-expect-error
decisionEvaluator({ schema: z.string(), engine });

// Zod Mini.
const small = decisionEvaluator({ schema: mini.object({ side: mini.enum(["a", "b"]) }), engine });
expectTypeOf(small.evaluate).returns.resolves.toEqualTypeOf<Evaluation<{ side: "a" | "b" }>>();

// A function may leave out a field with a default, and may not invent a value.
const rules = functionEvaluator({
  schema,
  judge: async ({ user }: { user: number }, { handOff }) =>
    user > 0 ? { resolved: true, topic: "other", stars: 2 } : handOff(),
});
expectTypeOf(rules.evaluate).returns.resolves.toEqualTypeOf<Evaluation<Review>>();
// @ts-expect-error
functionEvaluator({ schema, judge: () => ({ resolved: true, topic: "refunds", stars: 2 }) });

// A fallback joins one verdict type, and takes what both parts need.
const both = fallback(fast, fallback(rules, llmJudge({ schema, llm: { model: "big" } })));
expectTypeOf(both.evaluate).returns.resolves.toEqualTypeOf<Evaluation<Review>>();
both.evaluate({ text: "", user: 1 });
// @ts-expect-error
both.evaluate({ text: "" });
// @ts-expect-error
fallback(fast, small);

measure([fast, both], { examples: [{ input: { text: "", user: 1 }, verdict: { stars: 1 } }] });
// @ts-expect-error
measure(fast, { examples: [{ input: { text: "" }, verdict: { stars: 9 } }] });

const live = liveEvaluation(fast, {
  rate: 0.1,
  onResult: (evaluation) => expectTypeOf(evaluation).toEqualTypeOf<Evaluation<Review>>(),
});
// @ts-expect-error
live.submit("id", "text");

const listing = z.object({ ok: z.boolean(), side: z.enum(["a", "b"]), tags: z.array(z.string()) });
functionEvaluator({ schema: listing, judge: () => ({ ok: true, side: "a", tags: ["x"] }) });
functionEvaluator({
  schema: listing,
  judge(text: string, { handOff }) {
    if (text === "") return handOff();
    if (text === "a") return { ok: true, side: "a", tags: [] };
    return { ok: false, side: "b", tags: ["x"] };
  },
});
// @ts-expect-error
functionEvaluator({ schema: listing, judge: () => ({ ok: true }) });
