import { randomUUID } from "node:crypto";
import type { Result } from "../core/answer.js";
import type { Call, Decision, Engine } from "../core/engine.js";
import { hashOf } from "../core/identity.js";
import { own } from "../core/json.js";
import type { PreparedQuestion } from "../core/prepare.js";
import type { AnswerRecord, CallRecord, DecisionEvent, EngineRecord, JournalEvent, VerdictRecord } from "./schema.js";

export const JOURNAL_VERSION = 1;

export const ACTION_STATUSES = ["applied", "rejected", "expired", "skipped", "unknown"] as const;
export type ActionStatus = (typeof ACTION_STATUSES)[number];

type EventName = JournalEvent["event"];
type EventNamed<Name extends EventName> = Extract<JournalEvent, { event: Name }>;
export type EventFields<Name extends EventName> = Omit<EventNamed<Name>, "v" | "event" | "run_id" | "at">;

let clock = { milliseconds: 0, text: "" };

/** Formatting a date costs more than the rest of an event, and many events share a millisecond. */
function now(): string {
  const milliseconds = Date.now();
  if (milliseconds !== clock.milliseconds) clock = { milliseconds, text: new Date(milliseconds).toISOString() };
  return clock.text;
}

export function newEvent<Name extends EventName>(
  event: Name,
  runId: string,
  fields: EventFields<Name>,
): EventNamed<Name> {
  return { v: JOURNAL_VERSION, event, run_id: runId, at: now(), ...fields } as EventNamed<Name>;
}

export function engineRecord({ name, info = {} }: Pick<Engine, "name" | "info">): EngineRecord {
  const { price } = info;
  return {
    name,
    // Timeouts, retries and prices are left out: they change no answer.
    setup: hashOf([name, info.provider, info.model, info.endpoint, info.checkpoint, info.version]),
    provider: info.provider ?? null,
    requested_model: info.model ?? null,
    deployment: info.deployment ?? info.provider ?? null,
    endpoint: info.endpoint ?? null,
    checkpoint: info.checkpoint ?? null,
    echoes_alias: info.echoesAlias ?? false,
    joint: info.joint ?? false,
    out_of_fold: info.outOfFold ?? false,
    probability_decimals: info.decimals ?? null,
    price: price
      ? {
          input_per_million_usd: price.inputPerMillionUsd,
          output_per_million_usd: price.outputPerMillionUsd,
          source: price.source ?? null,
          checked_at: price.checkedAt ?? null,
        }
      : null,
    details: info.details,
  };
}

export interface DecisionContext {
  readonly runId: string;
  readonly engine: EngineRecord;
  readonly phase: string;
  readonly stateHash: string | null;
  /** As `prepareRequest` gives them. */
  readonly questions: readonly PreparedQuestion[];
  readonly eligible?: Readonly<Record<string, readonly string[] | undefined>>;
}

/** A decision as a journal line. The caller adds the optional fields that it knows. */
export function decisionEvent(context: DecisionContext, decision: Decision): DecisionEvent {
  const { engine, eligible } = context;
  return {
    v: JOURNAL_VERSION,
    event: "decision",
    run_id: context.runId,
    at: now(),
    id: randomUUID(),
    engine: engine.name,
    setup: engine.setup,
    deployment: engine.deployment,
    requested_model: engine.requested_model,
    phase: context.phase,
    state_hash: context.stateHash,
    latency_ms: toMicrosecond(decision.latencyMs),
    cost_usd: decision.costUsd,
    answers: context.questions.map((question) => {
      const result: Result & Pick<AnswerRecord, "verdict" | "escalated" | "unsure"> = decision.answers[question.id]!;
      const record = answerRecord(question, result, engine.name);
      if (result.escalated) record.escalated = true;
      if (result.unsure) record.unsure = true;
      if (result.verdict) record.verdict = verdictRecord(result.verdict);
      if (own(eligible, question.id)) record.eligible = [...question.outcomes];
      return record;
    }),
    calls: decision.calls.map(callRecord),
  };
}

function answerRecord({ id, hash, type, outcomes }: PreparedQuestion, result: Result, engine: string): AnswerRecord {
  if (!result.ok) {
    return { question: id, question_hash: hash, type, status: result.kind, code: result.code, message: result.message };
  }
  const probabilities = result.probabilities as Readonly<Record<string, number>> | null;
  const record: AnswerRecord = {
    question: id,
    question_hash: hash,
    type,
    status: "ok",
    value: String(result.value),
    probability: result.probability,
    probabilities: probabilities ? outcomes.map((outcome) => probabilities[outcome]!) : undefined,
    confidence: result.confidence ?? undefined,
    model: result.model,
  };
  if (result.type === "score" && result.score !== null) record.score = result.score;
  if (result.engine !== engine) record.engine = result.engine;
  if (result.checkpoint) record.checkpoint = result.checkpoint;
  if (result.forced) record.forced = true;
  if (result.selfReported) record.self_reported = true;
  if (result.truncated) record.truncated = true;
  return record;
}

function verdictRecord(verdict: VerdictRecord): VerdictRecord {
  const { band, reason, policy = null, threshold = null, fallback = null } = verdict;
  return { band, reason, policy, threshold, fallback: fallback === null ? null : String(fallback) };
}

function callRecord(call: Call): CallRecord {
  return {
    engine: call.engine,
    requested_model: call.requestedModel,
    model: call.model,
    status: call.status,
    code: call.code,
    latency_ms: toMicrosecond(call.latencyMs),
    input_tokens: call.inputTokens,
    output_tokens: call.outputTokens,
    cost_usd: call.costUsd,
    request_id: call.requestId,
  };
}

export function toMicrosecond(milliseconds: number | null): number | null {
  return milliseconds === null ? null : Math.round(milliseconds * 1000) / 1000;
}
