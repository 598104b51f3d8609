import type { Json, JsonObject } from "./json.js";

/** What a model reads: text, or a JSON object or array. */
export type Content = string | JsonObject | readonly Json[];
export type State = Content;

export interface Image {
  readonly mediaType: string;
  readonly base64: string;
}

/** Yes or no. */
export interface NoulQuestion {
  readonly type: "noul";
  readonly instructions?: Content | null;
  readonly criteria?: { readonly true?: Content | null; readonly false?: Content | null } | null;
}

/** Options as names or `[name, description]` pairs. Use this form for names such as "10", which an object reorders. */
export type OptionList<Option extends string = string> = readonly (Option | readonly [Option, Content | null])[];

/** One of several options. Their order is part of the question. */
export interface ChoiceQuestion<Option extends string = string> {
  readonly type: "choice";
  readonly instructions?: Content | null;
  readonly criteria: Readonly<Record<Option, Content | null>> | OptionList<Option>;
}

export type RubricLevel = { readonly what: string; readonly examples?: readonly string[] };

/** A level on a scale, lowest first. */
export interface ScoreQuestion {
  readonly type: "score";
  readonly instructions?: Content | null;
  readonly criteria: readonly (RubricLevel | Content)[];
}

export type Question = NoulQuestion | ChoiceQuestion | ScoreQuestion;
export type QuestionType = Question["type"];
export type Questions = Readonly<Record<string, Question>>;

type NameOf<Item> = Item extends string
  ? Item
  : Item extends readonly [infer Name extends string, unknown]
    ? Name
    : never;

/** The union of a choice's option names. */
export type OptionOf<Q> = Q extends { readonly criteria: infer Criteria }
  ? Criteria extends readonly (infer Item)[]
    ? NameOf<Item>
    : `${Extract<keyof Criteria, string | number>}`
  : never;

/** A noul's outcomes, in the order that distributions list them. */
export const NOUL_OUTCOMES: readonly string[] = ["false", "true"];

/** The label of a choice that no option fits. Every answer to it is wrong. */
export const NO_OPTION = "(none of these)";
