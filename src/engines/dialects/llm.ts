import { isRecord, type JsonObject, orderedObject, own } from "../../core/json.js";
import type { PreparedQuestion } from "../../core/prepare.js";
import type { RawAnswer } from "../../core/validate.js";
import { type ChatWire, readChat, UNTRUSTED_RULE, untrustedMessage, writeChat } from "./chat.js";
import { type Codec, type Dialect, fields, perQuestionSet, readAnswers, styled } from "./dialect.js";

export interface LlmWire extends ChatWire {
  /** `probabilities`, the default, has the model write a distribution. `discrete` asks for the answer alone. */
  readonly answerMode?: "probabilities" | "discrete";
  /** Rescales a distribution that does not sum to 1, which is otherwise invalid. */
  readonly normalizeProbabilities?: boolean;
}

const FORMS = {
  probabilities:
    "For a yes or no question, give the probability of yes. Otherwise give the probability of each option or level. Probabilities run from 0 to 1, and those of one question sum to 1.",
  discrete: "For a yes or no question, give true or false. Otherwise give the option's name or the level's number.",
};
const KINDS = { noul: "yes or no", choice: "one option", score: "one level, lowest first" };

/** Questions put to a language model in one chat completion. */
export const llmDialect: Dialect = { name: "chat", client };

function client(wire: LlmWire): Codec {
  const mode = wire.answerMode ?? "probabilities";
  const prompt = perQuestionSet((questions) => {
    // Servers that enforce a schema by grammar never show it to the model, so the wording goes in the prompt.
    const task = `Answer each question below from the document alone. Reply in JSON, with each answer under its question's name in "answers".`;
    const content = [`${task} ${FORMS[mode]}`, UNTRUSTED_RULE, ...questions.map(wording)].join("\n\n");
    const schemaOf = mode === "discrete" ? valueSchema : distributionSchema;
    const answers = closedObject(questions.map((question) => [question.id, schemaOf(question)]));
    return { system: { role: "system", content } as const, schema: closedObject([["answers", answers]]) };
  });
  return {
    encode({ state, images, questions }) {
      const { system, schema } = prompt(questions);
      return writeChat({ messages: [system, untrustedMessage(state, images)], schema }, wire);
    },
    decode(body, { questions }) {
      const { value, ...reply } = readChat(body);
      const given = fields(value?.answers);
      const answers = readAnswers(questions, (question) => readAnswer(question, own(given, question.id), wire));
      return { ...reply, answers, selfReported: mode === "probabilities" || undefined };
    },
  };
}

function wording(question: PreparedQuestion): string {
  const { id, type, instructions, outcomes, descriptions } = styled(question, {
    needsInstructions: true,
    textOnly: true,
  });
  const lines = outcomes.flatMap((outcome, at) => {
    const name = type === "choice" ? JSON.stringify(outcome) : outcome;
    return descriptions[at] ? [`- ${name}: ${descriptions[at]}`] : type === "noul" ? [] : [`- ${name}`];
  });
  return [`Question ${JSON.stringify(id)} (${KINDS[type]}): ${instructions}`, ...lines].join("\n");
}

function closedObject(properties: readonly (readonly [string, JsonObject])[]): JsonObject {
  const required = properties.map(([name]) => name);
  return { type: "object", properties: orderedObject(properties), required, additionalProperties: false };
}

function distributionSchema({ type, outcomes }: PreparedQuestion): JsonObject {
  const probability = { type: "number", minimum: 0, maximum: 1 };
  return type === "noul" ? probability : closedObject(outcomes.map((outcome) => [outcome, probability]));
}

function valueSchema({ type, outcomes }: PreparedQuestion): JsonObject {
  if (type === "noul") return { type: "boolean" };
  return type === "choice" ? { type: "string", enum: outcomes } : { type: "integer", enum: outcomes.map(Number) };
}

function readAnswer({ type }: PreparedQuestion, given: unknown, wire: LlmWire): RawAnswer {
  if (wire.answerMode === "discrete") return { value: given };
  if (type === "noul") return { noul: given };
  return { probabilities: wire.normalizeProbabilities && isRecord(given) ? normalized(given) : given };
}

/** Weights that cannot be rescaled are left for the validator to refuse. */
function normalized(weights: Readonly<Record<string, unknown>>): unknown {
  const entries = Object.entries(weights);
  if (!entries.every((entry): entry is [string, number] => typeof entry[1] === "number" && entry[1] >= 0))
    return weights;
  const sum = entries.reduce((total, [, weight]) => total + weight, 0);
  return sum > 0 ? Object.fromEntries(entries.map(([name, weight]) => [name, weight / sum])) : weights;
}
