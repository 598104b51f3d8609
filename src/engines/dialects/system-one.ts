import { type Failure, failure } from "../../core/answer.js";
import { isRecord, orderedObject, own, put } from "../../core/json.js";
import { type PreparedQuestion, plainQuestion } from "../../core/prepare.js";
import type { RawAnswer } from "../../core/validate.js";
import { type Dialect, modelName, tokenCount, wireJson } from "./dialect.js";

const encoded = new WeakMap<readonly PreparedQuestion[], string>();

/** TypeSafe's format: questions and answers in maps by id. */
export const systemOneDialect: Dialect = {
  encode({ state, questions }, model) {
    let text = encoded.get(questions);
    if (text === undefined) {
      text = wireJson(orderedObject(questions.map((question) => [question.id, plainQuestion(question)])));
      encoded.set(questions, text);
    }
    const head = model === undefined ? "" : `"model":${JSON.stringify(model)},`;
    return `{${head}"state":${wireJson(state)},"questions":${text}}`;
  },

  decode(body, { questions }) {
    const given = isRecord(body.answers) ? body.answers : {};
    const answers: Record<string, RawAnswer | Failure> = {};
    for (const question of questions) {
      const answer = own(given, question.id);
      if (isRecord(answer)) put(answers, question.id, readAnswer(question, answer));
    }
    const usage = isRecord(body.usage) ? body.usage : {};
    return {
      answers,
      model: modelName(body.model),
      inputTokens: tokenCount(usage.input_tokens),
      outputTokens: tokenCount(usage.output_tokens),
    };
  },
};

function readAnswer({ type }: PreparedQuestion, answer: Readonly<Record<string, unknown>>): RawAnswer | Failure {
  if (answer.type === "refusal") return failure("refused", "model_refusal", "The model declined this question.");
  if (answer.type !== type) return failure("invalid", "invalid_result_type", `The answer is not a ${type}.`);
  if ((answer[type] ?? null) === null) return failure("invalid", "missing_answer", `The answer has no \`${type}\`.`);
  const { probabilities, confidence } = answer;
  if (type === "noul") return { noul: answer.noul, confidence };
  if (!isRecord(probabilities)) return failure("invalid", "missing_probabilities", "The answer has no probabilities.");
  return type === "choice"
    ? { value: answer.choice, probabilities, confidence }
    : { score: answer.score, probabilities, confidence };
}
