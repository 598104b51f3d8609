import type { Evaluator } from "./evaluator.js";
import type { Example } from "./examples.js";
import type { MeasureOptions } from "./measure.js";
import type { Measurement } from "./measurement.js";

export { type DecisionEvaluator, type DecisionEvaluatorOptions, decisionEvaluator } from "./decision.js";
export type {
  Evaluation,
  EvaluationFailure,
  Evaluator,
  EvaluatorVerdict,
  HandOff,
  HandOffReason,
} from "./evaluator.js";
export { type FallbackOptions, fallback } from "./fallback.js";
export { type FormatOptions, type FormattedInput, type Formatter, formatInput } from "./format.js";
export { type FunctionEvaluatorOptions, functionEvaluator } from "./function.js";
export { type LiveEvaluation, type LiveOptions, liveEvaluation } from "./live.js";
export { type LlmJudgeOptions, llmJudge } from "./llm-judge.js";
export { type DecisionView, decisionView } from "./view.js";
export type { Example, Measurement, MeasureOptions };

/** Benchmarks evaluators of one verdict type against people's verdicts, in a run that `calibrate` and `report` read. */
export async function measure<Input, Value>(
  evaluators: Evaluator<Input, Value> | readonly Evaluator<Input, Value>[],
  options: MeasureOptions<NoInfer<Input>, NoInfer<Value>>,
): Promise<Measurement> {
  const { runMeasure } = await import("./measure.js");
  return runMeasure([evaluators].flat() as Evaluator<unknown, unknown>[], options as MeasureOptions<unknown, unknown>);
}

/** Reads a JSONL file of examples, or the latest version in the folder of an evalr dataset. Inputs are not checked. */
export async function readExamples<Input = unknown, Value = Record<string, unknown>>(
  path: string,
): Promise<(Example<Input, Value> & { readonly id: string })[]> {
  const examples = await (await import("./examples.js")).loadExamples(path);
  return examples.map(({ place, ...example }) => example as Example<Input, Value> & { readonly id: string });
}
