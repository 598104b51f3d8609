import * as z from "zod";
import { policySettingsSchema } from "../suite/policy-settings.js";

// Other files import only types from here, or load it on demand, so that gating never loads zod.

const hash = z.string().describe("16 hex digits of a SHA-256.");
const share = z.number().min(0).max(1);
const amount = z.int().nonnegative();
const figure = z.number().nonnegative().nullable();
const labelsNeeded = amount.nullable().describe("About how many more cases would do: 0 if none, null if none would.");
const tally = {
  cases: amount.describe("Labelled cases or groups, one answer each."),
  accepted: amount,
  errors: amount.describe("Among the accepted."),
};

const line = z
  .object({
    option: z.string().nullable().describe("The answer that it judges; null for all without a line of their own."),
    max_error: share,
    threshold: share.nullable().describe("Act at this probability or above. Null: never."),
    confirm_threshold: share.nullable().describe("Confirm at this probability or above. Null: never."),
    ...tally,
    labels_needed: labelsNeeded,
  })
  .describe("A threshold, and the answers that it was fitted on.");

const stage = z
  .object({
    engine: z.string(),
    provider: z.string().nullable(),
    model: z.string().nullable().describe("The model that answered."),
    checkpoint: z.string().nullable(),
    binding: z.enum(["model", "checkpoint", "none"]).describe("What shows that the weights are the same."),
    question_set_hash: hash.nullable().describe("Set when the engine reads all questions together."),
    fewest_options: amount.describe("The fewest options that it was offered. An answer among fewer is handed over."),
    truncated: z.boolean().describe("It read only part of some cases. If not, such an answer is handed over."),
    model_file: z.string().nullable().describe("The model that bench trained, relative to the lock."),
    lines: z.array(line),
  })
  .describe("An engine that answers: the only one, or a stage of a cascade.");

const route = z.object({
  stages: z.array(z.string()),
  below: z.array(share).nullable(),
  grey_zone: z.array(share).nullable(),
  rule: hash.nullable(),
});

const guard = z.object({
  quarantine: share.describe("Quarantine at this probability of yes or above."),
  warn: share.describe("Warn at this probability of yes or above, and allow below it."),
  negatives: amount,
  false_positives: amount,
  positives: amount,
  caught: amount,
  false_positive_bound: share,
  recall_bound: share,
});

const ranking = z
  .object({
    k: z.int().positive(),
    min_gain: share,
    min_relative_gain: z.number().nonnegative(),
    max_precision_loss: share,
    ndcg: share,
    original_ndcg: share,
    precision: share,
    original_precision: share,
  })
  .describe("The gate that a ranking passed, and its means at k. Its `errors` are the queries that got worse.");

const temperature = z.object({
  value: z.number().positive(),
  floor: share.describe("Probabilities below this are raised to it first."),
  log_loss_before: z.number(),
  log_loss_after: z.number().describe("On cases held out from the fit."),
  kept: z.boolean(),
});

const policy = z.object({
  id: hash.describe("Covers all that decides a verdict, and the data set."),
  question: z.string(),
  question_hash: hash,
  engine: z.string(),
  status: z.enum(["certified", "validated", "advisory"]).describe("An advisory policy is never applied."),
  reason: z.string().nullable().describe("Why it is advisory, and what to do."),
  targets: policySettingsSchema.required({ max_error: true, confidence_level: true }),
  confidence_level: share.describe("The level that still holds after every look at these cases."),
  unit: z.enum(["case", "group"]),
  dataset_hash: hash,
  fallback: z.string(),
  threshold: share.nullable().describe("Of the first stage's general line, or a guard's quarantine line."),
  coverage: share.describe("The share of the cases accepted; for a guard, allowed or quarantined."),
  confirm_coverage: share.describe("The share of the cases in the confirm band; for a guard, warned of."),
  ...tally,
  error_bound: share.nullable().describe("The most that the true error among accepted answers can be, at that level."),
  labels_needed: labelsNeeded,
  grey_zone: z
    .object({ no: share.nullable(), yes: share.nullable() })
    .nullable()
    .describe("A noul's lines as probabilities of yes: no at or below the one, yes at or above the other."),
  guard: guard.nullable(),
  ranking: ranking.optional(),
  temperature: temperature.nullable(),
  route: route.nullable().describe("For a cascade, what decides which cases reach each stage."),
  pooled: z.boolean().describe("A cascade that calibrate found: its target is on its stages together, not on each."),
  escalated: share.describe("The share of the cases that go past the first stage."),
  stages: z.array(stage),
  mix: z.array(z.object({ outcome: z.string(), accepted: amount })).describe("The accepted answers, commonest first."),
  offers: z
    .array(z.object({ max_error: share, coverage: share }))
    .describe("The coverage at other targets. A preview, which the guarantee does not cover."),
  usd_per_1k: figure,
  latency_ms: figure.describe("The mean for a case."),
});

const candidate = z.object({
  engine: z.string(),
  stages: z.array(z.string()),
  thresholds: z.array(share.nullable()).describe("One for each stage."),
  coverage: share,
  escalated: share.describe("The share of the cases that go past the first stage."),
  usd_per_1k: figure.describe("Calls alone."),
  total_usd_per_1k: figure.describe("Calls, and review_cost for each case not accepted."),
  latency_ms: figure,
  chosen: z.boolean(),
});

const look = z.object({
  id: hash.describe("Covers the answers, labels and settings. The same calibration again is not another look."),
  dataset_hash: hash,
  cases: amount,
  risk: share.describe("The chance of a false certificate that it spent."),
  too_few_for: share
    .optional()
    .describe("Its target, when it had too few cases to meet it. It then counts only against other targets."),
  sample: z.string().describe("Short hashes of some of its cases, by which a later look is seen to overlap."),
});

const question = z.object({
  id: z.string(),
  hash,
  type: z.enum(["noul", "choice", "score"]),
  outcomes: z.array(z.string()),
  wording: z
    .object({ instructions: z.unknown(), descriptions: z.array(z.unknown()) })
    .nullable()
    .describe("Null for a question that a case carried, since it may quote the state."),
  chosen: hash.nullable().describe("The id of the policy that won."),
  frontier: z.array(candidate).describe("The engines that meet the target, and the cascades that nothing beats."),
  looks: z.array(look),
});

export const lockSchema = z
  .object({
    v: z.literal(1).describe("The format version."),
    questions: z.array(question),
    policies: z.array(policy),
  })
  .meta({ title: "A Sureline lock file, format version 1" });

export type Lock = z.infer<typeof lockSchema>;
export type LockedQuestion = z.infer<typeof question>;
export type Policy = z.infer<typeof policy>;
export type Targets = Policy["targets"];
export type Stage = z.infer<typeof stage>;
export type Line = z.infer<typeof line>;
export type Guard = z.infer<typeof guard>;
export type Temperature = z.infer<typeof temperature>;
export type Candidate = z.infer<typeof candidate>;
export type Look = z.infer<typeof look>;
