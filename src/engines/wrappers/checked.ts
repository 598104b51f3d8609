import type { Result } from "../../core/answer.js";
import { resultOf, thrownFailure } from "../../core/define-engine.js";
import { type Call, type Decision, decisionOf, type Engine, failedDecision, wrapEngine } from "../../core/engine.js";
import { isRecord, own, put } from "../../core/json.js";
import { type PreparedQuestion, prepareRequest } from "../../core/prepare.js";
import { amountOrNull } from "../../core/ranges.js";
import { rateLimit } from "./rate-limit.js";

const vouched = new WeakSet<Engine>();

/** Marks an engine of ours that validates for itself, and whose answer may rightly be the less probable one. */
export function vouchFor(engine: Engine): Engine {
  vouched.add(engine);
  return engine;
}

/** An engine from the user's own code, checked and held to a rate. */
export function adopted(engine: Engine, rate?: number): Engine {
  const paced = rate !== undefined && engine.info?.remote !== false;
  return paced ? rateLimit(checked(engine), { perSecond: rate }) : checked(engine);
}

/** Holds an engine that we did not build to the contract: its answers are validated, and what it throws is a failure. */
export function checked(engine: Engine): Engine {
  if (vouched.has(engine)) return engine;
  return wrapEngine(engine, async (request, options) => {
    options?.signal?.throwIfAborted();
    const questions = prepareRequest(request);
    const started = performance.now();
    let given: Partial<Decision>;
    try {
      given = (await engine.decide(request, options)) ?? {};
    } catch (error) {
      options?.signal?.throwIfAborted();
      given = { answers: failedDecision(request, thrownFailure(error)).answers };
    }
    const elapsedMs = performance.now() - started;
    const answers: Record<string, Result> = {};
    for (const question of questions) {
      put(answers, question.id, revalidated(engine, question, own(given.answers ?? {}, question.id)));
    }
    const stated = Array.isArray(given.calls) ? given.calls.map(withAmounts) : undefined;
    const totals = stated?.length ? decisionOf({}, stated) : { latencyMs: elapsedMs, costUsd: null };
    const latencyMs = given.latencyMs === undefined ? totals.latencyMs : amountOrNull(given.latencyMs);
    const costUsd = given.costUsd === undefined ? totals.costUsd : amountOrNull(given.costUsd);
    // Whatever adds up calls would read an empty list as free and instant.
    const listsAll = stated !== undefined && (stated.length > 0 || (latencyMs === 0 && costUsd === 0));
    const calls = listsAll ? stated : [impliedCall(engine, answers, latencyMs, costUsd)];
    return { ...given, answers, calls, latencyMs, costUsd };
  });
}

function revalidated(engine: Engine, question: PreparedQuestion, given: Result | undefined): Result {
  const stated: Partial<Extract<Result, { ok: true }>> = isRecord(given) && given.ok ? given : {};
  const origin = { engine: stated.engine ?? engine.name, model: stated.model ?? null };
  const result = resultOf(question, given, origin, engine.info?.decimals);
  return result.ok ? { ...given, ...result } : result;
}

function impliedCall(
  { name, info }: Engine,
  answers: Readonly<Record<string, Result>>,
  latencyMs: number | null,
  costUsd: number | null,
): Call {
  const results = Object.values(answers);
  const result = results.find(({ ok }) => ok) ?? results[0]!;
  return {
    engine: name,
    requestedModel: info?.model ?? null,
    model: result.ok ? result.model : null,
    status: result.ok ? "ok" : result.kind,
    latencyMs,
    inputTokens: null,
    outputTokens: null,
    costUsd,
  };
}

function withAmounts(call: Call): Call {
  return { ...call, latencyMs: amountOrNull(call?.latencyMs), costUsd: amountOrNull(call?.costUsd) };
}
