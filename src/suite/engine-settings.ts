import { z } from "zod";
import { predictionColumnsSchema } from "./prediction-columns.js";

const price = z.number().nonnegative();

/** One entry of a suite's `engines`. The keys are those of DecisionMetrics' providers.toml, and a few more. */
export const engineSettingsSchema = z.strictObject({
  provider: z.string().describe("What kind of engine this is, such as jev, systemone, tfidf or predictions."),
  model: z.string().min(1).max(512).optional().describe("The model to ask for. Pin a version rather than an alias."),
  endpoint: z.string().optional().describe("The full URL that requests go to."),
  deployment: z.string().optional().describe("Your name for where it runs."),
  api_key_env: z.string().optional().describe("The environment variable that holds the key."),
  timeout: z.number().positive().max(86_400).optional().describe("Seconds to wait for one attempt."),
  retries: z.int().min(0).max(10).optional().describe("Further attempts after a passing fault."),
  input_per_million_usd: price.optional().describe("The price of a million input tokens."),
  output_per_million_usd: price.optional().describe("The price of a million output tokens."),
  price_source: z.string().optional().describe("Where the price comes from."),
  price_checked_at: z.string().optional().describe("When the price was checked."),
  probability_decimals: z.int().min(1).max(6).optional().describe("Decimal places that it rounds probabilities to."),
  details: z.record(z.string(), z.json()).optional().describe("Notes for the journal, such as checkpoint or hardware."),
  path: z.string().optional().describe("A file of predictions, or a saved model."),
  columns: predictionColumnsSchema.optional().describe("Where a file of predictions keeps each value."),
});

export type EngineSettings = z.infer<typeof engineSettingsSchema>;
