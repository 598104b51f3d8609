import type { Answer, Result } from "../../core/answer.js";
import { demotedBand, isAccepted } from "../../core/band.js";
import { thrownFailure } from "../../core/define-engine.js";
import {
  type Call,
  type DecideOptions,
  type Decision,
  type DecisionRequest,
  decisionOf,
  type Engine,
  failedDecision,
  wrapEngine,
} from "../../core/engine.js";
import { usageError } from "../../core/errors.js";
import { hashOf } from "../../core/identity.js";
import { own, put } from "../../core/json.js";
import { checkNames } from "../../core/options.js";
import { prepareRequest } from "../../core/prepare.js";
import { isProbability } from "../../core/ranges.js";
import { compositeOf } from "./composite.js";

export interface Escalation<Key, Outcome> {
  readonly stages: number;
  /** The things to settle, each on its own: the questions of a request, or one verdict. */
  readonly keys: readonly Key[];
  /** Asks a stage about what is still open, and gives an outcome for each key, in order. */
  ask(stage: number, open: readonly Key[]): Promise<readonly Outcome[]>;
  failed(outcome: Outcome): boolean;
  /** Never asked of a failure, nor of the last stage. */
  unsure(outcome: Outcome, stage: number, key: Key): boolean;
}

export interface Settled<Outcome> {
  readonly outcome: Outcome;
  readonly stage: number;
  /** It was passed on, and stands only because every later stage failed. */
  readonly unsure: boolean;
}

/** Asks each stage about what those before it failed on or were unsure of. A failure never replaces an answer. */
export async function escalate<Key, Outcome>(plan: Escalation<Key, Outcome>): Promise<Map<Key, Settled<Outcome>>> {
  const settled = new Map<Key, Settled<Outcome>>();
  let open = plan.keys;
  for (let stage = 0; stage < plan.stages && open.length > 0; stage++) {
    const outcomes = await plan.ask(stage, open);
    open = open.filter((key, at) => {
      const outcome = outcomes[at]!;
      const failed = plan.failed(outcome);
      const unsure = !failed && stage < plan.stages - 1 && plan.unsure(outcome, stage, key);
      if (!failed || !settled.get(key)?.unsure) settled.set(key, { outcome, stage, unsure });
      return failed || unsure;
    });
  }
  return settled;
}

export interface CascadeOptions {
  /** The stages' names joined by ">" by default. */
  readonly name?: string;
  /** An answer is unsure below this probability, or without one. A list has one for each stage but the last. */
  readonly below?: number | readonly number[];
  /** A noul is unsure when its probability of yes lies strictly between these two. For nouls it replaces `below`. */
  readonly greyZone?: readonly [no: number, yes: number];
  /** Your own rule. An answer is unsure when this or either of the others says so. */
  readonly unsure?: (answer: Answer, context: { readonly question: string; readonly stage: number }) => boolean;
}

/** What a cascade adds to each result. */
export interface Cascaded {
  /** A stage after the first gave it. */
  readonly escalated?: true;
  /** It was passed on, and stands only because every later stage failed. */
  readonly unsure?: true;
}

/** All that decides which cases reach a stage. A policy for a cascade holds for one route only. */
export type Route = {
  readonly stages: readonly string[];
  readonly below: readonly number[] | null;
  readonly grey_zone: readonly number[] | null;
  /** The hash of the source of the caller's rule. */
  readonly rule: string | null;
};

/** The route in an engine's `details`, or null when it is not a cascade. */
export function routeOf(details: Readonly<Record<string, unknown>> | undefined): Route | null {
  const route = details?.cascade as Route | undefined;
  return Array.isArray(route?.stages) ? route : null;
}

const DEFAULT_BELOW = 0.8;

/** A gate's marks, which a cascade reads when its stages are gated. */
type MaybeGated = Result & { readonly verdict?: { readonly band: string } };

/**
 * Asks each engine only about the questions that the one before failed on or was unsure of. With no rule given, unsure
 * means not accepted for a gated stage, and below 0.8 for any other.
 */
