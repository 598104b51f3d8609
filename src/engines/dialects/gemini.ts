import { failure } from "../../core/answer.js";
import { orderedObject, own } from "../../core/json.js";
import { type PreparedQuestion, plainQuestion } from "../../core/prepare.js";
import {
  asText,
  bodyHead,
  type Dialect,
  fields,
  modelName,
  perQuestionSet,
  readAnswers,
  styled,
  tokenCount,
  wireJson,
} from "./dialect.js";
import { readAnswer } from "./system-one.js";

const BLOCKED = failure("refused", "model_refusal", "The provider's filter blocked this request.");

/** Gemini Decisions: System One's maps, with the state as parts and every description as text. */
export const geminiDialect: Dialect = {
  name: "Gemini",
  client(wire) {
    const head = bodyHead(wire);
    const questionsJson = perQuestionSet((questions) =>
      wireJson(orderedObject(questions.map((question) => [question.id, writeQuestion(question)]))),
    );
    return {
      encode({ state, images = [], questions }) {
        const text = state === "" && images.length > 0 ? [] : [{ type: "text", text: asText(state) }];
        const pictures = images.map(({ mediaType, base64 }) => ({ type: "image", mime_type: mediaType, data: base64 }));
        return `${head}"input":${wireJson([...text, ...pictures])},"questions":${questionsJson(questions)}}`;
      },
      decode(body, { questions }) {
        const given = fields(body.answers);
        const usage = fields(body.usage);
        return {
          failure: fields(body.prompt_feedback).block_reason ? BLOCKED : undefined,
          answers: readAnswers(questions, (question) => readAnswer(question, own(given, question.id), wire)),
          model: modelName(body.model),
          inputTokens: tokenCount(usage.total_input_tokens),
          outputTokens: tokenCount(usage.total_output_tokens),
        };
      },
    };
  },
};

function writeQuestion(question: PreparedQuestion): object {
  const plain = plainQuestion(styled(question, { needsInstructions: true, textOnly: true }));
  if (plain.type !== "noul" || !plain.criteria) return plain;
  return { ...plain, criteria: { true_description: plain.criteria.true, false_description: plain.criteria.false } };
}
