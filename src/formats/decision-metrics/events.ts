import { inputError } from "../../core/errors.js";
import { isRecord } from "../../core/json.js";
import { prepareQuestions } from "../../core/prepare.js";
import { roundHalfEven } from "../../core/rounding.js";
import { RESTORE } from "../../journal/read.js";
import type { JournalEvent } from "../../journal/schema.js";
import { checkTheirEvent, QUESTION_ID } from "./journal.js";
import { packetHash } from "./packet-hash.js";
import { requestOf } from "./packets.js";

type Fields = Readonly<Record<string, unknown>>;

/** One line of DecisionMetrics' journal as our events, with what replaying and exporting read of them. */
export function eventsOf(value: unknown, text: string, path: string, line: number): JournalEvent[] {
  checkTheirEvent(value, path, line);
  const theirs = value as Fields;
  if (theirs.event === "run_start" || theirs.event === "action") return [theirs as JournalEvent];
  if (theirs.event !== "decision") return [];

  const type = theirs.question_type ?? "choice";
  const request = isRecord(theirs.request) ? requestOf({ ...theirs.request, type }, `${path}:${line}`) : undefined;
  if (request && packetHash(text, type) !== theirs.packet_hash) {
    const problem = "the request does not match its `packet_hash`, so it is not what the model was asked.";
    throw inputError(`${path}:${line}`, problem, RESTORE);
  }
  const hash = request && prepareQuestions(request.questions)[0]!.hash;
  const answer = {
    question: QUESTION_ID,
    question_hash: hash,
    status: theirs.status === "ok" ? "ok" : "unavailable",
    value: isRecord(theirs.result) ? outcomeOf(type, theirs.result) : undefined,
    forced: theirs.source !== "provider" || undefined,
  };
  const decision = {
    event: "decision",
    run_id: theirs.run_id,
    id: theirs.decision_id,
    engine: (theirs.backend as Fields).name,
    phase: theirs.phase,
    state_hash: theirs.packet_hash,
    state: request?.state,
    case_id: (theirs.observation_id ?? undefined)?.toString(),
    deadline_missed: theirs.deadline_missed,
    answers: [answer],
  };
  const question = request && { event: "question", hash, definition: request.questions[QUESTION_ID] };
  return (question ? [question, decision] : [decision]) as unknown as JournalEvent[];
}

function outcomeOf(type: unknown, { choice, probability, probabilities, score }: Fields): string {
  if (type === "noul") return String(Number(probability) >= 0.5);
  if (type !== "score") return String(choice);
  const levels = Array.isArray(probabilities) ? probabilities : undefined;
  return String(levels ? levels.indexOf(Math.max(...levels)) : roundHalfEven(Number(score)));
}
