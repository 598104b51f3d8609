import type { OptionOf, Question, QuestionType } from "./question.js";

interface AnswerBase {
  readonly ok: true;
  /** The probability of `value`, after rescaling the distribution to sum to 1. */
  readonly probability: number | null;
  /** The vendor's own statistic. Its formula differs by vendor, so it is never a probability. */
  readonly confidence: number | null;
  /** The engine that answered: inside a cascade, the stage. */
  readonly engine: string;
  /** The model that answered, as it named itself. */
  readonly model: string | null;
  /** The weights behind a model that only repeats an alias, when they are known. */
  readonly checkpoint?: string;
  /** There was one option, so no engine was asked. */
  readonly forced?: true;
  /** A language model wrote the probabilities itself. */
  readonly selfReported?: true;
  /** The model did not read the whole state. */
  readonly truncated?: true;
}

export interface NoulAnswer extends AnswerBase {
  readonly type: "noul";
  readonly value: boolean;
  /** The probability of yes. */
  readonly noul: number | null;
  readonly probabilities: Readonly<Record<"false" | "true", number>> | null;
}

export interface ChoiceAnswer<Option extends string = string> extends AnswerBase {
  readonly type: "choice";
  readonly value: Option;
  /** As the engine gave them, for the options that were eligible. */
  readonly probabilities: Readonly<Partial<Record<Option, number>>> | null;
}

export interface ScoreAnswer extends AnswerBase {
  readonly type: "score";
  /** The most probable level, from 0; the lowest on a tie. */
  readonly value: number;
  /** The mean level. */
  readonly score: number | null;
  /** As the engine gave them, by level. */
  readonly probabilities: Readonly<Record<string, number>> | null;
}

export type Answer = NoulAnswer | ChoiceAnswer | ScoreAnswer;

export const FAILURE_KINDS = ["invalid", "refused", "unsupported", "unavailable"] as const;
export type FailureKind = (typeof FAILURE_KINDS)[number];

export interface Failure {
  readonly ok: false;
  readonly kind: FailureKind;
  /** A stable name for the cause, such as `timeout` or `probability_sum`. */
  readonly code: string;
  /** Our own words: never a key, state text or a vendor's body. */
  readonly message: string;
  /** The same request may work in a moment. */
  readonly retryable?: boolean;
  readonly retryAfterMs?: number;
  /** No request will work until someone acts: a wrong key, no credit. */
  readonly fatal?: boolean;
}

export type Result = Answer | Failure;

export type AnswerOf<Q extends Question> = Q extends { readonly type: "noul" }
  ? NoulAnswer
  : Q extends { readonly type: "score" }
    ? ScoreAnswer
    : ChoiceAnswer<OptionOf<Q>>;

export function failure(
  kind: FailureKind,
  code: string,
  message: string,
  hints?: Pick<Failure, "retryable" | "retryAfterMs" | "fatal">,
): Failure {
  return { ok: false, kind, code, message, ...hints };
}

export function isFailure(value: unknown): value is Failure {
  const { ok, kind, code, message } = (value ?? {}) as Partial<Failure>;
  return ok === false && FAILURE_KINDS.includes(kind!) && typeof code === "string" && typeof message === "string";
}

/** Files and metrics name every value by a string, its outcome: "true", "billing", "2". This turns it back. */
export function valueOfOutcome(type: QuestionType, outcome: string): Answer["value"] {
  if (type === "noul") return outcome === "true";
  return type === "score" ? Number(outcome) : outcome;
}
