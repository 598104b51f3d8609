import { inputError } from "../../core/errors.js";
import { isRecord, type Json, type JsonObject } from "../../core/json.js";
import { LIMITS } from "../../core/limits.js";
import type { Image, State } from "../../core/question.js";
import { type Body, fields } from "./dialect.js";
import { OPENAI_TYPES, openAiDialect } from "./openai.js";
import { imageMark, imageOfDataUrl, listOf, MAX_IMAGES, type ServedDialect } from "./served.js";

/** A question as the caller sent it, once `readQuestion` has passed it. */
interface Sent {
  readonly name?: string | null;
  readonly choices: readonly { readonly value: string | boolean }[];
  readonly levels: readonly { readonly label: string }[];
}

export const servedOpenAi: ServedDialect = {
  dialect: openAiDialect,
  requestIdHeader: "x-request-id",
  invalidStatus: 400,

  readContent({ input }) {
    if (typeof input === "string") return { state: input };
    if (!Array.isArray(input)) throw inputError("input", "it is missing.", "Send text or a list of messages.");
    const images: Image[] = [];
    const state = stateOf(listOf(input, "input").map(fields), images);
    return images.length > 0 ? { state, images } : { state };
  },

  readQuestions: ({ questions }) =>
    listOf(questions, "questions").map((given, at) => {
      const { name = null } = fields(given);
      const place = `questions[${at}]`;
      return [name === null ? null : textAt(name, `${place}.name`), readQuestion(fields(given), place)];
    }),

  refusal: (body, position) => ({ type: "refusal", name: sentAt(body, position).name ?? null }),

  writeAnswer({ answer, confidence }, body, position) {
    const { name = null, choices, levels } = sentAt(body, position);
    const { type } = OPENAI_TYPES[answer.type];
    if (answer.type === "noul") return { type, name, probability: answer.noul };
    const given = answer.probabilities!;
    if (answer.type === "score") {
      const probabilities = levels.map(({ label }, value) => ({ value, label, probability: given[value] }));
      return { type, name, score: answer.score, confidence, probabilities };
    }
    const choice = choices.find(({ value }) => String(value) === answer.value)!.value;
    const probabilities = choices.map(({ value }) => ({ value, probability: given[String(value)] }));
    return { type, name, choice, confidence, probabilities };
  },

  writeReply({ model, answers, inputTokens, outputTokens }) {
    // Engines report no breakdown, so a part is known only when its whole is 0.
    const [inputPart, outputPart] = [inputTokens, outputTokens].map((tokens) => (tokens === 0 ? 0 : null));
    return {
      model,
      answers: answers.map(([, answer]) => answer),
      usage: {
        input_tokens: inputTokens,
        output_tokens: outputTokens,
        total_tokens: inputTokens === null || outputTokens === null ? null : inputTokens + outputTokens,
        input_tokens_details: { cached_tokens: inputPart, cache_write_tokens: inputPart },
        output_tokens_details: { reasoning_tokens: outputPart },
      },
    };
  },

  writeError({ status, code, message }) {
    const type = status >= 500 ? "server_error" : status === 429 ? "rate_limit_error" : "invalid_request_error";
    return { error: { message, type, param: null, code } };
  },
};

function sentAt({ questions }: JsonObject, position: number): Sent {
  return (questions as unknown as readonly Sent[])[position]!;
}

function readQuestion(given: Body, place: string): object {
  const instructions = instructionsOf(given.instructions, `${place}.instructions`);
  const items = (key: string): Body[] => listOf(given[key], `${place}.${key}`, LIMITS.options).map(fields);
  switch (given.type) {
    case OPENAI_TYPES.noul.type:
      return { type: "noul", instructions };
    case OPENAI_TYPES.choice.type: {
      const criteria = items("choices").map(({ value, description = null }, at) => [
        typeof value === "boolean" ? String(value) : textAt(value, `${place}.choices[${at}].value`),
        description,
      ]);
      return { type: "choice", instructions, criteria };
    }
    case OPENAI_TYPES.score.type: {
      const criteria = items("levels").map(({ label, description }, at) => {
        const name = textAt(label, `${place}.levels[${at}].label`);
        if (!description) return name;
        const text = textAt(description, `${place}.levels[${at}].description`);
        // A label that is only the level's index adds nothing to its description.
        return name === String(at) ? text : `${name}: ${text}`;
      });
      return { type: "score", instructions, criteria };
    }
    default:
      throw inputError(place, "it has no known type.", 'Set `type` to "predicate", "choice" or "score".');
  }
}

function instructionsOf(given: unknown, place: string): string {
  if (!Array.isArray(given)) return textAt(given, place);
  const texts = given.map(fields).map(({ type, text }) => {
    if (type === "input_text") return textAt(text, place);
    throw inputError(place, "it holds more than text.", "Images can be passed on only as part of `input`.");
  });
  return texts.join("\n");
}

function textAt(value: unknown, place: string): string {
  if (typeof value === "string") return value;
  throw inputError(place, "it is missing, or not text.", "Send text.");
}

/** One user message is the state itself. A conversation is kept whole, as JSON, so that its roles are not lost. */
function stateOf(items: readonly Body[], images: Image[]): State {
  const { role, content } = items[0]!;
  if (items.length > 1 || role !== "user") {
    return items.map((item, at) => {
      const key = item.role === undefined ? "output" : "content";
      const place = `input[${at}]`;
      if (item.role === undefined && !TOOL_ITEMS.includes(item.type)) {
        throw inputError(place, "it is not a message, a tool call or a tool's output.", "Give it a `role`.");
      }
      return Array.isArray(item[key]) ? { ...item, [key]: piecesOf(item[key], images, place) } : item;
    }) as State;
  }
  if (typeof content === "string") return content;
  const parts = listOf(content, "input[0].content");
  const pieces = piecesOf(parts, images, "input[0]");
  const wordsEnd = parts.length - images.length;
  const imagesAreLast = parts.slice(wordsEnd).every((part) => fields(part).type === "input_image");
  const kept = imagesAreLast ? pieces.slice(0, wordsEnd) : pieces;
  if (kept.every((piece) => typeof piece === "string")) return kept.join("\n");
  return kept.length === 1 ? (kept[0] as State) : kept;
}

const TOOL_ITEMS: readonly unknown[] = [
  "function_call",
  "function_call_output",
  "custom_tool_call",
  "custom_tool_call_output",
];

function piecesOf(parts: readonly unknown[], images: Image[], within: string): Json[] {
  return parts.map(fields).map(({ type, text, refusal, data, image_url }, at) => {
    const place = `${within}, part ${at}`;
    if (type === "input_text" || type === "output_text" || type === "refusal") return textAt(text ?? refusal, place);
    if (type === "input_json" && (isRecord(data) || Array.isArray(data))) return data as Json;
    if (type !== "input_image") throw inputError(place, "it is not text, JSON or an image.", "Leave it out.");
    if (images.length === MAX_IMAGES) throw inputError("input", "it has too many images.", `Send up to ${MAX_IMAGES}.`);
    return imageMark(images.push(imageOfDataUrl(image_url, place)) - 1);
  });
}
