import { own } from "../core/json.js";
import type { AnswerRecord, DecisionEvent } from "../journal/schema.js";
import { totalOf } from "../stats/quantile.js";
import { linkedUnits } from "../stats/split.js";
import type { Label } from "../suite/case.js";
import type { RunCase, RunQuestion } from "./plan.js";
import { knownCost } from "./prices.js";

/** An answer, with what it took to get. */
export interface Measured {
  readonly answer: AnswerRecord;
  /** Of the whole decision, with any other questions asked in it. */
  readonly latencyMs: number | null;
  readonly costUsd: number | null;
  /** Attempts that brought no reply and may have been billed. `costUsd` leaves them out. */
  readonly unpricedAttempts: number;
  /** The kind of failure that this answer replaced when the run was resumed. */
  readonly replaced?: AnswerRecord["status"];
}

/** What one engine made of one question of one case, on one repeat. */
export interface Observation extends Measured {
  readonly case: RunCase;
  readonly repeat: number;
  readonly question: RunQuestion;
  readonly label: Label | undefined;
  /** Null without a label. A failure is never correct. */
  readonly correct: boolean | null;
}

export function measured(answer: AnswerRecord, event: DecisionEvent, replaced: Measured["replaced"]): Measured {
  let costUsd = event.cost_usd;
  let unpricedAttempts = 0;
  const unknown = costUsd === null ? event.calls.filter((call) => call.cost_usd === null) : [];
  if (unknown.length > 0 && unknown.every((call) => call.status === "unavailable")) {
    costUsd = knownCost(event.calls);
    unpricedAttempts = unknown.length;
  }
  return { answer, latencyMs: event.latency_ms, costUsd, unpricedAttempts, replaced };
}

export function observe(runCase: RunCase, question: RunQuestion, repeat: number, given: Measured): Observation {
  const { answer, latencyMs, costUsd, unpricedAttempts, replaced } = given;
  const label = own(runCase.labels, question.id);
  const correct = label ? answer.status === "ok" && label.acceptable.includes(answer.value!) : null;
  return { case: runCase, repeat, question, answer, label, correct, latencyMs, costUsd, unpricedAttempts, replaced };
}

/** Failures that come from the service or its setup. A retired model's name is `rejected`. */
const SERVICE_CODES = ["rejected", "invalid_json_response", "no_prediction"];

/** Whether a failure says nothing about what the model would have answered. */
export function isOutage({ answer }: Pick<Observation, "answer">): boolean {
  return answer.status === "unavailable" || SERVICE_CODES.includes(answer.code ?? "");
}

/** The outcomes that an answer's probabilities are listed by. */
export function offeredOutcomes({ answer, question }: Observation): readonly string[] {
  return answer.eligible ?? question.outcomes;
}

/** The probability of an outcome, after rescaling to sum to 1; null without a distribution. */
export function probabilityOf(observation: Observation, outcome: string): number | null {
  const { probabilities } = observation.answer;
  if (!probabilities) return null;
  return (probabilities[offeredOutcomes(observation).indexOf(outcome)] ?? 0) / totalOf(probabilities);
}

/** Numbers the units of evidence: repeats of a case, and cases of a group, share one. Undefined when all stand alone. */
export function evidenceUnits(observations: readonly Observation[]): Int32Array | undefined {
  if (!observations.some((row) => row.repeat > 0 || row.case.group !== undefined)) return undefined;
  return linkedUnits(
    observations.map((row) => (row.case.group === undefined ? row.case.key : `group ${row.case.group}`)),
  );
}
