import { type Answer, type Failure, failure } from "../core/answer.js";
import type { DecideOptions, Engine } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { modelIdentity, wasTrainedOn } from "../core/identity.js";
import { own, put } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import { checkNames } from "../core/options.js";
import { prepareQuestions, sealQuestions } from "../core/prepare.js";
import type { Cascaded } from "../engines/wrappers/cascade.js";
import { checked } from "../engines/wrappers/checked.js";
import type { Lock } from "../policy/lock.js";
import type { Verdict } from "../policy/verdict.js";
import {
  type Attempt,
  type CommonOptions,
  type Doubt,
  type EvaluationFailure,
  type Evaluator,
  type EvaluatorVerdict,
  type FieldName,
  guarded,
  nameOf,
  READING_OPTIONS,
  type ReadingOptions,
  readerOf,
  versionOf,
} from "./evaluator.js";
import { doubtOf, type LockedField, lockedFields, type Unlocked, underGate } from "./locked.js";
import { constantDefault, type ObjectSchema, parseValue, type SchemaNode, shapeOf } from "./schema.js";
import {
  answering,
  type ByField,
  booleanThresholdsOf,
  checkFieldNames,
  minimumsOf,
  noProbability,
  ratedNames,
  refuseFractions,
  shortfall,
} from "./thresholds.js";
import { type Field, fieldsOf, questionsOf } from "./view.js";

export interface DecisionEvaluatorOptions<Input, Value> extends CommonOptions<Value>, ReadingOptions<Input> {
  readonly engine: Engine;
  /** A boolean is true when the probability of yes is at least this. 0.5 by default. */
  readonly booleanThreshold?: ByField<NoInfer<Value>>;
  /** Hands off when a field's probability is below this, or unknown. */
  readonly minProbability?: ByField<NoInfer<Value>>;
  /** Hands off unless the lock's policies accept every field. */
  readonly lock?: Lock;
  /** The fields that the lock must accept. By default, all that are decided. */
  readonly lockedFields?: readonly FieldName<NoInfer<Value>>[];
}

export interface DecisionEvaluator<Input, Value> extends Evaluator<Input, Value> {
  /** The model's verdict and probabilities, however unsure. It never hands off. */
  readonly decide: (input: Input, options?: DecideOptions) => Promise<EvaluatorVerdict<Value> | EvaluationFailure>;
}

const OPTIONS = [...READING_OPTIONS, "engine", "booleanThreshold", "minProbability", "lock", "lockedFields"];

/** Judges an input with a decision model, which answers one question for each field of the verdict. */
export function decisionEvaluator<Value, Input = unknown>(
  options: DecisionEvaluatorOptions<Input, Value>,
): DecisionEvaluator<Input, Value> {
  checkNames("decisionEvaluator", options, OPTIONS);
  const { schema, engine } = options;
  const shape = shapeOf(schema);
  const names = Object.keys(shape);
  const reader = readerOf(options);
  const fields = fieldsOf(schema, options);
  const defaults = leftOutDefaults(shape, fields);
  if (typeof engine?.decide !== "function")
    throw usageError("engine", "it is not an engine.", "Pass one, such as jev().");
  const questions = sealQuestions(questionsOf(fields));
  const prepared = prepareQuestions(questions);
  const cutOffs = new Map(booleanThresholdsOf(options.booleanThreshold, fields));
  const minimums = minimumsOf(options.minProbability, fields);

  const name = nameOf(options, "decision");
  const unlocked = versionOf([
    [engine.name, modelIdentity(engine.info), reader.identity, defaults, [...cutOffs], minimums],
    fields.map((field, at) => [field.name, prepared[at]!.hash, [...field.values.values()], field.scale]),
  ]);
  const locked = lockOf(options, fields, { name, version: unlocked, engine, questions: prepared });
  const version =
    locked.size === 0 ? unlocked : versionOf([unlocked, [...locked].map(([field, { identity }]) => [field, identity])]);
  const rated = new Set(ratedNames(fields));
  const validated = checked(engine);

  /** A field's final answer, and the first reason there is not to trust it. */
  function settle(field: string, raw: Answer & Cascaded & { verdict?: Verdict }): { answer: Answer; doubt?: Doubt } {
    const cutOff = cutOffs.get(field);
    const yes = raw.type === "noul" ? raw.noul : null;
    const given = cutOff === undefined || yes === null ? raw : answering(raw, yes >= cutOff);
    // An engine that was gated or cascaded before it came here has its own say.
    const gated = raw.verdict && rated.has(field) ? underGate(field, raw, given, raw.verdict) : undefined;
    const held = locked.get(field)?.judge(raw, given);
    const unsure = raw.unsure && doubtOf(field, "unsure");
    const blind = cutOff !== undefined && yes === null ? noProbability(field) : undefined;
    return { answer: (held ?? gated)?.answer ?? given, doubt: held?.doubt ?? gated?.doubt ?? unsure ?? blind };
  }

  async function judge(input: Input, attempt: Attempt, decideOptions: DecideOptions) {
    const { state, truncated } = reader.read(input);
    attempt.truncated = truncated;
    const decision = await validated.decide({ state, questions }, decideOptions);
    attempt.calls = decision.calls;
    const answers: Record<string, Answer> = {};
    const given: Record<string, unknown> = {};
    let doubt: Doubt | undefined;
    for (const field of fields) {
      const raw = decision.answers[field.name]!;
      if (!raw.ok) return { outcome: attempt.failed(raw) };
      if (raw.model !== null && raw.model !== attempt.model) attempt.model = withModel(attempt.model, raw.model);
      attempt.truncated ||= raw.truncated === true;
      const settled = settle(field.name, raw);
      const value = fieldValue(field, settled.answer);
      if (value === undefined) return { outcome: attempt.failed(noFraction(field)) };
      put(answers, field.name, settled.answer);
      put(given, field.name, value);
      doubt ??= settled.doubt;
    }
    const parsed = await parseUnchanged(schema, given);
    const probabilityOf = (field: string) => (rated.has(field) ? own(answers, field)!.probability : null);
    const outcome = attempt.verdict(parsed.ok ? parsed.value : (undefined as Value), names, answers, probabilityOf);
    doubt ??= shortfall(minimums, outcome.probabilities);
    // Fields are answered apart, so a rule that joins them can fail with no fault in the service.
    return { outcome: parsed.ok ? outcome : attempt.failed(parsed), doubt };
  }

  const by = { name, version, fields };
  const { trainedOn } = engine;
  return {
    ...by,
    schema,
    info: { ...engine.info, details: undefined, version: reader.pinned && isNamed(engine) ? version : undefined },
    evaluate: guarded(by, async (input: Input, attempt, decideOptions) => {
      const { outcome, doubt } = await judge(input, attempt, decideOptions);
      return doubt ? attempt.handOff(doubt) : outcome;
    }),
    decide: guarded(
      by,
      async (input: Input, attempt, decideOptions) => (await judge(input, attempt, decideOptions)).outcome,
    ),
    trainedOn: trainedOn && ((input, group) => wasTrainedOn(trainedOn, { state: reader.read(input).state, group })),
    ready: async () => engine.ready?.(),
    close: async () => engine.close?.(),
  };
}

