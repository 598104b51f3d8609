import type { Answer } from "../../core/answer.js";
import type { DecisionRequest } from "../../core/engine.js";
import { inputError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import type { PreparedQuestion } from "../../core/prepare.js";
import type { Image } from "../../core/question.js";
import type { Dialect } from "./dialect.js";

/** The server's side of a wire format. Its readers throw a `SurelineError` at what they cannot carry over. */
export interface ServedDialect {
  readonly dialect: Dialect;
  readonly requestIdHeader: string;
  /** The status that its vendor gives a malformed request. */
  readonly invalidStatus: number;
  /** `files` are the other parts of a multipart request. */
  readContent(body: JsonObject, files?: ReadonlyMap<string, Image>): Pick<DecisionRequest, "state" | "images">;
  /** In System One's shape and the caller's order, still to be checked. A name is null when none was given. */
  readQuestions(body: JsonObject): (readonly [name: string | null, question: unknown])[];
  /** Undefined for a dialect that cannot decline one question and answer the rest. */
  readonly refusal?: (body: JsonObject, position: number) => object;
  writeAnswer(answered: Answered, body: JsonObject, position: number): object;
  writeReply(reply: ServedReply): object;
  writeError(error: ServedError): object;
}

/** An answer that has a distribution, to a question with only the options that the caller offered. */
export interface Answered {
  readonly question: PreparedQuestion;
  readonly answer: Answer;
  readonly confidence: number | null;
}

export interface ServedReply {
  readonly model: string;
  readonly answers: readonly (readonly [id: string, answer: object])[];
  readonly inputTokens: number | null;
  readonly outputTokens: number | null;
}

export interface ServedError {
  readonly status: number;
  readonly code: string;
  readonly message: string;
}

export const MAX_IMAGES = 128;

export function checkedImage(mediaType: unknown, base64: unknown, place: string): Image {
  const typed = typeof mediaType === "string" && /^image\/[\w.+-]{1,64}$/.test(mediaType);
  if (typed && typeof base64 === "string" && base64 !== "" && !/[^A-Za-z0-9+/=]/.test(base64)) {
    return { mediaType: mediaType === "image/jpg" ? "image/jpeg" : mediaType, base64 };
  }
  throw inputError(place, "it is not an image in base64.", "Send the image itself: no address is fetched.");
}

export function imageOfDataUrl(url: unknown, place: string): Image {
  const [prefix, mediaType] = (typeof url === "string" && /^data:([^;]+);base64,/.exec(url)) || [];
  return checkedImage(mediaType, prefix && (url as string).slice(prefix.length), place);
}

/** Engines get images after the state, so this marks where one stood in it. */
export function imageMark(position: number): string {
  return `[image ${position + 1}]`;
}

export function listOf(value: unknown, place: string, most = Infinity): readonly unknown[] {
  if (!Array.isArray(value) || value.length === 0) throw inputError(place, "it is not a list of items.", "Send one.");
  if (value.length > most) throw inputError(place, `it has ${value.length} items.`, `Send at most ${most}.`);
  return value;
}
