import { setTimeout as sleep } from "node:timers/promises";
import type { Failure } from "../../core/answer.js";
import { type Decision, decisionOf, type Engine, wrapEngine } from "../../core/engine.js";
import { requireWhole } from "../../core/ranges.js";

export interface RetryOptions {
  /** Further attempts after the first. 2 by default. */
  readonly retries?: number;
  /** The first pause, which doubles up to 5 s. 250 by default. */
  readonly backoffMs?: number;
}

const LONGEST_BACKOFF_MS = 5_000;
const LONGEST_RETRY_AFTER_MS = 60_000;

/** Asks again after a passing fault. A pause that the server asks for holds back every caller of this engine. */
export function retry<Extra, Added>(engine: Engine<Extra, Added>, options: RetryOptions = {}): Engine<Extra, Added> {
  const persist = retrier(options);
  return wrapEngine(engine, async (request, decideOptions) => {
    const attempts = await persist(() => engine.decide(request, decideOptions), passingFault, decideOptions?.signal);
    const last = attempts.at(-1)!;
    if (attempts.length === 1) return last;
    return {
      ...last,
      ...decisionOf(
        last.answers,
        attempts.flatMap(({ calls }) => calls),
      ),
    };
  });
}

/** Gives a function that repeats an attempt while `faultOf` finds a passing fault, and returns every outcome. */
export function retrier({ retries = 2, backoffMs = 250 }: RetryOptions) {
  requireWhole("retries", retries, 0);
  let pausedUntil = 0;
  return async <T>(
    attempt: () => Promise<T>,
    faultOf: (outcome: T) => Failure | undefined,
    signal?: AbortSignal,
  ): Promise<T[]> => {
    const outcomes: T[] = [];
    for (let made = 0; ; made++) {
      while (pausedUntil > performance.now()) await sleep(pausedUntil - performance.now(), undefined, { signal });
      const outcome = await attempt();
      outcomes.push(outcome);
      const fault = faultOf(outcome);
      const asked = fault?.retryAfterMs ?? 0;
      if (asked > 0 && asked <= LONGEST_RETRY_AFTER_MS) pausedUntil = Math.max(pausedUntil, performance.now() + asked);
      if (!fault || made >= retries || asked > LONGEST_RETRY_AFTER_MS) return outcomes;
      const backoff = Math.min(backoffMs * 2 ** made, LONGEST_BACKOFF_MS) * (1 - Math.random() / 4);
      if (fault.retryAfterMs === undefined) await sleep(backoff, undefined, { signal });
    }
  };
}

/** A decision that holds any real answer is kept, since asking again could lose it. */
function passingFault({ answers }: Decision): Failure | undefined {
  let fault: Failure | undefined;
  for (const result of Object.values(answers)) {
    if (result.ok && !result.forced) return undefined;
    if (!result.ok && result.retryable) fault = result;
  }
  return fault;
}
