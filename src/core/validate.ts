import { type Answer, type Failure, failure, type Result } from "./answer.js";
import { isRecord, put } from "./json.js";
import type { PreparedQuestion } from "./prepare.js";
import { isProbability } from "./ranges.js";
import { gapIsHonest, meanIsHonest, roundHalfEven, sumIsHonest, tidy } from "./rounding.js";

/** What an engine said about one question, before any check. It gives what it has; null counts as absent. */
export interface RawAnswer {
  /** A boolean, an option's name, or a level from 0. Without it, the most probable outcome is the value. */
  readonly value?: unknown;
  /** By outcome, or a list in the outcomes' order. */
  readonly probabilities?: unknown;
  /** The probability of `value`, from an engine that has no distribution. */
  readonly probability?: unknown;
  /** A noul's probability of yes. */
  readonly noul?: unknown;
  /** A score's mean level. */
  readonly score?: unknown;
  readonly confidence?: unknown;
}

/** Who answered, and how. */
export type Origin = Pick<Answer, "engine" | "model" | "checkpoint" | "forced" | "selfReported" | "truncated">;

interface Reading {
  readonly position: number;
  readonly probability: number | null;
  readonly distribution: ArrayLike<number> | null;
}

/** The one check on every engine's answers. It accepts what rounding explains, refuses the rest and repairs nothing. */
export function validateAnswer(question: PreparedQuestion, raw: RawAnswer, origin: Origin, decimals?: number): Result {
  const confidence = raw.confidence ?? null;
  if (confidence !== null && !isProbability(confidence)) {
    return invalid("invalid_confidence", "The confidence is not a number from 0 to 1.");
  }
  const reading = read(question, raw, decimals);
  if ("ok" in reading) return reading;

  const { position, probability, distribution } = reading;
  if (question.type === "noul") {
    const value = position === 1;
    if (probability !== null && probability < 0.495) {
      return invalid("choice_probability_mismatch", "The answer given is the less probable of yes and no.");
    }
    const noul = probability === null ? null : value ? probability : tidy(1 - probability);
    const probabilities = noul === null ? null : { false: tidy(1 - noul), true: noul };
    return { ok: true, type: "noul", value, probability, noul, probabilities, confidence, ...origin };
  }
  const probabilities = distribution && byOutcome(question.outcomes, distribution);
  if (question.type === "choice") {
    const value = question.outcomes[position]!;
    return { ok: true, type: "choice", value, probability, probabilities, confidence, ...origin };
  }
  const score = meanLevel(question, raw.score ?? null, distribution, decimals);
  if (typeof score === "object" && score !== null) return score;
  return { ok: true, type: "score", value: position, probability, score, probabilities, confidence, ...origin };
}

function read(question: PreparedQuestion, raw: RawAnswer, decimals: number | undefined): Reading | Failure {
  const stated = (raw.value ?? null) === null ? undefined : positionOf(question, raw.value);
  if (stated === null) return invalid("unknown_choice", "The answer is not one of the options offered.");

  const given = distributionOf(question, raw);
  if (given === null) return readWithoutDistribution(question, raw, stated);
  if ("ok" in given) return given;

  let sum = 0;
  let top = 0;
  for (let at = 0; at < given.length; at++) {
    const value = given[at];
    if (!isProbability(value)) return invalid("invalid_probability", "A probability is not a number from 0 to 1.");
    sum += value;
    // A noul at exactly one half is a yes. Elsewhere the first of equals wins.
    if (value > (given[top] as number) || (question.type === "noul" && value === given[top])) top = at;
  }
  const distribution = given as ArrayLike<number>;
  if (!sumIsHonest(distribution, sum, decimals)) {
    return invalid("probability_sum", `The probabilities sum to ${sum.toFixed(4)}, which rounding cannot explain.`);
  }
  if (stated !== undefined && !gapIsHonest(distribution, distribution[top]! - distribution[stated]!, decimals)) {
    return invalid("choice_probability_mismatch", "The answer given is not the most probable one.");
  }
  const position = question.type === "score" ? top : (stated ?? top);
  return { position, probability: tidy(distribution[position]! / sum), distribution };
}

function readWithoutDistribution(question: PreparedQuestion, raw: RawAnswer, stated?: number): Reading | Failure {
  const probability = raw.probability ?? null;
  if (probability !== null && !isProbability(probability)) {
    return invalid("invalid_probability", "The probability is not a number from 0 to 1.");
  }
  if (stated !== undefined) return { position: stated, probability, distribution: null };
  // A mean alone points at its nearest level, with no probability to go with it.
  if (question.type === "score" && isWithinScale(raw.score, question)) {
    return { position: roundHalfEven(raw.score), probability: null, distribution: null };
  }
  return invalid("missing_answer", "The reply holds no usable answer to this question.");
}

function positionOf({ type, positions }: PreparedQuestion, value: unknown): number | null {
  const expected = type === "noul" ? "boolean" : type === "score" ? "number" : "string";
  return typeof value === expected ? (positions.get(String(value)) ?? null) : null;
}

function distributionOf({ type, outcomes }: PreparedQuestion, raw: RawAnswer): ArrayLike<unknown> | Failure | null {
  const { noul = null, probabilities = null } = raw;
  if (type === "noul" && noul !== null) return typeof noul === "number" ? [1 - noul, noul] : [noul, noul];
  if (probabilities === null) return null;
  if (Array.isArray(probabilities) || ArrayBuffer.isView(probabilities)) {
    const list = probabilities as ArrayLike<unknown>;
    if (list.length === outcomes.length) return list;
  } else if (isRecord(probabilities) && Object.keys(probabilities).length === outcomes.length) {
    const complete = outcomes.every((outcome) => Object.hasOwn(probabilities, outcome));
    if (complete) return outcomes.map((outcome) => probabilities[outcome]);
  }
  return invalid("option_mismatch", "The probabilities do not cover exactly the options offered.");
}

function meanLevel(
  question: PreparedQuestion,
  stated: unknown,
  distribution: ArrayLike<number> | null,
  decimals: number | undefined,
): number | Failure | null {
  if (stated === null) {
    if (distribution === null) return null;
    const values = Array.from(distribution);
    return tidy(values.reduce((sum, p, level) => sum + p * level, 0) / values.reduce((sum, p) => sum + p, 0));
  }
  if (!isWithinScale(stated, question)) return invalid("invalid_score", "The score is not a number on the scale.");
  if (distribution === null || meanIsHonest(distribution, stated, decimals)) return stated;
  return invalid("score_probability_mismatch", "The score is not the mean of its probabilities.");
}

function byOutcome(outcomes: readonly string[], distribution: ArrayLike<number>): Record<string, number> {
  const record: Record<string, number> = {};
  for (let at = 0; at < outcomes.length; at++) put(record, outcomes[at]!, distribution[at]!);
  return record;
}

function isWithinScale(value: unknown, { outcomes }: PreparedQuestion): value is number {
  return typeof value === "number" && value >= -1e-6 && value <= outcomes.length - 1 + 1e-6;
}

function invalid(code: string, message: string): Failure {
  return failure("invalid", code, message);
}
