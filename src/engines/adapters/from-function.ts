import { type Failure, failure, isFailure } from "../../core/answer.js";
import { type Ask, defineEngine, isThenable, type Reply } from "../../core/define-engine.js";
import type { DecideOptions, Engine } from "../../core/engine.js";
import { hashOf } from "../../core/identity.js";
import { isRecord, orderedObject, own } from "../../core/json.js";
import { plainQuestion } from "../../core/prepare.js";
import { FREE } from "../../core/price.js";
import type { Image, Questions, State } from "../../core/question.js";
import type { RawAnswer } from "../../core/validate.js";
import { perQuestionSet, readAnswers } from "../dialects/dialect.js";
import { imageFault } from "../http/limits.js";

/** A boolean, an option's name or a level from 0; the same with probabilities; or nothing, to abstain. */
export type GivenAnswer = string | number | boolean | RawAnswer | Failure | null | undefined;

/** Answers by question id, or a failure for them all. With one question, a value may be bare. */
export type GivenAnswers =
  Readonly<Record<string, GivenAnswer>> | Failure | string | number | boolean | null | undefined;

export interface FunctionRequest {
  readonly state: State;
  /** Each choice has only its eligible options. */
  readonly questions: Questions;
  readonly images?: readonly Image[];
}

export interface FunctionOptions {
  readonly name?: string;
  readonly model?: string;
  /** A run reuses answers only while this stays the same. By default it follows the function's own source text. */
  readonly version?: string;
  /** True for a function that costs nothing to call. Otherwise its cost is unknown. */
  readonly free?: boolean;
  /** True for a function that reads `images`. Otherwise a case with images is unsupported. */
  readonly images?: boolean;
}

const ABSTAINED = failure("refused", "abstained", "The function gave no answer under this question's name.");

/** An engine from your own rules. Its answers are checked like any other's, and need no probabilities. */
export function fromFunction(
  answer: (request: FunctionRequest, options: DecideOptions) => GivenAnswers | PromiseLike<GivenAnswers>,
  options: FunctionOptions = {},
): Engine {
  const { name = answer.name || "function", model, version = hashOf(String(answer)) } = options;
  return defineEngine({
    name,
    info: { provider: "function", model, version, price: options.free ? FREE : undefined },
    answer(ask, decideOptions) {
      if (ask.images?.length && !options.images)
        return { sent: false, failure: imageFault(ask.images, undefined, name) };
      const replyOf = (given: GivenAnswers): Reply => ({ model, answers: readGiven(ask, given) });
      const given = answer(functionRequest(ask), decideOptions);
      return isThenable(given) ? Promise.resolve(given).then(replyOf) : replyOf(given);
    },
  });
}

const plainQuestions = perQuestionSet((questions) =>
  orderedObject(questions.map((one) => [one.id, plainQuestion(one)])),
);

export function functionRequest({ state, images, questions }: Ask): FunctionRequest {
  return { state, images, questions: plainQuestions(questions) };
}

const BARE = failure(
  "invalid",
  "missing_answer",
  "The function gave one value for several questions. Return them by name.",
);

export function readGiven({ questions }: Ask, given: GivenAnswers): Reply["answers"] {
  return readAnswers(questions, ({ id }) => {
    if (isFailure(given)) return given;
    const one = isRecord(given) ? own(given, id) : given;
    if (one === undefined || one === null) return ABSTAINED;
    if (one === given && questions.length > 1) return BARE;
    return typeof one === "object" ? one : { value: one };
  });
}
