import type { Failure } from "../../core/answer.js";
import { quoted } from "../../core/nearest.js";
import { Refusal } from "../refusal.js";

export interface Failed {
  readonly question: string;
  readonly failure: Failure;
}

/** In the words of someone who has only HTTP. */
const REWORDED: ReadonlyMap<string, string> = new Map([
  [
    "untrained_question",
    "The model was not trained on it. Ask it as GET /v1/questions gives it: the same name, wording and order of options.",
  ],
  ["rate_limited", "The engine's vendor is limiting requests. Try again later."],
]);

/** The error for a decision that cannot be given whole. A failure that no retry can mend decides its status. */
export function refusalFor(failed: readonly Failed[], headers: Readonly<Record<string, string>>): Refusal {
  const { question, failure } = failed.find(({ failure }) => !mayPass(failure)) ?? failed[0]!;
  const { kind, code, retryAfterMs } = failure;
  const reason = REWORDED.get(code) ?? failure.message;
  const hints: Record<string, string> = { ...headers, "x-should-retry": String(mayPass(failure)) };
  if (kind === "unsupported" || kind === "refused") {
    return new Refusal(422, code, `Question ${quoted(question)}: ${reason}`, hints);
  }
  if (retryAfterMs !== undefined) {
    hints["retry-after"] = String(Math.ceil(retryAfterMs / 1000));
    hints["retry-after-ms"] = String(Math.ceil(retryAfterMs));
  }
  const lead = failure.fatal ? "The gateway's own setup is at fault, not your request or key." : "The engine failed.";
  return new Refusal(statusOf(failure), `upstream_${code}`, `${lead} ${reason}`, hints);
}

function mayPass({ code, retryable = false, fatal }: Failure): boolean {
  return !fatal && (retryable || code === "circuit_open");
}

/** Never the upstream's 401, 402 or 404, which the caller would take for its own. */
function statusOf(failure: Failure): number {
  if (failure.code === "rate_limited") return 429;
  if (failure.code === "timeout") return 504;
  return mayPass(failure) ? 503 : 502;
}
