import { setImmediate as nextTurn } from "node:timers/promises";
import { failure } from "../../core/answer.js";
import { thrownFailure } from "../../core/define-engine.js";
import {
  closeAll,
  type Decision,
  type DecisionRequest,
  type Engine,
  failedDecision,
  wrapEngine,
} from "../../core/engine.js";
import { usageError } from "../../core/errors.js";
import { parseJson } from "../../core/json.js";
import { isFree } from "../../core/price.js";
import type { Questions } from "../../core/question.js";
import { thrownText } from "../../core/thrown.js";

export interface ShadowEvent<Extra = unknown, Added = unknown> {
  readonly request: DecisionRequest;
  /** What the caller was given. */
  readonly primary: Decision<Questions, Extra> & Added;
  /** With its own calls and cost. */
  readonly shadow: Decision;
  readonly engine: Engine;
}

export interface ShadowOptions<Extra = unknown, Added = unknown> {
  onShadow(event: ShadowEvent<Extra, Added>): unknown;
  /** The share of requests that the shadow is asked. All by default. */
  readonly sample?: number;
  /** With this many unanswered, further ones are reported as `shadow_busy` and not sent. 64 by default. */
  readonly maxInFlight?: number;
}

const BUSY = failure(
  "unavailable",
  "shadow_busy",
  "The shadow has too many requests in flight, so this one was not sent.",
);

/** Also asks `second`, once the caller has its answer. Nothing that `second` or the callback does reaches the caller. */
export function shadow<Extra, Added>(
  engine: Engine<Extra, Added>,
  second: Engine,
  { onShadow, sample = 1, maxInFlight = 64 }: ShadowOptions<NoInfer<Extra>, NoInfer<Added>>,
): Engine<Extra, Added> {
  if (typeof onShadow !== "function") throw usageError("shadow", "it has no `onShadow`.", "Give it a function.");
  if (!(sample >= 0 && sample <= 1)) throw usageError("sample", "it is not a share.", "Give a number from 0 to 1.");
  const inFlight = new Set<Promise<void>>();
  let warned = false;

  async function follow(request: DecisionRequest, primary: ShadowEvent<Extra, Added>["primary"]): Promise<void> {
    const busy = inFlight.size >= maxInFlight;
    // An engine that computes in this process would otherwise run before the caller does.
    if (!busy) await nextTurn();
    let decision: Decision;
    try {
      decision = busy ? failedDecision(request, BUSY) : await second.decide(request);
    } catch (error) {
      decision = failedDecision(request, thrownFailure(error));
    }
    await onShadow({ request, primary, shadow: decision, engine: second });
  }

  function warn(error: unknown): void {
    const cause = thrownText(`The onShadow of ${engine.name}`, error);
    if (!warned) process.emitWarning(`A shadow's answer was lost. ${cause}`, "SurelineWarning");
    warned = true;
  }

  const wrapped = wrapEngine<Extra, Added>(engine, async (request, options) => {
    const decision = await engine.decide(request, options);
    if (Math.random() < sample) {
      const task: Promise<void> = follow(withOwnState(request), decision)
        .catch(warn)
        .finally(() => inFlight.delete(task));
      inFlight.add(task);
    }
    return decision;
  });
  return {
    ...wrapped,
    // The shadow's bills are in no decision, so no cap on spending could hold.
    info: isFree(second.info?.price) ? engine.info : { ...engine.info, price: undefined },
    async ready() {
      await engine.ready?.();
      // Each of the shadow's decisions reports its fault.
      await second.ready?.().catch(() => {});
    },
    async close() {
      await Promise.all(inFlight);
      await closeAll([engine, second]);
    },
  };
}

/** The caller may edit its state as soon as it has the answer. */
function withOwnState(request: DecisionRequest): DecisionRequest {
  const { state } = request;
  return { ...request, state: typeof state === "object" ? (parseJson(JSON.stringify(state)) as typeof state) : state };
}
