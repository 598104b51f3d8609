import { runBench } from "../bench/bench.js";
import type { BenchOptions } from "../bench/options.js";
import { usageError } from "../core/errors.js";
import { quoted } from "../core/nearest.js";
import { checkNames } from "../core/options.js";
import { asEngine, type Benched } from "./as-engine.js";
import type { Evaluator } from "./evaluator.js";
import { type Example, labelsOf, loadExamples } from "./examples.js";
import { checkAlike } from "./fallback.js";
import { jsonOf } from "./format.js";
import { type Measurement, measurementOf } from "./measurement.js";
import { shapeOf } from "./schema.js";
import { questionsOf } from "./view.js";

const PASSED_ON = [
  "out",
  "name",
  "policies",
  "notes",
  "repeats",
  "concurrency",
  "limit",
  "maxCost",
  "seed",
  "signal",
  "onProgress",
] as const;

export interface MeasureOptions<Input, Value> extends Pick<BenchOptions, (typeof PASSED_ON)[number]> {
  /** Examples, a JSONL file of them, or the folder of an evalr dataset. */
  readonly examples: string | readonly Example<Input, Value>[];
}

export async function runMeasure(
  evaluators: readonly Evaluator<unknown, unknown>[],
  options: MeasureOptions<unknown, unknown>,
): Promise<Measurement> {
  checkNames("measure", options, ["examples", ...PASSED_ON]);
  if (evaluators.length === 0) throw usageError("measure", "it was given no evaluator.", "Give at least one.");
  checkAlike("measure", evaluators);
  const { examples: source, ...settings } = options;
  const { schema, fields, name } = evaluators[0]!;
  if (fields.length === 0) {
    throw usageError("measure", "the verdict has no field to compare.", "Add a boolean, an enum or a bounded number.");
  }
  const examples = new Map<string, Benched>();
  const cases = (await loadExamples(source)).map((example) => {
    const { id, group, kind } = example;
    const state = jsonOf(example.input);
    examples.set(id, { ...example, state });
    return { id, state, group, kind, expected: labelsOf(example, schema, fields) };
  });

  const engines = evaluators.map((evaluator) => asEngine(evaluator, examples));
  const fractions = fields.filter(({ kind }) => kind === "fraction").map((field) => field.name);
  const notes = {
    ...(fractions.length > 0 && { "Scored only by measure()": fractions.join(", ") }),
    ...settings.notes,
  };
  const { run, results } = await runBench({ name, ...settings, notes, cases, questions: questionsOf(fields), engines });
  // A fraction has no label in the run, and the advice on mapping columns is for case files.
  const unlabelled = (warning: string): boolean =>
    fields.some((field) => warning.includes(`label for ${quoted(field.name)}`));
  return {
    run: results.run,
    examples: examples.size,
    complete: results.complete,
    evaluators: evaluators.map((evaluator) => measurementOf(evaluator, run, results.results, examples)),
    comparisons: results.comparisons,
    unmeasured: Object.keys(shapeOf(schema)).filter((key) => !fields.some((field) => field.name === key)),
    warnings: results.warnings.filter((warning) => !unlabelled(warning)),
  };
}
