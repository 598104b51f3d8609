import { isRecord, type JsonObject } from "./json.js";
import type { Content, State } from "./question.js";

export interface CandidateState extends JsonObject {
  readonly query: Content;
  readonly candidate: Content;
}

/** What a model reads to judge one candidate of a ranking. It sees no other, so none can sway another's score. */
export function candidateState(query: Content, candidate: Content): CandidateState {
  return { query, candidate };
}

export function isCandidateState(state: State): state is CandidateState {
  return isRecord(state) && "query" in state && "candidate" in state && Object.keys(state).length === 2;
}
