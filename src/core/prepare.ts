import type { DecisionRequest } from "./engine.js";
import { inputError } from "./errors.js";
import { hashOf } from "./identity.js";
import { isRecord, jsonProblem, orderedObject, own, parseJson } from "./json.js";
import { LIMITS } from "./limits.js";
import { quoted, suggest } from "./nearest.js";
import { checkNames } from "./options.js";
import { type Content, type Image, NOUL_OUTCOMES, type Questions, type QuestionType } from "./question.js";

/** A checked question, in one shape for all three types. */
export interface PreparedQuestion {
  readonly id: string;
  readonly type: QuestionType;
  readonly instructions: Content | null;
  /** The values it can take, as strings and in order: "false" and "true", option names, or "0", "1", …. */
  readonly outcomes: readonly string[];
  /** One for each outcome. */
  readonly descriptions: readonly (Content | null)[];
  readonly positions: ReadonlyMap<string, number>;
  /** Covers type, wording and order. It covers neither the id nor which options are eligible. */
  readonly hash: string;
}

const sealed = new WeakMap<Questions, readonly PreparedQuestion[]>();
const recent = new Map<string, readonly PreparedQuestion[]>();
const RECENT_SETS = 128;

/** Checks questions. The same questions give the same array, so callers can cache by it. */
export function prepareQuestions(questions: Questions): readonly PreparedQuestion[] {
  const known = sealed.get(questions);
  if (known) return known;
  // The caller may edit its object between calls, so look it up by content.
  const text = serialise(questions);
  let prepared = recent.get(text);
  if (!prepared) {
    const problem = jsonProblem(questions);
    if (problem) throw inputError("questions", `a question ${problem}.`, "Use plain JSON values.");
    prepared = prepareAll(parseJson(text));
    if (recent.size >= RECENT_SETS) recent.clear();
    recent.set(text, prepared);
  }
  return prepared;
}

/** For where there may be none, as in a suite whose cases all bring their own. */
export function prepareIfAny(questions: Questions): readonly PreparedQuestion[] {
  return Object.keys(questions).length > 0 ? prepareQuestions(questions) : [];
}

/** Checks questions that nothing will edit again, so that later requests skip the look-up by content. */
export function sealQuestions<Q extends Questions>(questions: Q): Q {
  sealed.set(questions, prepareQuestions(questions));
  return questions;
}

/** The identity of questions asked together, for engines that answer them jointly. */
export function questionSetHash(questions: readonly Pick<PreparedQuestion, "id" | "hash">[]): string {
  return hashOf(questions.map(({ id, hash }) => [id, hash]));
}

const REQUEST_KEYS = ["state", "questions", "eligible", "images", "caseId"] satisfies (keyof DecisionRequest)[];

/** Checks a whole request. Each choice comes back with only its eligible options. */
export function prepareRequest(request: DecisionRequest): readonly PreparedQuestion[] {
  if (!isContent(request?.state)) {
    throw inputError("state", "it is not text, an object or an array.", "Pass what the model should read as `state`.");
  }
  checkNames("decide", request, REQUEST_KEYS);
  const problem = jsonProblem(request.state);
  if (problem) throw inputError("state", `it ${problem}.`, "Use plain JSON values.");
  const { images } = request;
  if (images !== undefined && !(Array.isArray(images) && images.every(isImage))) {
    throw inputError("images", "they are not a list of images.", "Give each as `{ mediaType, base64 }`.");
  }
  return withEligible(prepareQuestions(request.questions), request.eligible ?? undefined);
}

export function isImage(value: unknown): value is Image {
  return isRecord(value) && typeof value.mediaType === "string" && typeof value.base64 === "string";
}

export function withEligible(
  questions: readonly PreparedQuestion[],
  eligible: DecisionRequest["eligible"],
): readonly PreparedQuestion[] {
  if (eligible === undefined) return questions;
  const choices = questions.filter(({ type }) => type === "choice").map(({ id }) => id);
  const stray = Object.keys(eligible).find((id) => !choices.includes(id));
  if (stray !== undefined) {
    const remedy = choices.length > 0 ? suggest(stray, choices) : "Leave it out.";
    throw inputError("eligible", `${quoted(stray)} is not a choice question.`, remedy);
  }
  return questions.map((question) => narrowed(question, own(eligible, question.id)));
}

function narrowed(question: PreparedQuestion, eligible: readonly string[] | undefined): PreparedQuestion {
  if (eligible === undefined) return question;
  const place = `eligible options of ${quoted(question.id)}`;
  if (!Array.isArray(eligible) || eligible.length === 0) {
    throw inputError(place, "there are none.", "List at least one option, or leave the question out.");
  }
  const stray = eligible.find((option) => !question.positions.has(option));
  if (stray !== undefined) {
    throw inputError(place, `${quoted(String(stray))} is not an option.`, suggest(String(stray), question.outcomes));
  }
  const kept = new Set(eligible);
  const outcomes = question.outcomes.filter((outcome) => kept.has(outcome));
  const descriptions = question.descriptions.filter((_, position) => kept.has(question.outcomes[position]!));
  return { ...question, outcomes, descriptions, positions: positionsOf(outcomes) };
}

