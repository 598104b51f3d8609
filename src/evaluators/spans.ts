import type { Attributes, Span } from "@opentelemetry/api";
import type { DecideOptions } from "../core/engine.js";
import { own } from "../core/json.js";
import { VERSION } from "../core/version.js";
import { registeredProviders } from "../tracing/registry.js";
import { checkGlobalsSeen, EVALUATION, loadApi, SCOPE } from "../tracing/telemetry.js";
import type { Evaluation, Evaluator, EvaluatorVerdict } from "./evaluator.js";

export type Traced = Pick<Evaluator<never, unknown>, "name" | "version" | "fields">;

const partOptions = new WeakSet<DecideOptions>();
/** Null once it is known that it cannot be used. */
let api: ReturnType<typeof loadApi> | null | undefined;

function usableApi(): ReturnType<typeof loadApi> | null {
  try {
    const loaded = loadApi();
    checkGlobalsSeen(loaded, {});
    return loaded;
  } catch (error) {
    process.emitWarning(`Evaluators make no spans. ${(error as Error).message}`, "SurelineWarning");
    return null;
  }
}

/** Options for a part of a fallback, whose verdict may not stand and so is not reported as a result. */
export function asPart(options: DecideOptions): DecideOptions {
  const copy = { ...options };
  partOptions.add(copy);
  return copy;
}

/** Gives an evaluation a span if the application traces, and loads nothing if it does not. */
export function inSpan<Outcome extends Evaluation<unknown>>(
  operation: "evaluate" | "fallback",
  by: Traced,
  options: DecideOptions,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  return registeredProviders()?.trace ? traced(operation, by, options, work) : work();
}

async function traced<Outcome extends Evaluation<unknown>>(
  operation: string,
  { name, version, fields }: Traced,
  options: DecideOptions,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  if (api === undefined) api = usableApi();
  const attributes = { "evaluator.name": name, "evaluator.version": version };
  const span = quietly(() => api?.trace.getTracer(SCOPE, VERSION).startSpan(`${operation} ${name}`, { attributes }));
  if (!api || !span) return work();
  const { context, trace, SpanStatusCode } = api;
  try {
    const outcome = await context.with(trace.setSpan(context.active(), span), work);
    quietly(() => {
      span.setAttributes(attributesOf(outcome, operation === "fallback"));
      if (outcome.status === "failure") span.setStatus({ code: SpanStatusCode.ERROR, message: outcome.failure.code });
      if (outcome.status === "verdict" && !partOptions.has(options)) addResults(span, EVALUATION, outcome, fields);
    });
    return outcome;
  } finally {
    quietly(() => span.end());
  }
}

/** Codes and field names only: a message from the user's own function may quote the input. */
function attributesOf(outcome: Evaluation<unknown>, isFallback: boolean): Attributes {
  const { after } = outcome;
  return {
    "evaluator.status": outcome.status,
    "evaluator.handed_off": outcome.status === "handoff",
    "evaluator.truncated": outcome.truncated,
    "evaluator.cost_usd": outcome.costUsd ?? undefined,
    "gen_ai.response.model": outcome.model ?? undefined,
    ...(outcome.status === "failure" && { "error.type": outcome.failure.code }),
    ...(outcome.status === "handoff" && {
      "evaluator.hand_off.reason": outcome.reason,
      "evaluator.hand_off.field": outcome.field ?? undefined,
    }),
    ...(isFallback && {
      "evaluator.answered_by": outcome.evaluator,
      "evaluator.fallback.handed_off": after !== undefined,
      "evaluator.fallback.reason": after?.status === "failure" ? after.failure.code : after?.reason,
    }),
  };
}

/** One event for each field that takes a number or one of a fixed set of values. Text is never sent. */
function addResults(span: Span, event: string, verdict: EvaluatorVerdict<unknown>, fields: Traced["fields"]): void {
  for (const { name, kind } of fields) {
    const value = own(verdict.value as Record<string, unknown>, name);
    if (value === undefined) continue;
    span.addEvent(event, {
      "gen_ai.evaluation.name": name,
      "gen_ai.evaluation.score.label": kind === "fraction" ? undefined : String(value),
      "gen_ai.evaluation.score.value": kind === "category" || value === null ? undefined : Number(value),
      "evaluator.probability": own(verdict.probabilities as Record<string, number | null>, name) ?? undefined,
    });
  }
}

/** A fault in tracing must not cost the application its verdict. */
function quietly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
