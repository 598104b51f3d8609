import type { Call, DecideOptions } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { checkNames } from "../core/options.js";
import { FREE } from "../core/price.js";
import { isAmount } from "../core/ranges.js";
import { COMMON_OPTIONS, type CommonOptions, type Evaluator, guarded, nameOf, versionOf } from "./evaluator.js";
import { type ObjectSchema, outlineOf, parseValue, shapeOf } from "./schema.js";
import { fieldsOf } from "./view.js";

/** What `handOff` returns. */
class Declined {
  constructor(readonly message: string) {}
}

export interface JudgeContext extends DecideOptions {
  /** Return this to leave the input to someone else. */
  handOff(message?: string): Declined;
}

/** A `const` result has read-only lists, which a schema takes as well as any. */
type Frozen<T> = unknown extends T
  ? T
  : T extends Date | Map<unknown, unknown> | Set<unknown>
    ? T
    : { readonly [Key in keyof T]: Frozen<T[Key]> };

/** `Given` is what the schema takes, in which a field with a default may be absent. `Result` keeps literals narrow. */
export interface FunctionEvaluatorOptions<Input, Value, Given = Value, Result = Given> extends CommonOptions<Value> {
  readonly schema: ObjectSchema<Value> & { readonly _zod: { readonly input: Given } };
  readonly judge: (input: Input, context: JudgeContext) => Result | Declined | Promise<Result | Declined>;
  /** The cost of one call: 0 if it is free. Unknown by default. */
  readonly costUsd?: number;
}

/** Makes an evaluator of a function. What it returns is checked against the schema, and what it throws is a failure. */
export function functionEvaluator<Value, Given, const Result extends Frozen<Given>, Input = unknown>(
  options: FunctionEvaluatorOptions<Input, Value, Given, Result>,
): Evaluator<Input, Value> {
  checkNames("functionEvaluator", options, [...COMMON_OPTIONS, "judge", "costUsd"]);
  const { schema, judge, codeVersion, costUsd = null } = options;
  const names = Object.keys(shapeOf(schema));
  if (typeof judge !== "function")
    throw usageError("judge", "it is not a function.", "Give one from input to verdict.");
  if (costUsd !== null && !isAmount(costUsd)) {
    throw usageError("costUsd", "it is not an amount.", "Give dollars, from 0.");
  }
  const fields = fieldsOf(schema);
  const name = nameOf(options, "function");
  const version = versionOf([outlineOf(schema), codeVersion ?? String(judge)]);
  const handOff = (message = "The function handed off."): Declined => new Declined(message);
  const unmetered = { engine: name, requestedModel: null, model: null, inputTokens: null, outputTokens: null, costUsd };

  const evaluate = guarded({ name, version, fields }, async (input: Input, attempt, { signal }) => {
    const started = performance.now();
    let status: Call["status"] = "invalid";
    let given: unknown;
    try {
      given = await judge(input, { signal, handOff });
      status = "ok";
    } finally {
      attempt.calls = [{ ...unmetered, status, latencyMs: performance.now() - started }];
    }
    if (given instanceof Declined) return attempt.handOff({ reason: "declined", field: null, message: given.message });
    const parsed = await parseValue<Value>(schema, given);
    return parsed.ok ? attempt.verdict(parsed.value, names) : attempt.failed(parsed);
  });
  return {
    name,
    version,
    schema,
    fields,
    info: { provider: "function", price: costUsd === 0 ? FREE : undefined, version: codeVersion && version },
    evaluate,
    ready: async () => {},
    close: async () => {},
  };
}
