import * as z from "zod";

const share = z.number().gt(0).lt(1);
const outcome = z.union([z.string(), z.int(), z.boolean()]);

/** One entry of a suite's `policies`, under the id of its question. */
export const policySettingsSchema = z.strictObject({
  max_error: share.optional().describe("The highest share of accepted answers that may be wrong. 0.05 by default."),
  confidence_level: share.optional().describe("How sure the guarantee must be. 0.95 by default."),
  confirm_error: share.optional().describe("A looser target, for the answers to act on and to confirm together."),
  options: z
    .array(z.strictObject({ answer: outcome, max_error: share }))
    .optional()
    .describe("Answers with a target and a threshold of their own. For a noul, true is the yes line and false the no."),
  min_coverage: z.number().min(0).max(1).optional().describe("A policy that accepts less than this stays advisory."),
  min_margin: z.number().min(0).max(1).optional().describe("The least lead of an accepted answer over the runner-up."),
  forbid: z
    .array(z.strictObject({ answer: outcome, truth: outcome }))
    .optional()
    .describe("Confusions that the threshold must shut out on every labelled case."),
  guard: z
    .strictObject({
      max_false_positive_rate: share.describe("The highest share of true noes that may be quarantined."),
      min_recall: share.describe("The lowest share of true yeses that must be quarantined."),
    })
    .optional()
    .describe("Makes a noul a guard, whose bands are allow, warn and quarantine."),
  ranking: z
    .strictObject({
      min_gain: z.number().min(0).lt(1).optional().describe("The rise in NDCG that is enough. 0.1 by default."),
      min_relative_gain: z
        .number()
        .min(0)
        .max(100)
        .optional()
        .describe("Or this share of the original NDCG. 0.1 by default."),
      max_precision_loss: z
        .number()
        .min(0)
        .lt(1)
        .optional()
        .describe("The fall in precision that can be borne. 0 by default."),
    })
    .optional()
    .describe("What a ranking must gain over the original order."),
  temperature: z.boolean().optional().describe("Fit a temperature, and keep it if held-out log loss improves."),
  review_cost: z.number().nonnegative().optional().describe("The price in US dollars of a case left to a person."),
  fallback: z.string().min(1).max(100).optional().describe("Who takes what is not accepted. `human` by default."),
  method: z.enum(["certify", "holdout"]).optional().describe("`holdout` checks on a fifth, and certifies nothing."),
  looks: z.int().min(1).max(1000).optional().describe("How many times you plan to calibrate on overlapping cases."),
});

export type PolicySettings = z.infer<typeof policySettingsSchema>;
