import { type Answer, type Failure, failure } from "../core/answer.js";
import { type Call, type DecideOptions, decisionOf, type EngineInfo } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { hashOf } from "../core/identity.js";
import type { State } from "../core/question.js";
import { thrownText } from "../core/thrown.js";
import type { Reason } from "../policy/verdict.js";
import { defaultFormatter, type FormatOptions, FormattedInput, type Formatter } from "./format.js";
import { metadataOf, type ObjectSchema } from "./schema.js";
import { inSpan, type Traced } from "./spans.js";
import type { Field } from "./view.js";

export type FieldName<Value> = keyof Value & string;

/** What every evaluation says, however it ended. */
interface Provenance {
  /** The evaluator that gave it: inside a fallback, the part. */
  readonly evaluator: string;
  readonly version: string;
  /** The model that answered, as it named itself. */
  readonly model: string | null;
  /** These three cover every call, those before a hand-off included. Unknown is null. */
  readonly latencyMs: number | null;
  readonly costUsd: number | null;
  readonly calls: readonly Call[];
  /** The model did not read the whole input. */
  readonly truncated: boolean;
  /** What made a fallback ask its second evaluator. */
  readonly after?: HandOff | EvaluationFailure;
}

export interface EvaluatorVerdict<Value> extends Provenance {
  readonly status: "verdict";
  readonly value: Value;
  /** For each field, the probability that the value given is right; null where no model measured one. */
  readonly probabilities: { readonly [Name in FieldName<Value>]-?: number | null };
  /** A decision model's answers, with their distributions. */
  readonly answers: { readonly [Name in FieldName<Value>]?: Answer };
}

export type HandOffReason =
  Exclude<Reason, "certified" | "validated" | "failure"> | "low_probability" | "version_changed" | "declined";

/** The evaluator worked, and leaves this input to someone else. */
export interface HandOff extends Provenance {
  readonly status: "handoff";
  readonly reason: HandOffReason;
  readonly field: string | null;
  readonly message: string;
}

/** The evaluator did not work: its service was down, or its reply was unusable. */
export interface EvaluationFailure extends Provenance {
  readonly status: "failure";
  readonly failure: Failure;
}

export type Evaluation<Value> = EvaluatorVerdict<Value> | HandOff | EvaluationFailure;

export type Doubt = Pick<HandOff, "reason" | "field" | "message">;

export interface Evaluator<Input, Value> {
  readonly name: string;
  /** Changes with anything that can change a verdict. */
  readonly version: string;
  readonly schema: ObjectSchema<Value>;
  /** The fields that can be asked as questions, and so measured. */
  readonly fields: readonly Field[];
  /** As an engine's. Its `version` is absent when code of yours could have changed unseen. */
  readonly info: EngineInfo;
  /** Rejects only on cancellation. */
  readonly evaluate: (input: Input, options?: DecideOptions) => Promise<Evaluation<Value>>;
  /** Whether its model learned from this input or its group. */
  readonly trainedOn?: (input: Input, group?: string) => boolean;
  /** Rejects if no evaluation could work, as with a missing key. Optional to call. */
  ready(): Promise<void>;
  close(): Promise<void>;
}

export interface CommonOptions<Value> {
  readonly schema: ObjectSchema<Value>;
  readonly name?: string;
  /** Stands in the version for your own functions, in place of their source text. Change it when they change. */
  readonly codeVersion?: string;
}

export interface ReadingOptions<Input> extends FormatOptions<Input> {
  /** Replaces the default formatter. */
  readonly format?: Formatter<Input>;
  /** Background that is read with every question. */
  readonly instructions?: string;
}

export const COMMON_OPTIONS = ["schema", "name", "codeVersion"];
export const READING_OPTIONS = [...COMMON_OPTIONS, "input", "maxTokens", "format", "instructions"];

export function checkEvaluator(place: string, evaluator: Pick<Evaluator<never, unknown>, "evaluate" | "fields">): void {
  if (typeof evaluator?.evaluate === "function" && Array.isArray(evaluator.fields)) return;
  throw usageError(place, "it was not given an evaluator.", "Use decisionEvaluator, llmJudge or functionEvaluator.");
}

