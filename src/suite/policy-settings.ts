import { z } from "zod";

/** One entry of a suite's `policies`, under the id of its question. */
export const policySettingsSchema = z.strictObject({
  max_error: z.number().gt(0).lt(1).optional().describe("The highest share of accepted answers that may be wrong."),
  confidence_level: z.number().gt(0).lt(1).optional().describe("How sure the guarantee on that error must be."),
});

export type PolicySettings = z.infer<typeof policySettingsSchema>;