/** A `catch` or an `overwrite` may replace a value, and the model's probability would then be of another one. */
async function parseUnchanged<Value>(schema: ObjectSchema<Value>, given: Readonly<Record<string, unknown>>) {
  const parsed = await parseValue(schema, given);
  if (!parsed.ok) return parsed;
  const changed = Object.keys(given).find((name) => own(parsed.value as typeof given, name) !== given[name]);
  if (changed === undefined) return parsed;
  return failure("invalid", "schema_mismatch", `The schema replaced the model's value for ${quoted(changed)}.`);
}

function isNamed({ info }: Engine): boolean {
  return Boolean(info?.version ?? info?.model ?? info?.endpoint);
}

/** A cascade can answer one verdict's fields with several models. */
function withModel(models: string | null, model: string): string {
  return [...new Set([...(models?.split(" + ") ?? []), model])].join(" + ");
}

function fieldValue({ values, scale }: Field, answer: Answer): unknown {
  if (scale === undefined) return values.get(String(answer.value));
  return answer.type === "noul" && answer.noul !== null ? answer.noul * scale : undefined;
}

function noFraction({ name }: Field): Failure {
  return failure(
    "unsupported",
    "no_probability",
    `${quoted(name)} is a fraction, and this engine gives no probabilities.`,
  );
}

function leftOutDefaults(shape: Readonly<Record<string, SchemaNode>>, fields: readonly Field[]): unknown {
  const leftOut = Object.entries(shape).filter(([name]) => !fields.some((field) => field.name === name));
  const required = leftOut.filter(([, node]) => node._zod.optin === undefined).map(([name]) => quoted(name));
  const decidable = "booleans, enums and integers of 2 to 255 values, and numbers from 0 to a bound";
  if (required.length > 0) {
    const problem = `a decision model cannot fill ${required.join(", ")}: it decides ${decidable}.`;
    throw usageError("schema", problem, "Add .optional() or .default(…), or use llmJudge.");
  }
  if (fields.length === 0) throw usageError("schema", "it has no field to decide.", `Use ${decidable}.`);
  return leftOut.map(([name, node]) => [name, constantDefault(node)]);
}

function lockOf(
  { lock, lockedFields: named }: { readonly lock?: Lock; readonly lockedFields?: readonly string[] },
  fields: readonly Field[],
  unlocked: Unlocked,
): Map<string, LockedField> {
  if (lock === undefined && named === undefined) return new Map();
  if (named === undefined) refuseFractions("lock", fields, "List the other fields in lockedFields.");
  else if (Array.isArray(named) && named.length > 0) checkFieldNames("lockedFields", named, ratedNames(fields));
  else throw usageError("lockedFields", "it names no field.", "List at least one, or leave it out.");
  return new Map(lockedFields(lock!, named ?? ratedNames(fields), unlocked).map((one) => [one.field, one]));
}
