import { type Failure, failure } from "../../core/answer.js";
import type { Ask } from "../../core/define-engine.js";
import { groupBy } from "../../core/group.js";
import type { PreparedQuestion } from "../../core/prepare.js";
import type { QuestionType } from "../../core/question.js";
import type { RawAnswer } from "../../core/validate.js";
import {
  asText,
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

/** What OpenAI calls each type of question, and the field that holds its answer. */
export const OPENAI_TYPES: Readonly<Record<QuestionType, { readonly type: string; readonly field: string }>> = {
  noul: { type: "predicate", field: "probability" },
  choice: { type: "choice", field: "choice" },
  score: { type: "score", field: "score" },
};

/** OpenAI Decisions: questions, options and answers in arrays. */
export const openAiDialect: Dialect = {
  name: "OpenAI",
  client(wire) {
    const head = bodyHead(wire);
    const questionsJson = perQuestionSet((questions) => wireJson(questions.map(writeQuestion)));
    return {
      encode: (ask) => `${head}"input":${wireJson(writeInput(ask))},"questions":${questionsJson(ask.questions)}}`,
      decode(body, { questions }) {
        const usage = fields(body.usage);
        return {
          answers: matchAnswers(questions, Array.isArray(body.answers) ? body.answers.map(fields) : [], wire),
          model: modelName(body.model),
          inputTokens: tokenCount(usage.input_tokens),
          outputTokens: tokenCount(usage.output_tokens),
          costUsd: reportedCost(body),
        };
      },
    };
  },
};

function writeInput({ state, images }: Ask): unknown {
  const text = asText(state);
  if (!images?.length) return text;
  const pictures = images.map((image) => ({ type: "input_image", image_url: dataUrl(image) }));
  return [{ role: "user", content: text === "" ? pictures : [{ type: "input_text", text }, ...pictures] }];
}

function writeQuestion(question: PreparedQuestion): object {
  const { id, type, instructions, outcomes, descriptions } = styled(question, {
    needsInstructions: true,
    textOnly: true,
  });
  const common = { type: OPENAI_TYPES[type].type, name: id, instructions };
  const described = (key: string): object[] =>
    outcomes.map((outcome, at) => ({ [key]: outcome, description: descriptions[at] ?? undefined }));
  if (type === "choice") return { ...common, choices: described("value") };
  if (type === "score") return { ...common, levels: described("label") };
  // A predicate has no place for criteria but its instructions.
  const [no, yes] = descriptions;
  const parts = [instructions, yes && `Criteria for true:\n${yes}`, no && `Criteria for false:\n${no}`];
  return { ...common, instructions: parts.filter(Boolean).join("\n\n") };
}

const REPEATED_ANSWER = failure("invalid", "duplicate_answer", "The reply answers this question more than once.");
const REPEATED_VALUE = failure("invalid", "duplicate_probability_value", "The answer lists an option twice.");

/** By name. An answer without one is taken by position, if the reply has one answer for each question. */
function matchAnswers(questions: Ask["questions"], given: readonly Body[], style: WireStyle) {
  const byName = groupBy(given, ({ name }) => name);
  const aligned =
    given.length === questions.length &&
    given.every(({ name }, at) => (name ?? questions[at]!.id) === questions[at]!.id);
  return readAnswers(questions, (question, position) => {
    const named = byName.get(question.id) ?? [];
    if (named.length > 1) return REPEATED_ANSWER;
    const answer = named[0] ?? (aligned ? given[position] : undefined);
    return answer && readAnswer(question, answer, style);
  });
}

function readAnswer({ type }: PreparedQuestion, answer: Body, style: WireStyle): RawAnswer | Failure {
  const fault = misfit(answer, OPENAI_TYPES[type].type, OPENAI_TYPES[type].field);
  if (fault) return fault;
  const { confidence } = answer;
  if (type === "noul") return { noul: answer.probability, confidence };
  const { choice, score } = answer;
  const stated = type === "score" ? { score } : { value: typeof choice === "boolean" ? String(choice) : choice };
  if (!Array.isArray(answer.probabilities) || answer.probabilities.length === 0) {
    return style.optionalProbabilities ? stated : NO_PROBABILITIES;
  }
  const pairs = answer.probabilities
    .map(fields)
    .map(({ value, probability }) => [typeof value === "object" ? "" : String(value ?? ""), probability]);
  const probabilities = Object.fromEntries(pairs);
  return Object.keys(probabilities).length === pairs.length ? { ...stated, probabilities, confidence } : REPEATED_VALUE;
}
