import * as z from "zod";
import { FAILURE_KINDS } from "../core/answer.js";
import { cascadeSettings } from "./cascade.js";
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
  api_key_header: z.string().optional().describe("A header that takes the bare key, in place of a bearer token."),
  account_id: z.string().optional().describe("The Cloudflare account."),
  account_id_env: z.string().optional().describe("The environment variable that holds the Cloudflare account."),
  keep_alive: z.union([z.string(), z.number()]).optional().describe("How long Ollama keeps the model loaded."),
  question_types: z
    .array(z.enum(["noul", "choice", "score"]))
    .min(1)
    .optional()
    .describe("Questions of other types are not sent."),
  max_options: z.int().min(2).optional().describe("The most options of a choice, in place of the provider's limit."),
  context_tokens: z.int().positive().optional().describe("The model's window. A state that may not fit is refused."),
  extra_body: z.record(z.string(), z.json()).optional().describe("Further fields of every request."),
  answer_mode: z
    .enum(["probabilities", "discrete"])
    .optional()
    .describe("Whether a language model writes a distribution, or the answer alone."),
  normalize_probabilities: z.boolean().optional().describe("Rescales a language model's distribution to sum to 1."),
  structured_outputs: z.boolean().optional().describe("False puts the JSON Schema in a language model's prompt."),
  path: z.string().optional().describe("A file of predictions, a saved model, or the module of your own engine."),
  features: z
    .enum(["embedding", "embedding+tfidf", "descriptions"])
    .optional()
    .describe("What an embedding engine learns from. With descriptions it uses no labels."),
  pooling: z.enum(["mean", "cls"]).optional().describe("How an embedding model's token vectors become one."),
  options: z.record(z.string(), z.json()).optional().describe("Passed to the function that a module exports."),
  sources: z.array(z.string()).min(2).optional().describe("A failover's engines, by name, the preferred one first."),
  failover_on: z
    .array(z.enum(FAILURE_KINDS))
    .min(1)
    .optional()
    .describe("The failures that move a question to the next source. The default is unavailable alone."),
  ...cascadeSettings,
  columns: predictionColumnsSchema.optional().describe("Where a file of predictions keeps each value."),
});

export type EngineSettings = z.infer<typeof engineSettingsSchema>;