export function nameOf({ name, schema }: CommonOptions<unknown>, suffix: string): string {
  if (name === undefined) return `${metadataOf(schema).title ?? "verdict"}-${suffix}`;
  if (typeof name === "string" && name !== "") return name;
  throw usageError("name", "it is empty, or not text.", "Give some text.");
}

export function versionOf(parts: unknown): string {
  return hashOf(parts).slice(0, 12);
}

/** The name of one version of an evaluator in runs and locks. */
export function idOf(name: string, version: string): string {
  return `${name}@${version}`;
}

export interface Reader<Input> {
  read(input: Input): { readonly state: State; readonly truncated: boolean };
  readonly identity: unknown;
  /** False when a function of the user's could change with no change of version. */
  readonly pinned: boolean;
}

export function readerOf<Input>(
  options: ReadingOptions<Input> & Pick<CommonOptions<never>, "codeVersion">,
): Reader<Input> {
  const { format: custom, codeVersion, maxTokens, instructions = "" } = options;
  if (typeof instructions !== "string") throw usageError("instructions", "they are not text.", "Give some text.");
  if (custom !== undefined && (typeof custom !== "function" || maxTokens !== undefined)) {
    const remedy = "Give a function alone. It can call formatInput(value, { maxTokens }) to keep to a budget.";
    throw usageError("format", "it is not a function, or comes with maxTokens, which it would ignore.", remedy);
  }
  const { format, identity } = custom
    ? { format: custom, identity: codeVersion ?? String(custom) }
    : defaultFormatter(options);
  return {
    read(input) {
      const given = format(input);
      if (given instanceof Promise) {
        given.catch(() => {});
        throw usageError("format", "it returned a promise.", "Load what it needs first, and pass that as the input.");
      }
      const isCut = given instanceof FormattedInput;
      return { state: isCut ? given.text : given, truncated: isCut && given.truncated };
    },
    identity: [identity, codeVersion],
    pinned: !custom || codeVersion !== undefined,
  };
}

/** What is known of an evaluation so far, so that one that throws still accounts for its calls. */
export class Attempt {
  calls: readonly Call[] = [];
  model: string | null = null;
  truncated = false;

  constructor(private readonly by: { readonly name: string; readonly version: string }) {}

  verdict<Value>(
    value: Value,
    names: readonly string[],
    answers: Readonly<Record<string, Answer>> = {},
    probabilityOf: (name: string) => number | null = () => null,
  ): EvaluatorVerdict<Value> {
    const probabilities = Object.fromEntries(names.map((name) => [name, probabilityOf(name)]));
    return { status: "verdict", value, probabilities, ...this.provenance(), answers } as EvaluatorVerdict<Value>;
  }

  handOff(doubt: Doubt): HandOff {
    return { status: "handoff", ...doubt, ...this.provenance() };
  }

  failed(failure: Failure): EvaluationFailure {
    return { status: "failure", failure, ...this.provenance() };
  }

  private provenance(): Provenance {
    const { by, model, calls, truncated } = this;
    const { latencyMs, costUsd } = decisionOf({}, calls);
    return { evaluator: by.name, version: by.version, model, latencyMs, costUsd, truncated, calls };
  }
}

export function evaluatorFailure(error: unknown): Failure {
  return failure("invalid", "evaluator_error", thrownText("The evaluator's own code", error));
}

/** Makes a step of judging keep the contract: it has a span, and it rejects only on cancellation. */
export function guarded<Input, Outcome extends Evaluation<unknown>>(
  by: Traced,
  judge: (input: Input, attempt: Attempt, options: DecideOptions) => Promise<Outcome>,
): (input: Input, options?: DecideOptions) => Promise<Outcome | EvaluationFailure> {
  return (input, options = {}) =>
    inSpan("evaluate", by, options, async () => {
      options.signal?.throwIfAborted();
      const attempt = new Attempt(by);
      try {
        return await judge(input, attempt, options);
      } catch (error) {
        options.signal?.throwIfAborted();
        return attempt.failed(evaluatorFailure(error));
      }
    });
}
