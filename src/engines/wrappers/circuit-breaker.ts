import { type Failure, failure } from "../../core/answer.js";
import { defineEngine } from "../../core/define-engine.js";
import { type Decide, type Decision, type Engine, wrapEngine } from "../../core/engine.js";
import { usageError } from "../../core/errors.js";

export interface CircuitBreakerOptions {
  /** How many decisions in a row must find it down. 5 by default. A bad key or no credit counts for all of them. */
  readonly failures?: number;
  /** How long it is left alone before one request tries it again. 30,000 by default. */
  readonly cooldownMs?: number;
}

/**
 * Stops asking an engine that is down, and fails at once instead. Those failures lack what the engine's own wrappers
 * add. Callers do not wait for the trial request, and cancelling that request proves nothing.
 */
export function circuitBreaker<Extra, Added>(
  engine: Engine<Extra, Added>,
  { failures = 5, cooldownMs = 30_000 }: CircuitBreakerOptions = {},
): Engine<Partial<Extra>, Partial<Added>> {
  if (!(failures >= 1 && cooldownMs >= 0)) {
    throw usageError(
      "circuit breaker",
      "its options are out of range.",
      "Give `failures` from 1 and `cooldownMs` from 0.",
    );
  }
  let streak = 0;
  let open: { readonly standIn: Engine; readonly until: number } | undefined;
  let onTrial = false;

  function see(decision: Decision): void {
    const cause = outageOf(decision);
    if (cause && (++streak >= failures || cause.fatal || open)) {
      const message = `${engine.name} was not asked, after this fault: ${cause.message}`;
      const reply = { sent: false, failure: failure("unavailable", "circuit_open", message, { fatal: cause.fatal }) };
      open = {
        standIn: defineEngine({ name: engine.name, answer: () => reply }),
        until: performance.now() + cooldownMs,
      };
    } else if (!cause && decision.calls.length > 0) {
      streak = 0;
      open = undefined;
    }
  }

  const decide: Decide = async (request, options) => {
    if (open && (onTrial || performance.now() < open.until)) return open.standIn.decide(request, options);
    const isTrial = open !== undefined;
    onTrial ||= isTrial;
    try {
      const decision = await engine.decide(request, options);
      see(decision);
      return decision;
    } finally {
      if (isTrial) onTrial = false;
    }
  };
  return wrapEngine(engine, decide as Decide<Partial<Extra>, Partial<Added>>);
}

/** The failure that shows an engine to be down. A fault of one case, such as a firewall page, does not. */
export function outageOf({ answers, calls }: Decision): Failure | undefined {
  const failures = Object.values(answers).filter((result) => !result.ok);
  const down = calls.length > 0 && calls.every(({ status }) => status === "unavailable");
  const isGeneral = ({ retryable, code }: Failure): boolean =>
    retryable || code === "wrong_endpoint" || code === "engine_error";
  return failures.find(({ fatal }) => fatal) ?? (down ? failures.find(isGeneral) : undefined);
}
