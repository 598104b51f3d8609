import { closeAll, type DecideOptions, decisionOf, type EngineInfo } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { hashOf } from "../core/identity.js";
import { checkNames } from "../core/options.js";
import { FREE, isFree } from "../core/price.js";
import { escalate } from "../engines/wrappers/cascade.js";
import { checkEvaluator, type Evaluation, type Evaluator, idOf, nameOf, versionOf } from "./evaluator.js";
import { shapeOf } from "./schema.js";
import { asPart, inSpan } from "./spans.js";
import { type ByField, minimumsOf, shortfall, type Thresholds } from "./thresholds.js";

export interface FallbackOptions<Value> {
  /** The two names joined by "+" by default. */
  readonly name?: string;
  /** Also passes on a first verdict with a probability below this, or without one. */
  readonly minProbability?: ByField<Value>;
  /** Also passes on the first evaluator's failures. Off by default: an outage would send all traffic to the second. */
  readonly onFailure?: boolean;
}

/** Asks `secondary` about what `primary` hands off. A verdict comes whole from one of them, with the cost of both. */
export function fallback<Value, First, Second>(
  primary: Evaluator<First, Value>,
  secondary: Evaluator<Second, NoInfer<Value>>,
  options: FallbackOptions<NoInfer<Value>> = {},
): Evaluator<First & Second, Value> {
  checkNames("fallback", options, ["name", "minProbability", "onFailure"]);
  const parts = [primary, secondary] as readonly Evaluator<First & Second, Value>[];
  checkAlike("fallback", parts);
  const { schema, fields } = primary;
  const { onFailure = false } = options;
  const minimums = minimumsOf(options.minProbability, fields);
  const name = nameOf({ schema, name: options.name ?? `${primary.name}+${secondary.name}` }, "");
  const version = versionOf([parts.map((part) => idOf(part.name, part.version)), minimums, onFailure]);

  async function evaluate(input: First & Second, decideOptions: DecideOptions): Promise<Evaluation<Value>> {
    const asked: Evaluation<Value>[] = [];
    await escalate<null, Evaluation<Value>>({
      stages: parts.length,
      keys: [null],
      async ask(stage) {
        const evaluation = await parts[stage]!.evaluate(input, decideOptions);
        asked.push(stage === 0 ? heldTo(minimums, evaluation) : evaluation);
        return asked.slice(-1);
      },
      failed: ({ status }) => onFailure && status === "failure",
      unsure: ({ status }) => status === "handoff",
    });
    // A hand-off holds no value to fall back on, so the second's result stands even when it is a failure.
    const [first, second] = asked as [Evaluation<Value>, Evaluation<Value>?];
    if (!second || first.status === "verdict") return first;
    const { calls, latencyMs, costUsd } = decisionOf({}, [...first.calls, ...second.calls]);
    return { ...second, calls, latencyMs, costUsd, after: first };
  }

  return {
    name,
    version,
    schema,
    fields,
    info: infoOf(
      parts.map(({ info }) => info),
      version,
    ),
    evaluate: (input, given = {}) =>
      inSpan("fallback", { name, version, fields }, given, () => evaluate(input, asPart(given))),
    trainedOn: parts.some(({ trainedOn }) => trainedOn)
      ? (input, group) => parts.some((part) => part.trainedOn?.(input, group))
      : undefined,
    ready: async () => void (await Promise.all(parts.map((part) => part.ready()))),
    close: () => closeAll(parts),
  };
}

function heldTo<Value>(minimums: Thresholds, evaluation: Evaluation<Value>): Evaluation<Value> {
  const doubt = evaluation.status === "verdict" && shortfall(minimums, evaluation.probabilities);
  if (!doubt) return evaluation;
  const { value, probabilities, answers, ...provenance } = evaluation;
  return { ...provenance, status: "handoff", ...doubt };
}

/** Evaluators of one verdict type have the same fields with the same values, however they word them. */
export function checkAlike(place: string, evaluators: readonly Evaluator<never, unknown>[]): void {
  for (const evaluator of evaluators) checkEvaluator(place, evaluator);
  const typeOf = ({ schema, fields }: Evaluator<never, unknown>): string =>
    hashOf([
      Object.keys(shapeOf(schema)).sort(),
      fields.map(({ name, values, scale }) => JSON.stringify([name, [...values.keys()].sort(), scale])).sort(),
    ]);
  const odd = evaluators.find((evaluator) => typeOf(evaluator) !== typeOf(evaluators[0]!));
  if (odd) {
    throw usageError(
      place,
      `${evaluators[0]!.name} and ${odd.name} give different verdicts.`,
      "Build both on one schema.",
    );
  }
}

function infoOf(infos: readonly EngineInfo[], version: string): EngineInfo {
  return {
    provider: "fallback",
    price: infos.every(({ price }) => isFree(price)) ? FREE : undefined,
    remote: infos.some(({ remote }) => remote) || undefined,
    echoesAlias: infos.some(({ echoesAlias }) => echoesAlias),
    version: infos.every((info) => info.version) ? version : undefined,
  };
}
