import { onTestFinished } from "vitest";
import type { Engine } from "../src/core/engine.js";
import { type Received, systemOneReply } from "./server.js";

export function closing<Given extends Pick<Engine, "close">>(engine: Given): Given {
  onTestFinished(() => engine.close?.());
  return engine;
}

const shares = (count: number) => Array.from({ length: count }, (_, at) => (at === 0 ? 0.9 : 0.1 / (count - 1)));

function openAiAnswer({ type, name, choices, levels }) {
  if (type === "predicate") return { type, name, probability: 0.9 };
  const values = choices?.map(({ value }) => value) ?? levels.map((_, level) => level);
  const probabilities = shares(values.length).map((probability, at) => ({ value: values[at], probability }));
  const score = probabilities.reduce((sum, { probability }, level) => sum + probability * level, 0);
  return { type, name, probabilities, ...(choices ? { choice: values[0] } : { score }) };
}

function fill({ type, properties, enum: values }) {
  if (type !== "object") return values?.[0] ?? (type === "boolean" || 0.9);
  const names = Object.keys(properties);
  const isDistribution = names.length > 1 && names.every((name) => properties[name].type === "number");
  return Object.fromEntries(
    names.map((name, at) => [name, isDistribution ? shares(names.length)[at] : fill(properties[name])]),
  );
}

export function chatReply(content: unknown, more = {}) {
  const message = { role: "assistant", content: typeof content === "string" ? content : JSON.stringify(content) };
  return { model: "chat-1", choices: [{ message, ...more }], usage: { prompt_tokens: 100, completion_tokens: 20 } };
}

/** A reply in the request's own dialect, with 0.9 on yes, the first option and the lowest level. */
export function vendorReply(request: Received) {
  const { body } = request;
  if (request.method === "GET") return { models: [] };
  if (body.messages) return chatReply(fill(body.response_format.json_schema.schema));
  if (Array.isArray(body.questions)) {
    return {
      model: body.model,
      answers: body.questions.map(openAiAnswer),
      usage: { input_tokens: 100, output_tokens: 0 },
    };
  }
  const first = (id: string) => body.questions[id].type === "noul" || Object.keys(body.questions[id].criteria)[0];
  const reply = systemOneReply(request, first, 0.9, body.model);
  if (body.input) return { answers: reply.answers, usage: { total_input_tokens: 100, total_output_tokens: 0 } };
  if (!request.path.endsWith("/ai-decide")) return reply;
  const answers = Object.entries(reply.answers).map(([id, { noul, ...rest }]) => [id, { ...rest, probability: noul }]);
  return { response: { answers: Object.fromEntries(answers) }, metadata: { version: "1.0" } };
}
