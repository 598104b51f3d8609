import * as z from "zod";
import type { JsonObject } from "../core/json.js";
import type { Image, NoulQuestion, Question, State } from "../core/question.js";
import { column, columnByQuestion, layoutSettings, none } from "./column-settings.js";
import { engineSettingsSchema } from "./engine-settings.js";
import { policySettingsSchema } from "./policy-settings.js";

const content = z.union([z.string(), z.record(z.string(), z.unknown()), z.array(z.unknown())]);
const labels = z.union([z.string(), z.array(z.string()).min(1)]);

const questionSchema = z.strictObject({
  type: z
    .enum(["noul", "choice", "score", "ranking"])
    .describe("Yes or no, one of several options, a level on a scale, or an order for a case's candidates."),
  instructions: content.nullish().describe("What the model is asked."),
  criteria: z
    .union([z.record(z.string(), z.unknown()), z.array(z.unknown())])
    .nullish()
    .describe("A choice's options (left out: the labels in the data), a score's levels, or what true and false mean."),
  k: z.int().min(1).max(1000).optional().describe("How many of a ranking's first candidates count. The default is 3."),
  first_level: z.int().optional().describe("The number that a score's labels give its lowest level. The default is 0."),
  yes_label: labels.optional().describe("The label, or labels, that mean yes to a noul."),
  no_label: labels.optional().describe("The label, or labels, that mean no. Left out: the one other label."),
});

const columnOrNone = column.or(none);

const mapping = {
  state: z
    .union([column, z.array(column).min(1)])
    .optional()
    .describe("The column that the model reads. A list of columns gives an object."),
  labels: columnByQuestion.optional().describe("The column of right answers, by question."),
  acceptable: columnByQuestion.or(none).optional().describe("The column of further answers that count as right."),
  eligible: columnByQuestion.or(none).optional().describe("The column of options that a case may be given."),
  id: columnOrNone.optional().describe("The column of unique ids."),
  group: columnOrNone
    .optional()
    .describe("The column that ties related cases together, such as a thread or a customer."),
  kind: columnOrNone.optional().describe("The column that results are sliced by."),
  images: columnOrNone.optional().describe("The column of image paths or data URLs."),
  questions: columnOrNone
    .optional()
    .describe("The column of a case's own questions, or of the ids of those it is asked."),
  candidates: columnOrNone.optional().describe("For a ranking, the column that lists a query's candidates."),
  candidate: columnOrNone.optional().describe("For a ranking with a row for each candidate, the column of its text."),
  relevance: columnOrNone.optional().describe("The column of that candidate's relevance, from 0."),
  ...layoutSettings,
};

const path = z.string().min(1).describe("A CSV, TSV, JSONL, JSON or .xlsx file, relative to the suite.");
const inlineCases = z.array(z.unknown()).describe("The cases themselves.");
const caseFileSchema = z.strictObject({ path, ...mapping });
const trainFileSchema = z.strictObject({
  path: path.optional(),
  share: z.number().gt(0).lt(1).optional().describe("The share of the cases to train on, in place of a file."),
  ...mapping,
});

export const suiteSchema = z
  .strictObject({
    $schema: z.string().optional().describe("This schema, for editors."),
    name: z.string().min(1).nullish().describe("The suite's name in reports."),
    cases: z.union([path, caseFileSchema, inlineCases]).optional().describe("The cases that engines are scored on."),
    train: z
      .union([path, trainFileSchema, inlineCases])
      .optional()
      .describe("The cases that embedded engines learn from. Columns are mapped as in `cases`."),
    questions: z.record(z.string(), questionSchema).nullish().describe("The questions, by id."),
    engines: z.record(z.string(), engineSettingsSchema).nullish().describe("The engines, by a name of your choice."),
    policies: z.record(z.string(), policySettingsSchema).nullish().describe("When to act on an answer, by question."),
    notes: z.record(z.string(), z.string()).nullish().describe("Facts for reports, such as region and hardware."),
  })
  .meta({ title: "Sureline suite", description: "The cases, questions, engines and policies of a sureline.yaml." });

/** The JSON Schema of sureline.yaml, for editors. */
export function suiteJsonSchema(): JsonObject {
  return z.toJSONSchema(suiteSchema, { target: "draft-7", io: "input" }) as JsonObject;
}

export type CaseMapping = Omit<z.infer<typeof caseFileSchema>, "path">;

/** How a question's labels are written. */
export interface LabelRules {
  readonly first_level?: number;
  readonly yes_label?: string | readonly string[];
  readonly no_label?: string | readonly string[];
}

/** A question in a suite. A choice without `criteria` takes its options from the labels. */
export type QuestionInput = LabelRules &
  (Question | { readonly type: "choice"; readonly instructions?: Question["instructions"]; readonly criteria?: null });

/** Each of a case's candidates is asked this as a noul, and they are put in order of the probability of yes. */
export interface RankingInput extends Omit<NoulQuestion, "type"> {
  readonly type: "ranking";
  /** How many of the first candidates count. 3 by default. */
  readonly k?: number;
}

export interface CandidateInput {
  readonly id?: string | number;
  readonly text: State;
  /** 0 or false for none; more for better. */
  readonly relevance?: number | boolean;
}

type LabelInput = string | number | boolean | null;
type ByQuestion<T> = T | Readonly<Record<string, T>>;

/** A case that needs no mapping. With one question, `expected`, `acceptable` and `eligible` may be bare. */
export interface CaseInput {
  readonly id?: string | number;
  readonly state?: State;
  readonly expected?: ByQuestion<LabelInput>;
  readonly acceptable?: ByQuestion<readonly LabelInput[]>;
  readonly eligible?: ByQuestion<readonly string[]>;
  readonly kind?: string;
  readonly group?: string | number;
  /** Its own questions, or the ids of those of the suite that it is asked. */
  readonly questions?: Readonly<Record<string, Question & LabelRules>> | readonly string[];
  /** For a ranking, in their original order. */
  readonly candidates?: readonly (string | CandidateInput)[];
  /** Paths, data URLs or images. */
  readonly images?: readonly (string | Image)[];
}

/** A suite as an object. Its paths are relative to the working folder. */
export interface SuiteConfig {
  readonly name?: string;
  readonly cases?: string | z.infer<typeof caseFileSchema> | readonly CaseInput[];
  readonly train?: string | z.infer<typeof trainFileSchema> | readonly CaseInput[];
  readonly questions?: Readonly<Record<string, QuestionInput | RankingInput>>;
  readonly engines?: Readonly<Record<string, z.input<typeof engineSettingsSchema>>>;
  readonly policies?: Readonly<Record<string, z.input<typeof policySettingsSchema>>>;
  readonly notes?: Readonly<Record<string, string>>;
}
