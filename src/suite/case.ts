import type { Image, Questions, State } from "../core/question.js";

/** The truth about one question of one case, as outcomes: "true", "billing", "2". */
export interface Label {
  readonly expected: string;
  /** Every outcome that counts as right, `expected` among them. */
  readonly acceptable: readonly string[];
}

/** Where a case stands among the candidates of a ranking. */
export interface CandidatePlace {
  /** Shared by the candidates of one query. It is an id or a hash, and never the query's text. */
  readonly query: string;
  /** In the original order, from 0. */
  readonly position: number;
  /** Its relevance: 0 for none. Absent without a label. */
  readonly gain?: number;
}

/** A checked case. */
export interface Case {
  /** From the file, else the case's position from 1. Unique in its set. */
  readonly id: string;
  /** Absent only where every engine looks its answers up. */
  readonly state?: State;
  readonly images?: readonly Image[];
  /** Sealed. Cases without questions of their own share the suite's object. */
  readonly questions: Questions;
  readonly eligible?: Readonly<Record<string, readonly string[]>>;
  /** By question id. A question without a label is absent. */
  readonly labels: Readonly<Record<string, Label>>;
  readonly kind?: string;
  readonly group?: string;
  readonly candidate?: CandidatePlace;
}
