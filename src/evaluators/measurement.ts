import { groupBy } from "../core/group.js";
import { own } from "../core/json.js";
import { costPerThousand } from "../run/engine-result.js";
import { isAnswered, isLabelled, rateOf } from "../run/metrics.js";
import { type Observation, probabilityOf } from "../run/observation.js";
import type { Comparison, EngineResult } from "../run/results.js";
import type { Run } from "../run/run.js";
import { cohenKappa, spearman } from "../stats/agreement.js";
import type { Interval } from "../stats/interval.js";
import { mean, percentiles } from "../stats/quantile.js";
import { HANDED_OFF } from "./as-engine.js";
import { type Evaluator, idOf } from "./evaluator.js";
import type { CheckedExample } from "./examples.js";
import type { Field } from "./view.js";

// Keys are spelt as in `bench --json`. Intervals are at 95%, and a figure with nothing to measure is null.

export interface FieldMeasurement
  extends Pick<EngineResult, "accuracy" | "accuracy_interval" | "accuracy_answered" | "ece" | "brier"> {
  readonly field: string;
  readonly labelled: number;
  /** Labelled, and handed off or failed. They count against `accuracy`, and are in none of the next three. */
  readonly missing: number;
  /** Cohen's, unweighted. */
  readonly kappa: number | null;
  /** For integers and fractions. */
  readonly spearman: number | null;
  readonly mae: number | null;
}

/** Over whole evaluations, hand-offs and the calls before them included. */
export interface Spending extends Pick<EngineResult, "latency_ms" | "usd_per_1k"> {}

export interface Giver extends Spending {
  readonly evaluator: string;
  readonly version: string;
  readonly verdicts: number;
  readonly agreement_kept: number | null;
}

export interface EvaluatorMeasurement extends Giver, Pick<EngineResult, "status"> {
  /** Its name in the run, and in a lock. */
  readonly engine: string;
  /** Verdicts, hand-offs and failures add up to this. */
  readonly evaluations: number;
  readonly hand_offs: number;
  readonly hand_off_reasons: Readonly<Record<string, number>>;
  readonly failures: number;
  /** The share of evaluations that gave a verdict. */
  readonly coverage: number | null;
  readonly coverage_interval: Interval | null;
  /** The share of labelled examples with every label matched exactly. A hand-off or a failure matches none. */
  readonly agreement: number | null;
  readonly agreement_interval: Interval | null;
  /** The interval of `agreement_kept`, which is the same share among verdicts. */
  readonly agreement_kept_interval: Interval | null;
  readonly fields: readonly FieldMeasurement[];
  /** Who gave the verdicts: inside a fallback, the parts. */
  readonly answered_by: readonly Giver[];
}

export interface Measurement {
  /** The run's folder, for `sureline calibrate` and `sureline report`. */
  readonly run: string;
  readonly examples: number;
  /** False when the run stopped before asking everything. */
  readonly complete: boolean;
  readonly evaluators: readonly EvaluatorMeasurement[];
  /** Pairs of evaluators, field by field. */
  readonly comparisons: readonly Comparison[];
  /** Fields that no question can hold, such as text. */
  readonly unmeasured: readonly string[];
  readonly warnings: readonly string[];
}

type Rows = readonly Observation[];

