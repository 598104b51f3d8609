import { FAILURE_KINDS } from "../core/answer.js";
import { isRecord } from "../core/json.js";
import { isAmount, isProbability } from "../core/ranges.js";

type Fields = Readonly<Record<string, unknown>>;

const STATUSES: readonly unknown[] = ["ok", ...FAILURE_KINDS];

const isText = (value: unknown): boolean => typeof value === "string";
const isAmountOrNull = (value: unknown): boolean => value === null || isAmount(value);
const isListOf = (value: unknown, fits: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(fits);

/** Whether an event has the fields that figures are made from. The whole schema would cost more than reading the line. */
export function isWellShaped(event: Fields): boolean {
  switch (event.event) {
    case "decision":
      return isDecision(event);
    case "question":
      return isText(event.hash) && isListOf(event.outcomes, isText);
    case "label":
      return isText(event.decision_id) && isText(event.expected) && isListOf(event.acceptable ?? [], isText);
    case "run_outcome":
      return isText(event.outcome);
    default:
      return isText(event.event);
  }
}

function isDecision({ setup, repeat = 0, latency_ms, cost_usd, answers, calls }: Fields): boolean {
  return (
    isText(setup) &&
    Number.isInteger(repeat) &&
    isAmount(repeat) &&
    isAmountOrNull(latency_ms) &&
    isAmountOrNull(cost_usd) &&
    isListOf(answers, isAnswer) &&
    isListOf(calls, isCall)
  );
}

function isAnswer(answer: unknown): boolean {
  if (!isRecord(answer) || !isText(answer.question) || !STATUSES.includes(answer.status)) return false;
  const { status, value, message = "", probability, probabilities = [], eligible = [] } = answer;
  return (
    isText(status === "ok" ? value : message) &&
    isProbability(probability ?? 0) &&
    isListOf(probabilities, isProbability) &&
    isListOf(eligible, isText)
  );
}

function isCall(call: unknown): boolean {
  return isRecord(call) && isAmountOrNull(call.cost_usd);
}
