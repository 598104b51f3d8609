import { failure } from "../core/answer.js";
import { modelIdentity } from "../core/identity.js";
import { type JsonObject, own } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import { checkNames } from "../core/options.js";
import { type ChatMessage, type ChatOptions, chat, UNTRUSTED_RULE, untrustedMessage } from "../engines/chat.js";
import {
  type CommonOptions,
  type Evaluator,
  guarded,
  nameOf,
  READING_OPTIONS,
  type ReadingOptions,
  readerOf,
  versionOf,
} from "./evaluator.js";
import { replySchema } from "./json-schema.js";
import { outlineOf, parseValue, shapeOf } from "./schema.js";
import { fieldsOf } from "./view.js";

export interface LlmJudgeOptions<Input, Value> extends CommonOptions<Value>, ReadingOptions<Input> {
  /** The model and where it runs, as for the `llm` engine. */
  readonly llm: ChatOptions;
}

const TASK = "Judge the document, and reply with your verdict in JSON. Each field's description says what it asks.";

/** Has a language model write the whole verdict, text included. It gives no probabilities. */
export function llmJudge<Value, Input = unknown>(options: LlmJudgeOptions<Input, Value>): Evaluator<Input, Value> {
  checkNames("llmJudge", options, [...READING_OPTIONS, "llm"]);
  const { schema, instructions, llm } = options;
  const names = Object.keys(shapeOf(schema));
  const reader = readerOf(options);
  const fields = fieldsOf(schema, options);
  const name = nameOf(options, "llm");
  const model = chat({ name, ...llm });
  const wording = [TASK, UNTRUSTED_RULE, ...(instructions ? [instructions] : [])];
  const settings = [modelIdentity(model.info), llm.extraBody, llm.structuredOutputs];
  const version = versionOf([settings, wording, outlineOf(schema), reader.identity]);

  let preparing: Promise<{ system: ChatMessage; schema: JsonObject }> | undefined;
  function prepare() {
    preparing ??= replySchema(schema).then((reply) => {
      // A server that enforces a schema by grammar never shows its descriptions to the model.
      const shown = llm.structuredOutputs === false ? [] : [`The verdict's JSON Schema:\n${JSON.stringify(reply)}`];
      return { system: { role: "system", content: [...wording, ...shown].join("\n\n") }, schema: reply };
    });
    return preparing;
  }

  const evaluate = guarded({ name, version, fields }, async (input: Input, attempt, decideOptions) => {
    const { state, truncated } = reader.read(input);
    const { system, schema: reply } = await prepare();
    const result = await model.complete({ messages: [system, untrustedMessage(state)], schema: reply }, decideOptions);
    const { calls, model: answering, latencyMs, costUsd, ...outcome } = result;
    Object.assign(attempt, { calls, model: answering, truncated });
    if (!outcome.ok) return attempt.failed(outcome);
    // The schema's default would pass for the model's judgement.
    const skipped = fields.find((field) => own(outcome.value, field.name) === undefined);
    if (skipped)
      return attempt.failed(failure("invalid", "missing_answer", `The reply has no ${quoted(skipped.name)}.`));
    const parsed = await parseValue(schema, outcome.value);
    return parsed.ok ? attempt.verdict(parsed.value, names) : attempt.failed(parsed);
  });
  return {
    name,
    version,
    schema,
    fields,
    info: { ...model.info, version: reader.pinned ? version : undefined },
    evaluate,
    ready: async () => void (await Promise.all([prepare(), model.ready()])),
    close: model.close,
  };
}
