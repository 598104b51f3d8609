import type { Answer } from "../../core/answer.js";
import type { Decision, DecisionRequest } from "../../core/engine.js";
import { count, dollars, fixed, milliseconds, printable } from "../../core/format.js";
import { groupBy } from "../../core/group.js";
import { own, textOf } from "../../core/json.js";
import { type PreparedQuestion, prepareRequest } from "../../core/prepare.js";
import { clipped } from "../words.js";
import { table } from "./table.js";

const LONGEST_LEVEL = 40;

/** What `ask` prints. */
export function askText(engine: string, request: DecisionRequest, decision: Decision): string {
  const results = prepareRequest(request).map((question) => ({
    question,
    result: own(decision.answers, question.id)!,
  }));
  const rows = results.map(({ question, result }) =>
    result.ok
      ? [question.id, shown(question, String(result.value)), fixed(result.probability), runnerUp(question, result)]
      : [question.id, result.kind, fixed(null), ""],
  );
  const failures = groupBy(results, ({ result }) => (result.ok ? "" : result.message));
  failures.delete("");
  const reasons = [...failures].map(
    ([message, some]) => `${some.map(({ question }) => question.id).join(", ")}: ${message}`,
  );
  const lines = [...reasons, ...remarks(engine, decision)].map(printable);
  return `${table(["question", "answer", "probability", "next best"], rows, 4)}\n\n${lines.join("\n")}`;
}

/** A decision with its keys spelled as in every other JSON document. */
export function askJson(engine: string, { answers, calls, latencyMs, costUsd }: Decision): object {
  const byQuestion = Object.fromEntries(Object.entries(answers).map(([id, result]) => [id, snakeCased(result)]));
  return snakeCased({ engine, answers: byQuestion, calls: calls.map(snakeCased), latencyMs, costUsd });
}

function snakeCased(record: object): object {
  const renamed = (key: string): string => key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [renamed(key), value]));
}

function shown({ type, positions, descriptions }: PreparedQuestion, outcome: string): string {
  if (type === "noul") return outcome === "true" ? "yes" : "no";
  if (type === "choice") return outcome;
  const [level = ""] = textOf(descriptions[positions.get(outcome)!]).split("\n");
  return `${outcome}: ${clipped(level, LONGEST_LEVEL)}`;
}

function runnerUp(question: PreparedQuestion, { value, probabilities }: Answer): string {
  const shares = Object.entries(probabilities ?? {}) as [string, number][];
  const sum = shares.reduce((total, [, share]) => total + share, 0);
  const [next] = shares.filter(([outcome]) => outcome !== String(value)).sort((a, b) => b[1] - a[1]);
  if (!next || next[1] === 0 || question.type === "noul") return "";
  return `${next[0]} (${fixed(next[1] / sum)})`;
}

function remarks(engine: string, { answers, calls, latencyMs, costUsd }: Decision): string[] {
  if (calls.length === 0) return ["Nothing was sent."];
  const given = Object.values(answers).filter((result) => result.ok);
  const models = new Set(
    given.flatMap(({ model, checkpoint }) => (checkpoint ? `${model} (${checkpoint})` : (model ?? []))),
  );
  const cost = costUsd === null ? "cost unknown" : dollars(costUsd);
  const time = latencyMs === null ? [] : [milliseconds(latencyMs)];
  return [
    `${engine}: ${[...models, count(calls.length, "call"), ...time, cost].join(", ")}.`,
    ...(given.some(({ selfReported }) => selfReported) ? ["The model wrote these probabilities itself."] : []),
    ...(given.some(({ truncated }) => truncated) ? ["The model did not read the whole state."] : []),
  ];
}
