import { type Failure, failure } from "../../core/answer.js";
import type { Ask } from "../../core/define-engine.js";
import { count, mebibytes, whole } from "../../core/format.js";
import { put } from "../../core/json.js";
import type { PreparedQuestion } from "../../core/prepare.js";
import { estimateTokens } from "../../core/price.js";
import type { Image } from "../../core/question.js";
import { asText } from "../dialects/dialect.js";
import type { ProviderLimits } from "../provider.js";

/** A set of questions, sorted by whether a provider can take them. */
export interface Screened {
  readonly questions: Ask["questions"];
  /** The others, by id. */
  readonly refused?: Readonly<Record<string, Failure>>;
  /** Together they are too many. */
  readonly failure?: Failure;
  /** An estimate of what they take from the model's window. */
  readonly tokens: number;
}

function unsupported(code: string, message: string): Failure {
  return failure("unsupported", code, message);
}

/** A question past a limit fails alone, and the rest are sent. */
export function screenQuestions(all: Ask["questions"], limits: ProviderLimits, name: string, joint = false): Screened {
  let refused: Record<string, Failure> | undefined;
  const questions = all.filter((question) => {
    const fault = questionFault(question, limits, name);
    if (!fault) return true;
    refused ??= {};
    put(refused, question.id, fault);
    return false;
  });
  // A model that reads one question at a time shares its window with that question's instructions.
  const sizes = limits.contextTokens
    ? questions.map(({ instructions, outcomes, descriptions }) =>
        estimateTokens(JSON.stringify(joint ? [instructions, outcomes, descriptions] : instructions)),
      )
    : [];
  const tokens = sizes.reduce((total, size) => (joint ? total + size : Math.max(total, size)), 0);
  return { questions, refused, tokens, failure: setFault(questions, limits, name) };
}

function questionFault(question: PreparedQuestion, limits: ProviderLimits, name: string): Failure | undefined {
  const { id, type, instructions, outcomes, descriptions } = question;
  if (limits.types && !limits.types.includes(type)) {
    return unsupported("unsupported_question_type", `${name} is not set up for ${type} questions.`);
  }
  if (type === "choice" && outcomes.length > (limits.options ?? Infinity)) {
    const message = `${name} takes at most ${limits.options} options, and this has ${outcomes.length}. Narrow them with \`eligible\`.`;
    return unsupported("unsupported_option_count", message);
  }
  if (type === "score" && outcomes.length > (limits.levels ?? Infinity)) {
    const message = `${name} takes at most ${limits.levels} levels, and this has ${outcomes.length}.`;
    return unsupported("unsupported_level_count", message);
  }
  if (type === "noul" && limits.wordedNouls && !instructions && !descriptions.some(Boolean)) {
    return unsupported(
      "no_instructions",
      `${name} cannot answer yes or no to nothing. Give the question \`instructions\`.`,
    );
  }
  if (limits.questionId?.test(id) === false) {
    return unsupported(
      "unsupported_question_id",
      `${name} takes only question names that match ${limits.questionId.source}.`,
    );
  }
  return undefined;
}

function setFault(questions: Ask["questions"], limits: ProviderLimits, name: string): Failure | undefined {
  if (questions.length > (limits.questions ?? Infinity)) {
    const message = `${name} takes at most ${limits.questions} questions at once, and there are ${questions.length}.`;
    return unsupported("unsupported_question_count", message);
  }
  const options = questions.reduce((sum, { type, outcomes }) => sum + (type === "noul" ? 0 : outcomes.length), 0);
  if (options <= (limits.totalOptions ?? Infinity)) return undefined;
  const message = `${name} takes at most ${limits.totalOptions} options in all, and there are ${options}.`;
  return unsupported("unsupported_option_count", message);
}

export function stateFault(
  { state, images }: Ask,
  reserved: number,
  limits: ProviderLimits,
  name: string,
): Failure | undefined {
  const { nonEmptyState, stateNesting, stateCharacters, contextTokens } = limits;
  if (nonEmptyState && typeof state === "string" && state.trim() === "") {
    return unsupported("empty_state", `${name} takes no empty state.`);
  }
  if (stateNesting && isDeeper(state, stateNesting)) {
    return unsupported("too_large", `${name} takes a state nested at most ${stateNesting} levels deep.`);
  }
  if (stateCharacters && hasMoreCharacters(asText(state), stateCharacters)) {
    return unsupported("too_large", `${name} takes a state of at most ${whole(stateCharacters)} characters.`);
  }
  const tokens = contextTokens ? estimateTokens(asText(state)) + reserved : 0;
  if (contextTokens && tokens > contextTokens) {
    const problem = `${name} silently drops what lies past ${whole(contextTokens)} tokens, and this may take ${whole(tokens)}.`;
    return unsupported("state_would_be_cut", `${problem} Shorten the state, or raise \`context_tokens\`.`);
  }
  return images?.length ? imageFault(images, limits.images, name) : undefined;
}

export function bodyFault(body: string, { bodyBytes = Infinity }: ProviderLimits, name: string): Failure | undefined {
  if (body.length * 3 <= bodyBytes || Buffer.byteLength(body) <= bodyBytes) return undefined;
  return unsupported("too_large", `${name} takes a request of at most ${mebibytes(bodyBytes)}.`);
}

export function imageFault(
  images: readonly Image[],
  limits: ProviderLimits["images"],
  name: string,
): Failure | undefined {
  const only = (what: string): Failure => unsupported("images", `${name} takes ${what}.`);
  if (!limits) return only("no images");
  const { count: most = Infinity, types, bytesEach = Infinity, bytesInAll = Infinity } = limits;
  if (images.length > most) return only(`at most ${count(most, "image")}`);
  if (types && images.some(({ mediaType }) => !types.includes(mediaType))) return only(`only ${types.join(", ")}`);
  const sizes = images.map(({ base64 }) => Buffer.byteLength(base64, "base64"));
  if (sizes.some((size) => size > bytesEach)) return only(`images of at most ${mebibytes(bytesEach)} each`);
  if (sizes.reduce((sum, size) => sum + size, 0) > bytesInAll)
    return only(`at most ${mebibytes(bytesInAll)} of images`);
  return undefined;
}

function hasMoreCharacters(text: string, most: number): boolean {
  return text.length > most && (text.length > 2 * most || [...text].length > most);
}

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeper(item, levels - 1));
}
