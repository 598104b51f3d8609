import { tidy } from "../core/rounding.js";
import type { AnswerRecord, CallRecord, DecisionEvent, EngineRecord } from "../journal/schema.js";

type Attributes = Record<string, string | number | boolean | undefined>;

/** What metrics are split by. Ids would make a series for each decision, so they stand on spans alone. */
export function seriesAttributes(engine: EngineRecord, phase: string): Record<string, string> {
  return {
    "decision.provider": engine.name,
    "decision.deployment": engine.deployment ?? "unspecified",
    "decision.model": engine.requested_model ?? "unspecified",
    "decision.phase": phase,
  };
}

/** What is known before the call, for samplers to go by. */
export function requestAttributes({ name, provider, requested_model, endpoint }: EngineRecord): Attributes {
  return {
    "openinference.span.kind": "DECISION",
    "gen_ai.operation.name": "decide",
    "gen_ai.provider.name": provider ?? name,
    "gen_ai.request.model": requested_model ?? undefined,
    "server.address": endpoint !== null && URL.canParse(endpoint) ? new URL(endpoint).hostname : undefined,
  };
}

export function decisionAttributes(event: DecisionEvent): Attributes {
  const { answers, calls } = event;
  const asked = answers.filter(({ forced }) => !forced);
  const failed = asked.every(({ status }) => status !== "ok");
  const model = calls.findLast((call) => call.model !== null)?.model ?? undefined;
  return {
    "decision.id": event.id,
    "decision.run_id": event.run_id,
    "decision.packet_hash": event.state_hash ?? undefined,
    "decision.status": failed ? "error" : "ok",
    "decision.question_type": answers.every(({ type }) => type === answers[0]!.type) ? answers[0]!.type : "mixed",
    "decision.requests": calls.length,
    "decision.deadline_missed": event.deadline_missed,
    "decision.returned_model": model,
    "decision.model_name": model ?? event.requested_model ?? undefined,
    "gen_ai.response.id": event.id,
    "gen_ai.response.model": model,
    "gen_ai.usage.input_tokens": knownTotal(calls, "input_tokens"),
    "gen_ai.usage.output_tokens": knownTotal(calls, "output_tokens"),
    "error.type": failed ? asked[0]?.code : undefined,
    ...(answers.length === 1 && answerAttributes(answers[0]!)),
  };
}

function answerAttributes({ type, status, value, probability, score, verdict }: AnswerRecord): Attributes {
  const band = { "decision.verdict": verdict?.band };
  if (status !== "ok") return band;
  if (type === "choice") return { ...band, "decision.choice": value };
  if (type === "score") return { ...band, "decision.score": score ?? Number(value) };
  const yes = typeof probability === "number" ? (value === "true" ? probability : tidy(1 - probability)) : undefined;
  return { ...band, "decision.noul_probability": yes };
}

function knownTotal(calls: readonly CallRecord[], field: "input_tokens" | "output_tokens"): number | undefined {
  let total: number | undefined;
  for (const call of calls) if (call[field] !== null) total = (total ?? 0) + call[field];
  return total;
}
