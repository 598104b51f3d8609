import { existsSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { inputError } from "../core/errors.js";
import { writeAtomically } from "../core/files.js";
import { isRecord } from "../core/json.js";
import { requireHeap } from "../core/memory.js";
import type { Content, QuestionType } from "../core/question.js";
import { eachLine, firstLine } from "../journal/lines.js";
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

type Header = Omit<Plan, "questions" | "cases"> & { v: number; questions: number; cases: number };

/** A header line, a line for each question and each case, and a checksum of them all. */
export function writePlan(folder: string, { questions, cases, ...rest }: Plan): void {
  const header: Header = { v: PLAN_VERSION, ...rest, questions: questions.length, cases: cases.length };
  function* lines(): Generator<string> {
    let checksum = 0;
    for (const rows of [[header], questions, cases]) {
      for (let start = 0; start < rows.length; start += 1000) {
        const batch = rows.slice(start, start + 1000).map((row) => JSON.stringify(row));
        checksum = crc32(batch.join(""), checksum);
        yield `${batch.join("\n")}\n`;
      }
    }
    yield `${JSON.stringify({ checksum })}\n`;
  }
  writeAtomically(join(folder, PLAN_FILE), lines());
}

export async function readPlan(folder: string): Promise<Plan> {
  if (!hasPlan(folder)) {
    throw inputError(folder, "this is not the folder of a run.", "Name the folder that `sureline bench` wrote.");
  }
  const path = join(folder, PLAN_FILE);
  const rows: unknown[] = [];
  const share = sharer();
  let [checksum, beforeLast] = [0, 0];
  await eachLine(path, (line, number) => {
    const text = line.trim();
    if (text === "") return;
    if (number % 4096 === 0) requireHeap(folder, 0);
    rows.push(number === 1 ? headerIn(text, path) : share(rowIn(text, path, number), text));
    beforeLast = checksum;
    checksum = crc32(text, checksum);
  });
  const last = rows.pop();
  if (rows.length === 0 || !isRecord(last) || last.checksum !== beforeLast) throw damaged(path);
  const { v: _, questions, cases: __, ...header } = rows[0] as Header;
  return {
    ...header,
    questions: rows.slice(1, 1 + questions) as RunQuestion[],
    cases: rows.slice(1 + questions) as RunCase[],
  };
}

const MOST_SHARED = 20_000;

/** Most cases have the same questions and labels as many others. One copy of those halves what a plan holds. */
function sharer(): (row: unknown, text: string) => unknown {
  const earlier = new Map<string, RunCase>();
  return (row, text) => {
    // They are the last keys of a case's line, and no text in it can hold a bare quote.
    const start = text.lastIndexOf(',"questions":[');
    if (start < 0 || !isRecord(row) || !("key" in row)) return row;
    const twin = earlier.get(text.slice(start));
    if (twin) return Object.assign(row, { questions: twin.questions, labels: twin.labels });
    // A slice would keep alive the whole megabyte that the line was cut from.
    if (earlier.size < MOST_SHARED) earlier.set(Buffer.from(text.slice(start)).toString(), row as unknown as RunCase);
    return row;
  };
}

/** The settings that a resumed run keeps, without reading its cases. */
export async function readRunSettings(folder: string): Promise<Pick<Plan, "repeats" | "seed">> {
  const path = join(folder, PLAN_FILE);
  return headerIn((await firstLine(path))?.text ?? "", path);
}

function headerIn(text: string, path: string): Header {
  const header = rowIn(text, path, 1) as Header | null;
  if (typeof header?.v === "number" && header.v !== PLAN_VERSION) {
    throw inputError(path, `this run has format version ${header.v}.`, "Upgrade Sureline to read it.");
  }
  if (!header || !Number.isInteger(header.repeats) || !Number.isInteger(header.seed)) throw damaged(`${path}:1`);
  return header;
}

function rowIn(text: string, path: string, line: number): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw damaged(`${path}:${line}`);
  }
}

function damaged(place: string): Error {
  const remedy = "Delete it and run `sureline bench` again with the same flags and --out; no answer is lost.";
  return inputError(place, "the file is damaged or was edited.", remedy);
}
