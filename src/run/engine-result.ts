import type { FailureKind } from "../core/answer.js";
import { groupBy } from "../core/group.js";
import { own } from "../core/json.js";
import type { AnswerRecord } from "../journal/schema.js";
import { mean, percentiles, totalOf } from "../stats/quantile.js";
import { guardResult, uncalibratedBand } from "./guard.js";
import {
  countCases,
  isAnswered,
  isLabelled,
  noulMetrics,
  probabilityMetrics,
  rateOf,
  repeatAgreement,
  scoreMetrics,
} from "./metrics.js";
import type { Observation } from "./observation.js";
import { isQuery, rankingResult } from "./ranking.js";
import type { AnsweringModel, EngineResult, FailureCause, Slice } from "./results.js";
import type { Run } from "./run.js";

/** Past this share of unavailable answers, the figures describe the outage and not the model. */
export const MOST_UNAVAILABLE = 0.05;

type Rows = readonly Observation[];

export function isIncomplete(rows: Rows): boolean {
  return rows.filter(({ answer }) => answer.status === "unavailable").length > MOST_UNAVAILABLE * rows.length;
}

/** Scores one engine on one question. Ranking is left to the caller, who has the others. */
export function engineResult(run: Run, engine: string, question: string, rows: Rows): EngineResult {
  const types = new Set(run.plan.questions.filter(({ id }) => id === question).map(({ type }) => type));
  const [type] = types;
  const answered = rows.filter(isAnswered);
  const reached = rows.some(({ answer }) => answer.status !== "unavailable");
  const labelled = rows.filter(isLabelled);
  // An engine that was never reached has no accuracy, not an accuracy of zero.
  const scored = reached ? labelled : [];
  const accuracy = rateOf(scored, (row) => row.correct);
  const agreement = repeatAgreement(run.plan.repeats > 1 ? rows : []);
  const planned = run.plannedCases(engine, question);
  const ranking = run.rankingOf(question);
  const queries = ranking && rows.filter(isQuery);
  const causes = failureCauses(rows);
  const failed = (kind: FailureKind): number => totalOf(causes.map((cause) => (cause.kind === kind ? cause.count : 0)));
  return {
    engine,
    question,
    type: type!,
    status: isIncomplete(rows) ? "incomplete" : rows.length < planned * run.plan.repeats ? "partial" : "complete",
    rank: null,
    cases: countCases(rows),
    labelled: countCases(labelled),
    planned_cases: planned,
    asked: rows.length,
    answered: answered.length,
    correct: labelled.filter((row) => row.correct).length,
    failures: {
      invalid: failed("invalid"),
      refused: failed("refused"),
      unsupported: failed("unsupported"),
      unavailable: failed("unavailable"),
    },
    failure_causes: causes,
    answered_on_resume: answered.filter((row) => row.replaced).length,
    accuracy: accuracy.value,
    accuracy_interval: accuracy.interval,
    accuracy_answered: accuracyOf(answered),
    ...probabilityMetrics(queries?.flatMap(({ candidates }) => candidates) ?? rows),
    ...(types.size === 1 && type === "score" && scoreMetrics(scored)),
    ...(types.size === 1 && type === "noul" && !ranking && noulMetrics(scored)),
    latency_ms: percentiles(latenciesOf(rows)),
    usd_per_1k: costPerThousand(rows),
    unpriced_attempts: totalOf(rows.map((row) => row.unpricedAttempts)),
    repeat_agreement: agreement.value,
    repeat_agreement_interval: agreement.interval,
    distinct_answers: new Set(answered.map(({ answer }) => answer.value)).size,
    truncated: answered.filter((row) => answersIn(row).some(({ truncated }) => truncated)).length,
    self_reported: answered.some((row) => answersIn(row).some(({ self_reported }) => self_reported)),
    out_of_fold: run.engine(engine).out_of_fold,
    models: answeringModels(engine, answered),
    slices: ranking ? [] : slicesOf(scored),
    ...(queries && { ranking: rankingResult(reached ? queries : [], ranking.k) }),
    ...(type === "noul" &&
      !ranking &&
      own(run.plan.policies, question)?.guard && { guard: guardResult(reached ? rows : [], uncalibratedBand) }),
  };
}

/** Only real answers count: a quick error or a forced answer would flatter the engine. */
export function latenciesOf(rows: Rows): number[] {
  return rows
    .filter((row) => isAnswered(row) && !row.answer.forced && row.latencyMs !== null)
    .map((row) => row.latencyMs!);
}

/** Over the requests that got a reply. One unknown cost makes it unknown, since the known ones may be the free ones. */
export function costPerThousand(rows: Rows): number | null {
  const replied = rows.filter(({ answer }) => answer.status !== "unavailable" && answer.status !== "unsupported");
  if (replied.length === 0 || replied.some((row) => row.costUsd === null)) return null;
  return (totalOf(replied.map((row) => row.costUsd!)) / replied.length) * 1000;
}

function accuracyOf(rows: Rows): number | null {
  return mean(rows.filter(isLabelled).map((row) => Number(row.correct)));
}

function failureCauses(rows: Rows): FailureCause[] {
  const failures = rows.filter((row) => !isAnswered(row)).map(({ answer }) => answer);
  return [...groupBy(failures, ({ status, code }) => `${status} ${code}`).values()]
    .map((same) => {
      const { status, code = "unknown", message = "" } = same[0]!;
      return { kind: status as FailureKind, code, count: same.length, message };
    })
    .sort((a, b) => b.count - a.count);
}

/** A query rests on the answer about each of its candidates. */
function answersIn(row: Observation): AnswerRecord[] {
  return isQuery(row) ? row.candidates.map(({ answer }) => answer) : [row.answer];
}

function oncePerModel(row: Observation): Observation[] {
  const byModel = groupBy(answersIn(row), ({ engine, model }) => JSON.stringify([engine, model]));
  return [...byModel.values()].map(([answer]) => ({ ...row, answer: answer! }));
}

function answeringModels(engine: string, answered: Rows): AnsweringModel[] {
  const asked = (answered.some(isQuery) ? answered.flatMap(oncePerModel) : answered).filter(
    ({ answer }) => !answer.forced,
  );
  return [...groupBy(asked, ({ answer }) => answer.engine ?? engine)].flatMap(([stage, ofStage]) =>
    [...groupBy(ofStage, ({ answer }) => answer.model ?? null)].map(([model, rows]) => ({
      engine: stage,
      model,
      answered: rows.length,
      accuracy_answered: accuracyOf(rows),
    })),
  );
}

function slicesOf(labelled: Rows): Slice[] {
  if (labelled.every((row) => row.case.kind === undefined)) return [];
  return [...groupBy(labelled, (row) => row.case.kind ?? "(no kind)")]
    .map(([kind, rows]) => {
      const { value, interval } = rateOf(rows, (row) => row.correct);
      return { kind, cases: countCases(rows), accuracy: value, accuracy_interval: interval };
    })
    .sort((a, b) => b.cases - a.cases || a.kind.localeCompare(b.kind, "en"));
}
