import * as z from "zod";
import { FAILURE_KINDS } from "../core/answer.js";
import { ACTION_STATUSES } from "./events.js";

// Only types are imported from here at run time, so reading and writing journals never loads zod.

const hash = z.string().describe("16 hex digits of a SHA-256.");
const milliseconds = z.number().nonnegative().nullable();
const usd = z.number().nonnegative().nullable().describe("US dollars; null when unknown.");
const tokens = z.int().nonnegative().nullable();
const probability = z.number().min(0).max(1);
const freeForm = z.record(z.string(), z.unknown());
const status = z.enum(["ok", ...FAILURE_KINDS]);
const questionType = z.enum(["noul", "choice", "score"]);
const outcome = z.string().describe('A value as text: "true" or "false", an option\'s name, or a level from "0".');

const envelope = {
  v: z.literal(1).describe("The format version."),
  run_id: z.string().describe("One writer's stretch of work: a bench command, or an application's process."),
  at: z.string().describe("When the event was written, in ISO 8601 and UTC."),
};

const runStart = z.object({
  ...envelope,
  event: z.literal("run_start"),
  sureline: z.string().describe("The version that wrote it."),
  metadata: freeForm,
  record_inputs: z.boolean(),
});

const engine = z
  .object({
    ...envelope,
    event: z.literal("engine"),
    name: z.string(),
    setup: hash.describe("Changes with anything that changes its answers."),
    provider: z.string().nullable(),
    requested_model: z.string().nullable(),
    deployment: z.string().nullable(),
    endpoint: z.string().nullable(),
    checkpoint: z.string().nullable(),
    echoes_alias: z.boolean(),
    joint: z.boolean(),
    out_of_fold: z.boolean(),
    probability_decimals: z.int().nullable(),
    price: z
      .object({
        input_per_million_usd: z.number(),
        output_per_million_usd: z.number(),
        source: z.string().nullable(),
        checked_at: z.string().nullable(),
      })
      .nullable(),
    details: freeForm.optional(),
  })
  .describe("Stands in each file before the first decision with this setup.");

const question = z
  .object({
    ...envelope,
    event: z.literal("question"),
    hash,
    type: questionType,
    outcomes: z.array(outcome).describe("In the order they were presented."),
    definition: freeForm.optional().describe("Its wording, only when inputs are recorded."),
  })
  .describe("Stands in each file before the first decision with this question.");

const answer = z.object({
  question: z.string(),
  question_hash: hash,
  type: questionType,
  status,
  eligible: z.array(outcome).optional().describe("The options offered, when they were not all of them."),
  value: outcome.optional(),
  probability: probability.nullable().optional(),
  probabilities: z.array(probability).optional().describe("As given, in the order of `eligible`, else of `outcomes`."),
  score: z.number().optional(),
  confidence: z.number().optional().describe("The vendor's own statistic."),
  engine: z.string().optional().describe("The stage that answered, when it is not the decision's engine."),
  model: z.string().nullable().optional().describe("The model that answered."),
  checkpoint: z.string().optional(),
  forced: z.literal(true).optional(),
  self_reported: z.literal(true).optional(),
  truncated: z.literal(true).optional(),
  escalated: z.literal(true).optional().describe("A cascade's later stage gave it."),
  unsure: z.literal(true).optional().describe("A cascade passed it on, and every later stage failed."),
  code: z.string().optional().describe("The cause of a failure."),
  message: z.string().optional(),
  verdict: z
    .object({
      band: z.string(),
      reason: z.string(),
      policy: z.string().nullable().describe("The id of the policy applied."),
      threshold: z.number().nullable(),
      fallback: z.string().nullable(),
    })
    .optional()
    .describe("What a gate made of it."),
});

const call = z.object({
  engine: z.string(),
  requested_model: z.string().nullable(),
  model: z.string().nullable(),
  status,
  code: z.string().optional(),
  latency_ms: milliseconds,
  input_tokens: tokens,
  output_tokens: tokens,
  cost_usd: usd,
  request_id: z.string().optional(),
});

const decision = z.object({
  ...envelope,
  event: z.literal("decision"),
  id: z.string(),
  engine: z.string(),
  setup: hash,
  deployment: z.string().nullable(),
  requested_model: z.string().nullable(),
  phase: z.string(),
  state_hash: hash.nullable(),
  state: z.unknown().optional().describe("Only when inputs are recorded."),
  redacted: z.literal(true).optional().describe("`state` went through a redactor. `state_hash` is of the original."),
  images: z.int().positive().optional().describe("How many came with the state. They are never kept."),
  case_id: z.string().optional().describe("The case, or the application's name for what it observed."),
  case_key: hash.optional().describe("In a benchmark, the case's content, by which a run resumes."),
  repeat: z.int().nonnegative().optional(),
  latency_ms: milliseconds.describe("Time spent in calls."),
  cost_usd: usd,
  deadline_ms: z.number().optional().describe("Counted from the observation."),
  observation_age_ms: z.number().optional(),
  deadline_missed: z.boolean().optional(),
  sample_probability: probability.optional().describe("Present when it was drawn for audit: the chance that it had."),
  shadow_of: z.string().optional().describe("The decision that this one shadows. Nobody acted on it."),
  answers: z.array(answer),
  calls: z.array(call).describe("Every request made: retries and a cascade's stages too. Empty when forced."),
});

// The latest action for a decision stands, so a client may safely send one twice.
const action = z.object({
  ...envelope,
  event: z.literal("action"),
  decision_id: z.string(),
  status: z.enum(ACTION_STATUSES),
  reason: z.string().optional(),
  details: freeForm.optional(),
  observation_age_ms: z.number().optional(),
  decision_to_action_ms: z.number().optional(),
  deadline_missed: z.boolean().optional(),
});

const label = z
  .object({
    ...envelope,
    event: z.literal("label"),
    decision_id: z.string(),
    question: z.string().optional().describe("May be left out when the decision had one question."),
    expected: outcome,
    acceptable: z.array(outcome).optional(),
    source: z.string().optional().describe("Where it came from, such as human, teacher or audit."),
    labeler: z.string().optional(),
  })
  .describe("The truth, from any process at any later time. The latest label for an answer stands.");

const runOutcome = z.object({
  ...envelope,
  event: z.literal("run_outcome"),
  outcome: z.string(),
  metrics: freeForm,
});

export const journalEventSchema = z
  .discriminatedUnion("event", [runStart, engine, question, decision, action, label, runOutcome])
  .meta({ title: "One line of a Sureline journal, format version 1" });

export type JournalEvent = z.infer<typeof journalEventSchema>;
export type EngineEvent = z.infer<typeof engine>;
export type DecisionEvent = z.infer<typeof decision>;
export type ActionEvent = z.infer<typeof action>;
export type LabelEvent = z.infer<typeof label>;
export type AnswerRecord = z.infer<typeof answer>;
export type VerdictRecord = NonNullable<AnswerRecord["verdict"]>;
export type CallRecord = z.infer<typeof call>;
export type EngineRecord = Omit<EngineEvent, keyof typeof envelope | "event">;
