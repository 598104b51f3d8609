import { type Failure, failure } from "../core/answer.js";
import type { Decision } from "../core/engine.js";
import { outageOf } from "../engines/wrappers/circuit-breaker.js";

/** An engine is given up after this many outages in a row. */
export const PATIENCE = 16;

/** Notices that an engine is down, so that a run does not wait out its timeouts on every remaining case. */
export class OutageWatch {
  /** What each remaining case is recorded with, once the engine has been given up. */
  gaveUp?: Failure;
  private streak = 0;

  constructor(private readonly patience: number) {}

  see(decision: Decision): void {
    const outage = outageOf(decision);
    if (outage) this.streak++;
    else if (decision.calls.length > 0) this.streak = 0;
    if (outage && (outage.fatal || this.streak >= this.patience)) {
      this.gaveUp ??= failure("unavailable", "not_sent", `Not sent after this fault: ${outage.message}`);
    }
  }
}
