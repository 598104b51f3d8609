import { orderedObject } from "../core/json.js";
import type { Content, Question, Questions } from "../core/question.js";
import { descriptionOf, layersOf, metadataOf, type ObjectSchema, type SchemaNode, shapeOf } from "./schema.js";

/** The most that System One takes. */
const MOST_OPTIONS = 255;
const MOST_LEVELS = 10;
const NONE = "None of these.";

export interface ViewOptions {
  /** Background that is read with every question. */
  readonly instructions?: string;
}

export interface DecisionView {
  /** By field name. */
  readonly questions: Questions;
  readonly decided: string[];
  /** Fields that no question can fill, such as text. */
  readonly leftOut: string[];
}

export type FieldValue = string | number | boolean | null;

/** A field that a decision model can fill. */
export interface Field {
  readonly name: string;
  readonly kind: "boolean" | "category" | "integer" | "fraction";
  readonly question: Question;
  /** What each outcome of the question stands for. A fraction has none. */
  readonly values: ReadonlyMap<string, FieldValue>;
  /** A fraction's upper bound. */
  readonly scale?: number;
}

/** The questions that a verdict's fields become. */
export function decisionView(schema: ObjectSchema, options?: ViewOptions): DecisionView {
  const fields = fieldsOf(schema, options);
  const decided = fields.map(({ name }) => name);
  const leftOut = Object.keys(shapeOf(schema)).filter((name) => !decided.includes(name));
  return { questions: questionsOf(fields), decided, leftOut };
}

export function questionsOf(fields: readonly Field[]): Questions {
  return Object.fromEntries(fields.map(({ name, question }) => [name, question]));
}

export function fieldsOf(schema: ObjectSchema, { instructions }: ViewOptions = {}): Field[] {
  const shape = shapeOf(schema);
  const goal = metadataOf(schema).description;
  return Object.entries(shape).flatMap(([name, node]) => {
    const parts = Object.entries({ field: name, question: descriptionOf(node), goal, instructions });
    const given = parts.filter(([, text]) => text);
    return fieldOf(name, node, given.length > 1 ? Object.fromEntries(given) : name) ?? [];
  });
}

/** The outcome that stands for a value; undefined when the field cannot take it. */
export function outcomeOf({ values }: Field, value: unknown): string | undefined {
  const outcome = value === null ? [...values.keys()].at(-1)! : String(value);
  return values.has(outcome) && values.get(outcome) === value ? outcome : undefined;
}

type Option = readonly [value: unknown, description?: string];

function fieldOf(name: string, node: SchemaNode, instructions: Content): Field | undefined {
  const layers = layersOf(node);
  const core = layers.at(-1)!;
  const nullable = layers.some(({ _zod }) => _zod.def.type === "nullable");
  const noul: Question = { type: "noul", instructions };
  if (core._zod.def.type === "boolean") {
    const values = new Map([false, true].map((value) => [String(value), value]));
    return nullable ? undefined : { name, kind: "boolean", question: noul, values };
  }
  const range = core._zod.def.type === "number" ? rangeOf(core) : undefined;
  if (range && !range.whole) {
    const { low, high, open, steps } = range;
    const isFraction = low === 0 && high > 0 && Number.isFinite(high) && !open && steps.length === 0 && !nullable;
    return isFraction ? { name, kind: "fraction", question: noul, values: new Map(), scale: high } : undefined;
  }
  const options = range ? integersIn(range) : listedOptions(core);
  return options && choiceField(name, nullable ? [...options, [null]] : options, instructions);
}

function choiceField(name: string, options: readonly Option[], instructions: Content): Field | undefined {
  const described = new Map(options.map(([value, description]) => [value, description ?? null]));
  const listed = [...described.keys()].filter((value) => value !== null);
  const integers = listed.every(Number.isInteger);
  if (described.size < 2 || described.size > MOST_OPTIONS) return undefined;
  if (!integers && !listed.every((value) => typeof value === "string" && value !== "")) return undefined;

  const values = new Map(listed.map((value) => [String(value), value as FieldValue]));
  if (described.has(null)) {
    let none = NONE;
    while (values.has(none)) none += ".";
    values.set(none, null);
  }
  const criteria = [...values].map(([outcome, value]) => [outcome, described.get(value) ?? null] as const);
  const isRubric =
    criteria.length <= MOST_LEVELS && [...values.values()].every((value, at) => value === at && criteria[at]![1]);
  const question: Question = isRubric
    ? { type: "score", instructions, criteria: criteria.map(([, description]) => description!) }
    : { type: "choice", instructions, criteria: orderedObject(criteria) };
  return { name, kind: integers ? "integer" : "category", question, values };
}

/** The values of an enum, a literal or a union of them. A described literal lends its description to its option. */
function listedOptions(node: SchemaNode): Option[] | undefined {
  const { def, values } = node._zod;
  if (["enum", "literal", "null"].includes(def.type)) return [...values!].map((value) => [value]);
  const members = def.type === "union" ? def.options!.map(listedOptions) : [undefined];
  if (members.includes(undefined)) return undefined;
  return members.flatMap((options, at) =>
    options!.length === 1 ? [[options![0]![0], descriptionOf(def.options![at]!)] as const] : options!,
  );
}

interface Range {
  readonly low: number;
  readonly high: number;
  readonly whole: boolean;
  /** A bound itself is ruled out. */
  readonly open: boolean;
  readonly steps: readonly number[];
}

function rangeOf({ _zod: { def } }: SchemaNode): Range {
  const checks = [def, ...(def.checks ?? []).map(({ _zod }) => _zod.def)];
  const whole = checks.some(({ format }) => format?.includes("int"));
  const named = (name: string) => checks.filter(({ check }) => check === name);
  // An upper bound is a lower bound with its sign turned.
  const tightest = (name: string, sign: number): number => {
    const bounds = named(name).map(({ value, inclusive }) => {
      const bound = sign * Number(value);
      return whole ? (inclusive ? Math.ceil(bound) : Math.floor(bound) + 1) : bound;
    });
    return sign * Math.max(...bounds);
  };
  const unsigned = checks.some(({ format }) => format === "uint32");
  const low = Math.max(tightest("greater_than", 1), unsigned ? 0 : -Infinity);
  const high = tightest("less_than", -1);
  const open = checks.some(({ inclusive, value }) => inclusive === false && (value === low || value === high));
  return { low, high, whole, open, steps: named("multiple_of").map(({ value }) => Number(value)) };
}

function integersIn({ low, high, steps }: Range): Option[] | undefined {
  const stride = Math.max(1, ...steps.filter(Number.isInteger));
  const first = Math.ceil(low / stride) * stride;
  const length = Math.floor((high - first) / stride) + 1;
  if (!(length <= MOST_OPTIONS)) return undefined;
  const values = Array.from({ length }, (_, at) => first + at * stride + 0);
  return values.filter((value) => steps.every((step) => Number.isInteger(value / step))).map((value) => [value]);
}
