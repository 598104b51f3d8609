import { type Failure, failure } from "../../core/answer.js";
import type { Ask, Reply } from "../../core/define-engine.js";
import { isRecord, type JsonObject, put, toJson, wellFormed } from "../../core/json.js";
import type { PreparedQuestion } from "../../core/prepare.js";
import type { Content, Image, QuestionType } from "../../core/question.js";
import { isAmount } from "../../core/ranges.js";
import type { RawAnswer } from "../../core/validate.js";

export type Body = Readonly<Record<string, unknown>>;

/** How a provider departs from its dialect's usual form. */
export interface WireStyle {
  /** A question without instructions is sent with neutral ones. */
  readonly needsInstructions?: boolean;
  /** Structured instructions and descriptions are sent as JSON text. */
  readonly textOnly?: boolean;
  /** A noul has criteria for both sides or for neither. */
  readonly bothSides?: boolean;
  /** Where System One, which has no one way, carries images. */
  readonly images?: "assets" | "state" | "data-urls" | "base64";
  /** The field of a noul's answer, when it is not `noul`. */
  readonly noulField?: string;
  /** A gateway may pass the question to a model that has no distribution. */
  readonly optionalProbabilities?: boolean;
  /** Further fields of every request. */
  readonly extra?: JsonObject;
}

export interface Wire extends WireStyle {
  readonly model?: string;
}

/** One engine's side of a wire format. */
export interface Codec {
  encode(ask: Ask): string;
  /** Finds each answer in a successful reply. Checking the answers is the validator's job. */
  decode(body: Body, ask: Ask): Reply;
}

/** A wire format for questions and answers. */
export interface Dialect {
  readonly name: string;
  client(wire: Wire): Codec;
}

/** JSON without lone surrogates, one of which makes a vendor reject the whole request. */
export function wireJson(value: unknown): string {
  return wellFormed(toJson(value));
}

/** A body up to the fields that change with each request: `{"model":"m",`. */
export function bodyHead({ model, extra }: Wire): string {
  const head = wireJson({ model, ...extra }).slice(0, -1);
  return head === "{" ? head : `${head},`;
}

/** Works something out once for each set of questions, which most requests share. */
export function perQuestionSet<T>(work: (questions: Ask["questions"]) => T): (questions: Ask["questions"]) => T {
  const known = new WeakMap<Ask["questions"], T>();
  return (questions) => {
    if (!known.has(questions)) known.set(questions, work(questions));
    return known.get(questions)!;
  };
}

export function asText(content: Content): string {
  return typeof content === "string" ? content : wireJson(content);
}

const NEUTRAL_INSTRUCTIONS: Readonly<Record<QuestionType, string>> = {
  noul: "Decide by the criteria.",
  choice: "Choose the option that fits best.",
  score: "Choose the level that fits best.",
};

/** A question reworded as little as a provider's style demands. */
export function styled(question: PreparedQuestion, style: WireStyle): PreparedQuestion {
  let { instructions, descriptions } = question;
  if (style.needsInstructions) instructions ||= NEUTRAL_INSTRUCTIONS[question.type];
  if (style.bothSides && question.type === "noul" && descriptions.some((side) => side !== null)) {
    descriptions = descriptions.map((side) => side ?? "Otherwise.");
  }
  if (style.textOnly) {
    instructions &&= asText(instructions);
    descriptions = descriptions.map((description) => description && asText(description));
  }
  return { ...question, instructions, descriptions };
}

export function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}

/** The answers by id, leaving out the questions for which `read` finds nothing. */
export function readAnswers(
  questions: Ask["questions"],
  read: (question: PreparedQuestion, position: number) => RawAnswer | Failure | undefined,
): Record<string, RawAnswer | Failure> {
  const answers: Record<string, RawAnswer | Failure> = {};
  for (let position = 0; position < questions.length; position++) {
    const answer = read(questions[position]!, position);
    if (answer) put(answers, questions[position]!.id, answer);
  }
  return answers;
}

export const REFUSAL = failure("refused", "model_refusal", "The model declined this question.");
export const NO_PROBABILITIES = failure("invalid", "missing_probabilities", "The answer has no probabilities.");

/** Why an answer cannot be read as `type`, with its value in `field`. Types that we do not know end here. */
export function misfit(answer: Body, type: string, field: string): Failure | undefined {
  if (answer.type === "refusal") return REFUSAL;
  if (answer.type !== type) return failure("invalid", "invalid_result_type", `The answer is not a ${type}.`);
  if ((answer[field] ?? null) === null) return failure("invalid", "missing_answer", `The answer has no \`${field}\`.`);
  return undefined;
}

const NOTHING: Body = Object.freeze({});

/** A part of a reply that should be an object. Anything else has no fields. */
export function fields(value: unknown): Body {
  return isRecord(value) ? value : NOTHING;
}

export function tokenCount(value: unknown): number | null {
  return Number.isSafeInteger(value) && (value as number) >= 0 ? (value as number) : null;
}

/** What a gateway says it charged: a number from OpenRouter, decimal text from Vercel. */
export function reportedCost(body: Body): number | undefined {
  const given = fields(body.usage).cost ?? fields(fields(body.provider_metadata).gateway).cost;
  const cost = typeof given === "string" && given.trim() !== "" ? Number(given) : given;
  return isAmount(cost) ? cost : undefined;
}

/** A model's name goes into journals and terminals, so anything that does not look like one is unknown. */
export function modelName(value: unknown): string | null {
  return typeof value === "string" && /^[^\p{C}]{1,512}$/u.test(value.trim()) ? value.trim() : null;
}