/** A question in System One's shape, with its options in order. */
export function plainQuestion(question: PreparedQuestion): Questions[string] {
  const { type, outcomes, descriptions } = question;
  const instructions = question.instructions ?? undefined;
  if (type === "score") return { type, instructions, criteria: descriptions as readonly Content[] };
  if (type === "choice") {
    return {
      type,
      instructions,
      criteria: orderedObject(outcomes.map((name, at) => [name, descriptions[at] ?? null])),
    };
  }
  const [no = null, yes = null] = descriptions;
  return no === null && yes === null
    ? { type, instructions }
    : { type, instructions, criteria: { true: yes ?? undefined, false: no ?? undefined } };
}

function serialise(questions: unknown): string {
  try {
    return JSON.stringify(questions) ?? "null";
  } catch {
    throw inputError("questions", "they cannot be written as JSON.", "Use plain JSON values, without cycles.");
  }
}

function prepareAll(questions: unknown): PreparedQuestion[] {
  const entries = isRecord(questions) ? Object.entries(questions) : [];
  if (entries.length === 0) throw inputError("questions", "there are none.", "Pass an object of questions by name.");
  if (entries.length > LIMITS.questions) {
    throw inputError("questions", `there are ${entries.length}.`, `Ask at most ${LIMITS.questions} at once.`);
  }
  return entries.map(([id, question]) => prepareOne(id, question));
}

const QUESTION_KEYS = ["type", "instructions", "criteria"];
const READERS = { noul: noulCriteria, choice: choiceCriteria, score: scoreCriteria };
type Criteria = readonly (readonly [outcome: string, description: unknown])[];

function prepareOne(id: string, question: unknown): PreparedQuestion {
  const place = `question ${quoted(id)}`;
  if (!isRecord(question) || typeof question.type !== "string" || !Object.hasOwn(READERS, question.type)) {
    throw inputError(place, "it has no known type.", 'Set `type` to "noul", "choice" or "score", in lower case.');
  }
  const stray = Object.keys(question).find((key) => !QUESTION_KEYS.includes(key));
  if (stray !== undefined) throw inputError(place, `unknown key ${quoted(stray)}.`, suggest(stray, QUESTION_KEYS));

  const type = question.type as QuestionType;
  const criteria = READERS[type](question.criteria, place);
  if (criteria.length === 0 || criteria.length > LIMITS.options) {
    throw inputError(place, `it has ${criteria.length} options.`, `Give it 1 to ${LIMITS.options} in \`criteria\`.`);
  }
  const outcomes = criteria.map(([outcome]) => outcome);
  const positions = positionsOf(outcomes);
  const repeated = outcomes.find((outcome, position) => positions.get(outcome) !== position);
  if (repeated !== undefined) throw inputError(place, `option ${quoted(repeated)} is listed twice.`, "Remove one.");

  const instructions = contentOrNull(question.instructions, place, "`instructions`");
  const descriptions = criteria.map(([name, text]) => contentOrNull(text, place, `the text of ${quoted(name)}`));
  const hash = hashOf([type, instructions, outcomes, descriptions]);
  return { id, type, instructions, outcomes, descriptions, positions, hash };
}

function noulCriteria(criteria: unknown, place: string): Criteria {
  const sides = criteria ?? {};
  if (!isRecord(sides) || Object.keys(sides).some((key) => !NOUL_OUTCOMES.includes(key))) {
    throw inputError(place, "a noul's criteria have only the keys `true` and `false`.", "Remove the others.");
  }
  return NOUL_OUTCOMES.map((outcome) => [outcome, sides[outcome]]);
}

function choiceCriteria(criteria: unknown, place: string): Criteria {
  const items: unknown[] = Array.isArray(criteria) ? criteria : isRecord(criteria) ? Object.entries(criteria) : [];
  return items.map((item) => {
    const [name, description]: unknown[] = Array.isArray(item) && item.length <= 2 ? item : [item];
    if (typeof name === "string" && name !== "") return [name, description];
    throw inputError(place, "an option has no name.", "Give each as a name, or as a name with its description.");
  });
}

function scoreCriteria(criteria: unknown, place: string): Criteria {
  if (!Array.isArray(criteria) || criteria.includes(null)) {
    throw inputError(place, "a score's criteria are a list of levels.", "Describe each level, lowest first.");
  }
  return criteria.map((level, position) => [String(position), level]);
}

function contentOrNull(value: unknown, place: string, what: string): Content | null {
  if (value === undefined || value === null) return null;
  if (isContent(value)) return value;
  throw inputError(place, `${what} is a ${typeof value}.`, "Use text, an object or a list.");
}

function isContent(value: unknown): value is Content {
  return typeof value === "string" || (typeof value === "object" && value !== null);
}

function positionsOf(outcomes: readonly string[]): Map<string, number> {
  return new Map(outcomes.map((outcome, position) => [outcome, position]));
}
