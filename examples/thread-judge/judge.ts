import { join } from "node:path";
import {
  decisionEvaluator,
  decisionView,
  fallback,
  formatInput,
  functionEvaluator,
  measure,
  readExamples,
  trainTfidf,
} from "sureline";
import { z } from "zod";

const Thread = z.object({ messages: z.array(z.string()).describe("The conversation, oldest first") });
const Verdict = z
  .object({
    resolved: z.boolean().describe("Was the customer's problem solved by the end?"),
    topic: z.enum(["billing", "delivery", "account"]).describe("What is the problem about?"),
    note: z.string().optional().describe("Why, in one sentence"),
  })
  .describe("Review a finished support thread.");
type Thread = z.infer<typeof Thread>;
type Verdict = z.infer<typeof Verdict>;

const read = (name: string) => readExamples<Thread, Verdict>(join(import.meta.dirname, name));
const [training, threads] = await Promise.all([read("train.jsonl"), read("threads.jsonl")]);

// A small model, trained here so that nothing needs a key. In its place you could put jev().
const { questions } = decisionView(Verdict);
const engine = await trainTfidf(
  training.map(({ input, verdict }) => ({
    state: formatInput(input, { input: Thread }).text,
    questions,
    labels: { resolved: { expected: String(verdict?.resolved) }, topic: { expected: String(verdict?.topic) } },
  })),
);
const model = decisionEvaluator({ name: "model", schema: Verdict, input: Thread, engine, minProbability: 0.9 });

// Keyword rules take what the model hands off. In their place you could put llmJudge().
const TOPICS = [
  ["billing", /\b(bill|charge|invoice|refund|statement|fee)/i],
  ["delivery", /\b(parcel|package|courier|tracking|box)/i],
  ["account", /\b(account|password|log ?in|sign.in|reset)/i],
] as const;
const rules = functionEvaluator({
  name: "rules",
  schema: Verdict,
  costUsd: 0,
  judge({ messages }: Thread, { handOff }) {
    const [topic] = TOPICS.find(([, words]) => words.test(messages.join(" "))) ?? [];
    const last = messages.at(-1) ?? "";
    const pleased = /\b(thank|cheers|perfect|all good|even better)/i.test(last);
    const waiting = /\b(still|but|cannot|my bank)\b/i.test(last);
    if (!topic || pleased === waiting) return handOff("No rule fits.");
    return { resolved: pleased, topic, note: "From the customer's last message." };
  },
});
const judge = fallback(model, rules);

for (const { id, input } of threads) {
  const result = await judge.evaluate(input);
  const why = result.after?.status === "handoff" ? result.after.message : "";
  if (result.status === "failure") console.log(`${id}  failed: ${result.failure.message}`);
  else if (result.status === "handoff") console.log(`${id}  ${"a person".padEnd(29)}  ${why} ${result.message}`);
  else {
    const { resolved, topic } = result.value;
    const verdict = `${resolved ? "resolved" : "open"}, ${topic}`;
    console.log(`${id}  ${result.evaluator.padEnd(8)}  ${verdict.padEnd(19)}  ${why}`.trimEnd());
  }
}

const measured = await measure([model, rules, judge], { examples: threads, out: "runs/thread-judge" });
console.log(`\nAgainst the labels of ${measured.examples} threads:`);
for (const { evaluator, verdicts, hand_offs, agreement_kept } of measured.evaluators) {
  const right = Math.round((agreement_kept ?? 0) * verdicts);
  console.log(`  ${evaluator.padEnd(12)} ${verdicts} verdicts, ${right} of them right; ${hand_offs} handed off`);
}
console.log(`Next: sureline report ${measured.run}`);