export function measurementOf(
  evaluator: Pick<Evaluator<never, unknown>, "name" | "version" | "fields">,
  run: Run,
  results: readonly EngineResult[],
  examples: ReadonlyMap<string, CheckedExample>,
): EvaluatorMeasurement {
  const { name, version, fields } = evaluator;
  const engine = idOf(name, version);
  const columns = fields.map((field) => run.observations(engine, field.name));
  const whole = columns[0]!.map((_, at) => wholeEvaluation(columns.map((column) => column[at]!)));
  const verdicts = whole.filter(isAnswered);
  const handOffs = whole.filter(({ answer }) => answer.code === HANDED_OFF);
  const reached = whole.some(({ answer }) => answer.status !== "unavailable") ? whole : [];
  const [coverage, agreement, kept] = [rateOf(reached, isAnswered), agreementOf(reached), agreementOf(verdicts)];
  const ofField = (field: Field) => results.find((one) => one.engine === engine && one.question === field.name)!;
  const reasons = [...groupBy(handOffs, ({ answer }) => answer.message)].map(([why, rows]) => [why, rows.length]);
  return {
    evaluator: name,
    version,
    engine,
    status: ofField(fields[0]!).status,
    evaluations: whole.length,
    verdicts: verdicts.length,
    hand_offs: handOffs.length,
    hand_off_reasons: Object.fromEntries(reasons),
    failures: whole.length - verdicts.length - handOffs.length,
    coverage: coverage.value,
    coverage_interval: coverage.interval,
    agreement: agreement.value,
    agreement_interval: agreement.interval,
    agreement_kept: kept.value,
    agreement_kept_interval: kept.interval,
    ...spendingOf(whole),
    fields: fields.map((field, at) => fieldMeasurement(field, columns[at]!, ofField(field), examples)),
    answered_by: [...groupBy(verdicts, ({ answer }) => answer.engine ?? engine)].map(([id, rows]) => ({
      evaluator: id.slice(0, id.lastIndexOf("@")),
      version: id.slice(id.lastIndexOf("@") + 1),
      verdicts: rows.length,
      agreement_kept: agreementOf(rows).value,
      ...spendingOf(rows),
    })),
  };
}

/** The rows of one evaluation's fields as one, which is correct when every labelled field is. */
function wholeEvaluation(rows: Rows): Observation {
  const labelled = rows.filter(isLabelled);
  const correct = labelled.length > 0 ? labelled.every((row) => row.correct) : null;
  return { ...(rows.find(isAnswered) ?? rows[0]!), label: labelled[0]?.label, correct };
}

function agreementOf(rows: Rows) {
  return rateOf(rows.filter(isLabelled), (row) => row.correct);
}

function spendingOf(rows: Rows): Spending {
  const timed = rows.filter((row) => (isAnswered(row) || row.answer.code === HANDED_OFF) && row.latencyMs !== null);
  return { latency_ms: percentiles(timed.map((row) => row.latencyMs!)), usd_per_1k: costPerThousand(rows) };
}

function fieldMeasurement(
  field: Field,
  rows: Rows,
  result: EngineResult,
  examples: ReadonlyMap<string, CheckedExample>,
): FieldMeasurement {
  const { name, kind, values, scale } = field;
  const truthOf = (row: Observation): unknown => own(examples.get(row.case.id)!.verdict ?? undefined, name);
  const labelled = rows.filter(scale ? (row) => typeof truthOf(row) === "number" : isLabelled);
  const answered = labelled.filter(isAnswered);
  const codes = new Map([...values.keys()].map((outcome, code) => [outcome, code]));
  const [givenCodes, trueCodes] = [
    answered.map((row) => codes.get(row.answer.value!)!),
    answered.map((row) => codes.get(row.label?.expected ?? "")!),
  ];

  // "None" is no point on a scale, so a pair that holds it counts only towards accuracy and kappa.
  const pairs = (kind === "integer" || kind === "fraction" ? answered : [])
    .map((row) => [scale ? probabilityOf(row, "true")! * scale : values.get(row.answer.value!), truthOf(row)])
    .filter((pair): pair is [number, number] => pair.every((value) => typeof value === "number"));
  const { accuracy, accuracy_interval, accuracy_answered, ece, brier } = result;
  return {
    field: name,
    labelled: labelled.length,
    missing: labelled.length - answered.length,
    accuracy,
    accuracy_interval,
    accuracy_answered,
    kappa: scale ? null : cohenKappa(givenCodes, trueCodes),
    spearman: spearman(
      pairs.map(([given]) => given),
      pairs.map(([, truth]) => truth),
    ),
    mae: mean(pairs.map(([given, truth]) => Math.abs(given - truth))),
    ece,
    brier,
  };
}
