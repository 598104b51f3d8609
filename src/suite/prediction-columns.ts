import * as z from "zod";
import { column, columnByQuestion, layoutSettings, none } from "./column-settings.js";

/** Where a file of predictions keeps each value. */
export const predictionColumnsSchema = z.strictObject({
  id: column.or(none).optional().describe("The id of the case. Without one, rows are joined by position."),
  answer: columnByQuestion.optional().describe("The answer, written like a label."),
  probability: columnByQuestion.optional().describe("The probability of that answer."),
  noul: columnByQuestion.optional().describe("The probability of yes."),
  probabilities: columnByQuestion
    .optional()
    .describe("The whole distribution: a JSON column, or the prefix of a column for each option."),
  latency_ms: column.or(none).optional().describe("How long the answer took, in milliseconds."),
  cost_usd: column.or(none).optional().describe("What the answer cost, in dollars."),
  model: column.or(none).optional().describe("The model that answered."),
  ...layoutSettings,
});

export type PredictionColumns = z.infer<typeof predictionColumnsSchema>;
