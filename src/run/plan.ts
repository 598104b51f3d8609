import { existsSync } from "node:fs";
import { join } from "node:path";
import { inputError } from "../core/errors.js";
import { writeAtomically } from "../core/files.js";
import type { Content, QuestionType } from "../core/question.js";
import { eachLine } from "../journal/lines.js";
import type { EngineRecord } from "../journal/schema.js";
import type { CandidatePlace, Label } from "../suite/case.js";
import type { PolicySettings } from "../suite/policy-settings.js";

const PLAN_VERSION = 1;
const PLAN_FILE = "plan.jsonl";

export interface RunQuestion {
  readonly id: string;
  readonly hash: string;
  readonly type: QuestionType;
  readonly outcomes: readonly string[];
  /** Kept for the suite's questions only, since a case's own may quote its state. */
  readonly instructions?: Content | null;
  readonly descriptions?: readonly (Content | null)[];
  /** The number that a score's labels give its lowest level, when the suite sets one. Outcomes count from 0 all the same. */
  readonly first_level?: number;
  /** Set for a ranking, whose cases are candidates. */
  readonly ranking?: { readonly k: number };
}

/** A case without its state. */
export interface RunCase {
  readonly id: string;
  /** Follows the case's content, so that answers stay with it when rows move. Unique in the run. */
  readonly key: string;
  readonly state_hash: string | null;
  readonly kind?: string;
  readonly group?: string;
  readonly candidate?: CandidatePlace;
  /** Positions in the plan's `questions`. */
  readonly questions: readonly number[];
  readonly labels: Readonly<Record<string, Label>>;
}

export interface RunEngine extends EngineRecord {
  /** Keys of the cases that it was trained on, and so is not asked. */
  readonly seen?: readonly string[];
}

/** What a run is meant to hold. With the journal, it is all that any analysis needs. */
export interface Plan {
  readonly name: string;
  readonly sureline: string;
  readonly written_at: string;
  /** The suite or case file, and the training file or share, relative to the run's folder. Null for cases given in code. */
  readonly source: { readonly suite: string; readonly train?: string | number } | null;
  /** Covers each case's content, labels and group, and not their order. */
  readonly dataset_hash: string;
  readonly repeats: number;
  readonly seed: number;
  readonly notes: Readonly<Record<string, string>>;
  /** What was doubtful in the files. */
  readonly warnings: readonly string[];
  readonly policies: Readonly<Record<string, PolicySettings>>;
  readonly engines: readonly RunEngine[];
  readonly questions: readonly RunQuestion[];
  readonly cases: readonly RunCase[];
}

/** A query counts as one case, however many candidates it has. */
export function startsCase({ candidate }: RunCase): boolean {
  return !candidate?.position;
}

export function caseCount({ cases }: Plan): number {
  return cases.reduce((count, one) => count + Number(startsCase(one)), 0);
}

export function hasPlan(folder: string): boolean {
  return existsSync(join(folder, PLAN_FILE));
}

/** A header line, then a line for each question and each case. */
export function writePlan(folder: string, { questions, cases, ...header }: Plan): void {
  function* lines(): Generator<string> {
    yield `${JSON.stringify({ v: PLAN_VERSION, ...header, questions: questions.length, cases: cases.length })}\n`;
    for (const rows of [questions, cases]) {
      for (let start = 0; start < rows.length; start += 1000) {
        yield rows
          .slice(start, start + 1000)
          .map((row) => `${JSON.stringify(row)}\n`)
          .join("");
      }
    }
  }
  writeAtomically(join(folder, PLAN_FILE), lines());
}

export async function readPlan(folder: string): Promise<Plan> {
  if (!hasPlan(folder)) {
    throw inputError(folder, "this is not the folder of a run.", "Name the folder that `sureline bench` wrote.");
  }
  const path = join(folder, PLAN_FILE);
  const damaged = (place: string): Error =>
    inputError(
      place,
      "the file is damaged.",
      "Delete it and run `sureline bench` with the same --out; no answer is lost.",
    );
  const rows: unknown[] = [];
  await eachLine(path, (line, number) => {
    try {
      rows.push(JSON.parse(line));
    } catch {
      throw damaged(`${path}:${number}`);
    }
  });
  type Header = Omit<Plan, "questions" | "cases"> & { v?: number; questions: number; cases: number };
  const { v, questions, cases, ...header } = (rows[0] ?? {}) as Header;
  if (typeof v === "number" && v !== PLAN_VERSION) {
    throw inputError(path, `this run has format version ${v}.`, "Upgrade Sureline to read it.");
  }
  if (rows.length !== 1 + questions + cases) throw damaged(path);
  return {
    ...header,
    questions: rows.slice(1, 1 + questions) as RunQuestion[],
    cases: rows.slice(1 + questions) as RunCase[],
  };
}
