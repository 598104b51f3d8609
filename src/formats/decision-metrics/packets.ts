import type { DecisionRequest } from "../../core/engine.js";
import { inputError, SurelineError } from "../../core/errors.js";
import { isRecord, type Json, orderedObject } from "../../core/json.js";
import { prepareRequest } from "../../core/prepare.js";
import type { Content, Question } from "../../core/question.js";
import { readRecords } from "../records/index.js";
import { readHead } from "../records/text.js";
import { QUESTION_ID } from "./journal.js";
import { byCodePoint } from "./packet-hash.js";

export interface Packet {
  readonly request: DecisionRequest;
  readonly phase: string;
}

/** Checks and visits each packet of a `packets.jsonl`. */
export async function eachPacket(path: string, visit: (packet: Packet) => void): Promise<void> {
  const records = await readRecords(path, { format: /^\s*\[/.test(await readHead(path, 1)) ? "json" : "jsonl" });
  await records.each((row) => {
    const place = records.place(row);
    const request = requestOf(row.value, place);
    const { phase = "decision", case_id: id } = row.value as Record<string, Json>;
    if (typeof phase !== "string" || phase === "") throw inputError(place, "`phase` is not a name.", "Give some text.");
    if (typeof id === "object" && id !== null)
      throw inputError(place, "`case_id` is not an id.", "Give text or a number.");
    visit({ request: { ...request, caseId: String(id ?? row.line) }, phase });
  });
}

/** A packet, or the `request` of a journal's decision, as a checked request. */
export function requestOf(packet: unknown, place: string): DecisionRequest {
  if (!isRecord(packet) || packet.state === undefined) {
    throw inputError(place, "this is not a packet.", "Give an object with `state`, `instructions` and `options`.");
  }
  const { state } = packet;
  const request = {
    state: (typeof state === "object" && state !== null ? state : asTheirText(state)) as Content,
    questions: { [QUESTION_ID]: questionOf(packet, place) },
  };
  try {
    prepareRequest(request);
  } catch (error) {
    throw error instanceof SurelineError ? inputError(place, error.text.problem, error.text.remedy) : error;
  }
  return request;
}

function questionOf(packet: Readonly<Record<string, unknown>>, place: string): Question {
  const { type = "choice", instructions, options, levels, criteria } = packet;
  if (typeof instructions !== "string" || instructions.trim() === "") {
    throw inputError(place, "it has no `instructions`.", "Give the question as text.");
  }
  if (type === "choice") {
    if (isRecord(options) && Object.keys(options).length > 0)
      return { type, instructions, criteria: described(options) };
    throw inputError(place, "it has no `options`.", "Give an object of descriptions by option id.");
  }
  if (type === "score") {
    if (Array.isArray(levels) && levels.length > 0 && !levels.includes(null)) {
      return { type, instructions, criteria: levels.map(asTheirText) };
    }
    throw inputError(place, "it has no `levels`, or one is null.", "Describe each level, lowest first.");
  }
  if (type !== "noul") throw inputError(place, "its `type` is not known.", 'Use "choice", "noul" or "score".');
  return { type, instructions, criteria: isRecord(criteria) ? described(criteria) : (criteria as undefined) };
}

function described(descriptions: object): Record<string, string | null> {
  return orderedObject(
    Object.entries(descriptions).map(([id, value]) => [id, value === null ? null : asTheirText(value)]),
  );
}

/** As DecisionMetrics sends what is not text, so that a model reads the same words from both tools. */
function asTheirText(value: unknown): string {
  const sorted = (_: string, item: unknown): unknown =>
    isRecord(item) ? orderedObject(Object.entries(item).sort(([a], [b]) => byCodePoint(a, b))) : item;
  return typeof value === "string" ? value : JSON.stringify(value, sorted);
}
