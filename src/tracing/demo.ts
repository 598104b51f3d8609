import { hashOf } from "../core/identity.js";
import { costOf } from "../core/price.js";
import { VERSION } from "../core/version.js";
import { engineRecord, newEvent, toMicrosecond } from "../journal/events.js";
import { JournalFile } from "../journal/file.js";
import type { ActionEvent, AnswerRecord, DecisionEvent, JournalEvent } from "../journal/schema.js";
import { seededRandom } from "../stats/random.js";

const DECISIONS = 600;
const SPAN_MS = 3 * 3_600_000;
const DEADLINE_MS = 150;
const THRESHOLD = 0.75;
const AUDITED = 0.3;
const OUTCOMES = ["billing", "delivery", "account"];
const QUESTION = { question: "team", question_hash: hashOf(OUTCOMES), type: "choice" } as const;
const PRICE = { inputPerMillionUsd: 0.05, outputPerMillionUsd: 0 };
const MODEL = "demo-1";
const ENGINE = engineRecord({ name: "demo", info: { model: MODEL, deployment: "offline", price: PRICE } });

type Random = () => number;

/** Writes three hours of made-up traffic, up to now, to a new file. Its ids are new each time, and its figures the same. */
export function writeDemo(path: string): void {
  const runId = crypto.randomUUID();
  const random = seededRandom(0);
  const start = Date.now() - SPAN_MS;
  const file = new JournalFile(path);
  const write = (event: JournalEvent, time: number): void =>
    file.append({ ...event, at: new Date(time).toISOString() });
  try {
    const metadata = { command: "demo", note: "Made-up traffic. No model was asked." };
    write(newEvent("run_start", runId, { sureline: VERSION, metadata, record_inputs: false }), start);
    write(newEvent("engine", runId, ENGINE), start);
    write(newEvent("question", runId, { hash: QUESTION.question_hash, type: "choice", outcomes: OUTCOMES }), start);
    for (let at = 0; at < DECISIONS; at++) {
      for (const event of madeUpEvents(runId, random)) write(event, start + (at * SPAN_MS) / DECISIONS);
    }
    write(newEvent("run_outcome", runId, { outcome: "complete", metrics: { tickets: DECISIONS } }), Date.now());
  } finally {
    file.close();
  }
}

/** A decision, with the action and the label that may follow it. */
export function madeUpEvents(runId: string, random: Random): JournalEvent[] {
  const decision = madeUpDecision(runId, random);
  const { value, probability, verdict } = decision.answers[0]!;
  if (value === undefined) return [decision];
  const late = decision.deadline_missed;
  const status: ActionEvent["status"] = late ? "expired" : verdict?.band === "act" ? "applied" : "skipped";
  const events: JournalEvent[] = [decision];
  events.push(newEvent("action", runId, { decision_id: decision.id, status, deadline_missed: late }));
  if (decision.sample_probability === undefined) return events;
  const expected = random() < probability! ? value : OUTCOMES[(OUTCOMES.indexOf(value) + 1) % OUTCOMES.length]!;
  return [...events, newEvent("label", runId, { decision_id: decision.id, expected, source: "demo" })];
}

function madeUpDecision(runId: string, random: Random): DecisionEvent {
  const phase = random() < 0.7 ? "email" : "chat";
  const failed = random() < 0.02;
  const latency = toMicrosecond(failed ? 2_000 : 35 - 30 * Math.log(1 - random()))!;
  const tokens = failed ? null : 200 + Math.floor(random() * 400);
  const cost = costOf(PRICE, tokens, 0);
  const answer = failed ? timedOut() : madeUpAnswer(random);
  const { status, code } = answer;
  const usage = { input_tokens: tokens, output_tokens: failed ? null : 0, cost_usd: cost };
  const model = failed ? null : MODEL;
  return newEvent("decision", runId, {
    id: crypto.randomUUID(),
    engine: ENGINE.name,
    setup: ENGINE.setup,
    deployment: ENGINE.deployment,
    requested_model: MODEL,
    phase,
    state_hash: hashOf(random()),
    latency_ms: latency,
    cost_usd: cost,
    observation_age_ms: latency,
    ...(phase === "chat" && { deadline_ms: DEADLINE_MS, deadline_missed: latency > DEADLINE_MS }),
    ...(random() < AUDITED && { sample_probability: AUDITED }),
    answers: [answer],
    calls: [{ engine: ENGINE.name, requested_model: MODEL, model, status, code, latency_ms: latency, ...usage }],
  });
}

function madeUpAnswer(random: Random): AnswerRecord {
  const pick = Math.floor(random() * OUTCOMES.length);
  const percent = 2 * Math.round(49 - 29 * random() ** 3);
  const probability = percent / 100;
  const probabilities = OUTCOMES.map((_, at) => (at === pick ? probability : (100 - percent) / 200));
  const verdict = probability >= THRESHOLD ? verdictOf("act", "certified") : verdictOf("hand_over", "below_threshold");
  return { ...QUESTION, status: "ok", value: OUTCOMES[pick], probability, probabilities, model: MODEL, verdict };
}

function timedOut(): AnswerRecord {
  const verdict = verdictOf("hand_over", "failure");
  return { ...QUESTION, status: "unavailable", code: "timeout", message: "No reply came in time.", verdict };
}

function verdictOf(band: string, reason: string): AnswerRecord["verdict"] {
  return { band, reason, policy: "demo", threshold: THRESHOLD, fallback: band === "act" ? null : "human" };
}
