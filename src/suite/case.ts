import type { Image, Questions, State } from "../core/question.js";

/** The truth about one question of one case, as outcomes: "true", "billing", "2". */
export interface Label {
  readonly expected: string;
  /** Every outcome that counts as right, `expected` among them. */
  readonly acceptable: readonly string[];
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
}
