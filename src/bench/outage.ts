import { type Failure, failure } from "../core/answer.js";
import type { Decision } from "../core/engine.js";

/** Notices that an engine is down, so that a run does not wait out its timeouts on every remaining case. */
export class OutageWatch {
  /** What each remaining case is recorded with, once the engine has been given up. */
  gaveUp?: Failure;
  private streak = 0;

  constructor(private readonly patience: number) {}

  see({ answers, calls }: Decision): void {
    const failures = Object.values(answers).filter((result) => !result.ok);
    const fatal = failures.find((result) => result.fatal);
    const down = calls.length > 0 && calls.every(({ status }) => status === "unavailable");
    // A fault that belongs to one case, such as a missing prediction or a firewall page, is no sign of an outage.
    const passing = down ? failures.find((result) => result.retryable || result.code === "wrong_endpoint") : undefined;
    if (passing) this.streak++;
    else if (calls.length > 0) this.streak = 0;
    const cause = fatal ?? (this.streak >= this.patience ? passing : undefined);
    if (cause) this.gaveUp ??= failure("unavailable", "not_sent", `Not sent after this fault: ${cause.message}`);
  }
}
