import { z } from "zod";
import { defineEngine } from "../src/core/define-engine.js";
import { systemOne } from "../src/engines/index.js";
import { decisionEvaluator, decisionView, formatInput, liveEvaluation } from "../src/evaluators/index.js";
import { inRounds, median } from "./support/measure.js";
import { OPTIONS, startUpstream, stateOf } from "./support/upstream.js";

// What judging adds to a bare `decide`, how the formatter grows with its input, and what `submit` costs its caller.

const schema = z.object({ desk: z.enum(OPTIONS).describe("Which desk should take this message?") });
const { questions } = decisionView(schema);
const thread = { subject: "Late order", messages: Array.from({ length: 8 }, (_, at) => stateOf(at)) };
const state = formatInput(thread).text;

async function microseconds(calls: number, call: (at: number) => unknown): Promise<number> {
  const started = performance.now();
  for (let at = 0; at < calls; at++) await call(at);
  return ((performance.now() - started) * 1000) / calls;
}

const upstream = await startUpstream();
const instant = defineEngine({
  name: "instant",
  answer: () => ({ answers: { desk: { probabilities: OPTIONS.map((_, at) => (at === 0 ? 0.86 : 0.02)) } } }),
});
for (const [place, engine, calls] of [
  ["in process", instant, 20_000],
  ["over loopback", systemOne({ endpoint: upstream.endpoint }), 1_000],
] as const) {
  const judge = decisionEvaluator({ schema, engine, minProbability: 0.8 });
  const { decide, evaluate } = await inRounds(5, {
    decide: () => microseconds(calls, () => engine.decide({ state, questions })),
    evaluate: () => microseconds(calls, () => judge.evaluate(thread)),
  });
  console.log(`${place}: decide ${median(decide!).toFixed(1)} µs, evaluate ${median(evaluate!).toFixed(1)} µs`);
  await judge.close();
}
upstream.stop();

for (const size of [1e4, 1e5, 1e6]) {
  const inputs = {
    "list items": { messages: Array.from({ length: size }, (_, at) => stateOf(at)) },
    "lines of text": { log: "é😀 and a line of some length\n".repeat(size) },
    "fields, over ten": Object.fromEntries(Array.from({ length: size / 10 }, (_, at) => [`f${at}`, thread.messages])),
  };
  for (const [name, input] of Object.entries(inputs)) {
    console.log(`format ${size} ${name}: ${((await microseconds(2, () => formatInput(input))) / 1000).toFixed(1)} ms`);
  }
}

for (const rate of [0, 1]) {
  const live = liveEvaluation(decisionEvaluator({ schema, engine: instant }), { rate, maxQueued: 20_000 });
  const each = await microseconds(20_000, (id) => live.submit(id, thread));
  console.log(`submit, ${rate ? "in" : "outside"} the sample: ${each.toFixed(1)} µs`);
  await live.close();
}