export function cascade(engines: readonly Engine[], options: CascadeOptions = {}): Engine<Cascaded> {
  const route = routeFrom(engines, options);
  const { greyZone, unsure: rule } = options;

  function isUnsure(answer: Answer & MaybeGated, stage: number, question: string): boolean {
    if (answer.forced) return false;
    if (rule?.(answer, { question, stage })) return true;
    if (greyZone && answer.type === "noul")
      return answer.noul === null || (answer.noul > greyZone[0] && answer.noul < greyZone[1]);
    if (!route.below && rule) return false;
    if (!route.below && answer.verdict) return !isAccepted(answer.verdict);
    return answer.probability === null || answer.probability < (route.below?.[stage] ?? DEFAULT_BELOW);
  }

  const name = options.name ?? route.stages.join(">");
  const shell = compositeOf(name, engines, route, { provider: "cascade", details: { cascade: route } });

  return wrapEngine<Cascaded, unknown>(shell, async (request, decideOptions) => {
    const calls: Call[] = [];
    const settled = await escalate<string, Result>({
      stages: engines.length,
      keys: prepareRequest(request).map(({ id }) => id),
      async ask(stage, open) {
        const decision = await askAbout(engines[stage]!, request, open, decideOptions);
        calls.push(...decision.calls);
        return open.map((id) => decision.answers[id]!);
      },
      failed: (result) => !result.ok,
      unsure: (result, stage, id) => isUnsure(result as Answer, stage, id),
    });
    const answers: Record<string, Result & Cascaded> = {};
    for (const [id, { outcome, stage, unsure }] of settled) put(answers, id, marked(outcome, stage > 0, unsure));
    return decisionOf(answers, calls);
  });
}

/** Asks about some questions of a request. An engine that reads them jointly gets all, so that its answers stay the same. */
export async function askAbout(
  engine: Engine,
  request: DecisionRequest,
  ids: readonly string[],
  options?: DecideOptions,
): Promise<Decision> {
  const only = <Value>(all: Readonly<Record<string, Value>>): Record<string, Value> =>
    Object.fromEntries(ids.filter((id) => own(all, id) !== undefined).map((id) => [id, all[id]!]));
  const whole = engine.info?.joint || ids.length === Object.keys(request.questions).length;
  const part = whole
    ? request
    : { ...request, questions: only(request.questions), eligible: request.eligible && only(request.eligible) };
  try {
    return await engine.decide(part, options);
  } catch (error) {
    options?.signal?.throwIfAborted();
    return failedDecision(part, thrownFailure(error));
  }
}

function marked(result: MaybeGated, escalated: boolean, unsure: boolean): Result & Cascaded {
  if (!result.ok || !(escalated || unsure)) return result;
  // A stage's own gate was calibrated on all cases, and says nothing of the hard ones that reach it here.
  const band = result.verdict && isAccepted(result.verdict) && demotedBand(result.verdict.band);
  const reason = unsure ? "unsure" : "uncalibrated_stage";
  return {
    ...result,
    ...(escalated && { escalated }),
    ...(unsure && { unsure }),
    ...(band && { band, verdict: { ...result.verdict, band, reason } }),
  };
}

const OPTION_NAMES = ["name", "below", "greyZone", "unsure"];

function routeFrom(engines: readonly Engine[], options: CascadeOptions): Route {
  const place = options.name === undefined ? "cascade" : `engine ${options.name}`;
  checkNames(place, options, OPTION_NAMES);
  if (!Array.isArray(engines) || engines.length < 2 || engines.some((one) => typeof one?.decide !== "function")) {
    throw usageError(place, "a cascade is a list of two or more engines.", "List them, cheapest first.");
  }
  const stages = engines.map(({ name }) => name);
  if (new Set(stages).size < stages.length) {
    throw usageError(place, "two of its stages have one name.", "Give each its own name.");
  }
  const { below: given, greyZone, unsure } = options;

  const below = given === undefined ? null : Array.isArray(given) ? [...given] : stages.slice(1).map(() => given);
  if (below && (below.length !== stages.length - 1 || !below.every(isProbability))) {
    throw usageError(place, "`below` cannot be used.", "Give a probability, or one for each stage but the last.");
  }
  if (greyZone && !(greyZone.length === 2 && greyZone.every(isProbability) && greyZone[0] < greyZone[1])) {
    throw usageError(place, "the grey zone cannot be used.", "Give two probabilities, lower first: [0.2, 0.8].");
  }
  return { stages, below, grey_zone: greyZone ? [...greyZone] : null, rule: unsure ? hashOf(String(unsure)) : null };
}
