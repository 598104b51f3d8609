import { type Answer, failure, type Result } from "../../core/answer.js";
import { choiceConfidence, scoreConfidence } from "../../core/confidence.js";
import type { Call, Decision } from "../../core/engine.js";
import { type JsonObject, orderedObject, own } from "../../core/json.js";
import type { ServedDialect } from "../../engines/dialects/served.js";
import type { Gated } from "../../policy/gate.js";
import type { Trace } from "../../tracing/trace.js";
import { type Failed, refusalFor } from "./failures.js";
import type { Asking } from "./questions.js";

export interface Exchange {
  readonly served: ServedDialect;
  readonly body: JsonObject;
  readonly asking: Asking;
  readonly decision: Decision & Trace;
  /** The engine computes in this process, and so uses no tokens. */
  readonly local: boolean;
}

export interface Reply {
  readonly status: number;
  readonly body: object;
  readonly headers?: Readonly<Record<string, string>>;
  /** What the caller is told, when it gets no answers. */
  readonly problem?: string;
}

const NO_DISTRIBUTION = failure(
  "unsupported",
  "no_probabilities",
  "The engine answered without probabilities, which this API must return. Serve an engine that gives them.",
);

/** A decision in the caller's dialect: every answer, or an error and none. */
export function replyTo({ served, body, asking, decision, local }: Exchange): Reply {
  const { id, sampled, recorded, calls } = decision;
  const headers = { "x-sureline-decision-id": id, [served.requestIdHeader]: id };
  const answers: [string, object][] = [];
  const failed: Failed[] = [];
  const models = new Set<string>();
  asking.offered.forEach((question, position) => {
    const result: Result = decision.answers[question.id]!;
    let written: object;
    if (result.ok && result.probabilities) {
      const confidence = confidenceOf(result, question.outcomes.length);
      written = served.writeAnswer({ question, answer: result, confidence }, body, position);
      if (!result.forced) models.add(result.model ?? result.engine);
    } else if (!result.ok && result.kind === "refused" && served.refusal) {
      written = served.refusal(body, position);
    } else {
      failed.push({ question: question.id, failure: result.ok ? NO_DISTRIBUTION : result });
      return;
    }
    const sureline = noteOn(result, own(asking.eligible, question.id) !== undefined);
    answers.push([question.id, Object.assign(written, { sureline })]);
  });

  if (failed.length > 0) {
    const refusal = refusalFor(failed, headers);
    const failures = failed.map(({ question, failure: { kind, code } }) => [question, { kind, code }] as const);
    const error = { ...served.writeError(refusal), sureline: { id, recorded, failures: orderedObject(failures) } };
    return { status: refusal.status, body: error, headers: refusal.headers, problem: refusal.message };
  }
  const reply = served.writeReply({
    model: [...models].join("+") || (calls.at(-1)?.model ?? "none"),
    answers,
    inputTokens: tokensOf(calls, "inputTokens", local),
    outputTokens: tokensOf(calls, "outputTokens", local),
  });
  return { status: 200, body: Object.assign(reply, { sureline: { id, sampled, recorded } }), headers };
}

function confidenceOf(answer: Answer, outcomes: number): number | null {
  if (answer.type === "noul" || answer.confidence !== null) return answer.confidence;
  return answer.type === "choice"
    ? choiceConfidence(answer.probability!, outcomes)
    : scoreConfidence(answer.probabilities!, outcomes);
}

/** What no dialect has a field for. */
function noteOn(result: Result, narrowed: boolean): object {
  const { verdict, calibratedProbability } = result as Partial<Gated>;
  if (!result.ok) return { ...verdict };
  return {
    value: result.value,
    probability: result.probability,
    engine: result.engine,
    model: result.model,
    narrowed: narrowed || undefined,
    forced: result.forced,
    truncated: result.truncated,
    calibrated_probability: calibratedProbability,
    ...verdict,
  };
}

function tokensOf(calls: readonly Call[], side: "inputTokens" | "outputTokens", local: boolean): number | null {
  let total = local || calls.length === 0 ? 0 : null;
  for (const call of calls) if (call[side] !== null) total = (total ?? 0) + call[side];
  return total;
}
