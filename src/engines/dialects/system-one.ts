import { type Failure, failure } from "../../core/answer.js";
import type { Ask, Reply } from "../../core/define-engine.js";
import { hashOf } from "../../core/identity.js";
import { isRecord, orderedObject, own } from "../../core/json.js";
import { type PreparedQuestion, plainQuestion } from "../../core/prepare.js";
import type { Image, State } from "../../core/question.js";
import type { RawAnswer } from "../../core/validate.js";
import {
  type Body,
  bodyHead,
  type Dialect,
  dataUrl,
  fields,
  misfit,
  modelName,
  NO_PROBABILITIES,
  perQuestionSet,
  readAnswers,
  reportedCost,
  styled,
  tokenCount,
  type WireStyle,
  wireJson,
} from "./dialect.js";

/** TypeSafe's format: questions and answers in maps by id. */
export const systemOneDialect: Dialect = {
  name: "System One",
  client(wire) {
    const head = bodyHead(wire);
    const questionsJson = perQuestionSet((questions) =>
      wireJson(orderedObject(questions.map((question) => [question.id, plainQuestion(styled(question, wire))]))),
    );
    return {
      encode({ state, images, questions }) {
        const content = images?.length
          ? wireJson(withImages(state, images, wire.images)).slice(1, -1)
          : `"state":${wireJson(state)}`;
        return `${head}${content},"questions":${questionsJson(questions)}}`;
      },
      decode: (body, ask) => readReply(body, ask, wire),
    };
  },
};

function withImages(state: State, images: readonly Image[], style: WireStyle["images"]): object {
  if (style === "base64") return { state, images: images.map(({ base64 }) => base64) };
  if (style === "data-urls") return { state, images: images.map(dataUrl) };
  const text = state === "" ? [] : [state];
  if (style === "state") {
    return { state: [...text, ...images.map((image) => ({ type: "image_url", image_url: { url: dataUrl(image) } }))] };
  }
  // An asset replaces its name wherever that occurs, so the name is one that the state cannot hold.
  const stem = hashOf(state);
  const assets = images.map(({ mediaType, base64 }, at) => [
    `[image ${at + 1} ${stem}]`,
    { type: "image", format: mediaType.slice("image/".length), data_base64: base64 },
  ]);
  return { state: [...text, ...assets.map(([name]) => name)], assets: Object.fromEntries(assets) };
}

const FAILED_ENVELOPE = failure(
  "invalid",
  "failed_envelope",
  "The reply's wrapper says that the call did not succeed.",
);

function readReply(outer: Body, { questions }: Ask, style: WireStyle): Reply {
  // Cloudflare wraps the reply in one or two layers of `result`, and Databricks in `response`.
  let body = outer;
  let failed = body.success === false;
  while (body.answers === undefined) {
    failed ||= body.success === false || (typeof body.state === "string" && body.state !== "Completed");
    const inner = body.result ?? body.response;
    if (!isRecord(inner)) break;
    body = inner;
  }
  const given = fields(body.answers);
  const usage = fields(body.usage);
  return {
    failure: failed ? FAILED_ENVELOPE : undefined,
    answers: readAnswers(questions, (question) => readAnswer(question, own(given, question.id), style)),
    model: modelName(body.model),
    checkpoint: modelName(fields(body.routing).model) ?? undefined,
    truncated: body.truncated === true || usage.truncated === true || undefined,
    inputTokens: tokenCount(usage.input_tokens),
    outputTokens: tokenCount(usage.output_tokens),
    costUsd: reportedCost(body),
  };
}

export function readAnswer(
  { type }: PreparedQuestion,
  answer: unknown,
  style: WireStyle,
): RawAnswer | Failure | undefined {
  if (!isRecord(answer)) return undefined;
  const field = type === "noul" ? (style.noulField ?? type) : type;
  const fault = misfit(answer, type, field);
  if (fault) return fault;
  const { probabilities, confidence } = answer;
  if (type === "noul") return { noul: answer[field], confidence };
  // Beside an empty distribution, a gateway's confidence of 0 means that there is none.
  if (style.optionalProbabilities && Object.keys(probabilities ?? {}).length === 0) {
    return type === "choice" ? { value: answer.choice } : { score: answer.score };
  }
  if (!isRecord(probabilities)) return NO_PROBABILITIES;
  return type === "choice"
    ? { value: answer.choice, probabilities, confidence }
    : { score: answer.score, probabilities, confidence };
}
