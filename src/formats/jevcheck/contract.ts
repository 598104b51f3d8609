import { inputError, SurelineError } from "../../core/errors.js";
import { hashOf } from "../../core/identity.js";
import { isRecord, parseJson } from "../../core/json.js";
import { quoted, suggest } from "../../core/nearest.js";
import { type PreparedQuestion, prepareRequest } from "../../core/prepare.js";
import type { Questions, State } from "../../core/question.js";
import { fileSize } from "../records/index.js";
import { jsonlSource } from "../records/json.js";
import {
  type Defaults,
  type DefaultsInput,
  type Expectation,
  type ExpectationInput,
  readDefaults,
  readExpectation,
} from "./expectation.js";
import { booleanAt, type Fields, objectAt, type Place, readDocument, required, textAt } from "./fields.js";

export interface ContractCaseInput {
  readonly id: string;
  readonly state: State;
  readonly questions: Questions;
  readonly expect: Readonly<Record<string, ExpectationInput>>;
}

/** A contract as its file has it. */
export interface ContractInput {
  readonly version?: string;
  readonly name?: string | null;
  readonly baseline_model?: string;
  readonly allow_unpinned?: boolean;
  readonly defaults?: DefaultsInput;
  readonly cases: readonly ContractCaseInput[];
}

export interface ContractCase extends Omit<ContractCaseInput, "expect"> {
  readonly prepared: readonly PreparedQuestion[];
  readonly expectations: readonly Expectation[];
}

export interface Contract {
  /** Its file, for messages. */
  readonly place: string;
  readonly name: string;
  readonly baselineModel: string | null;
  readonly allowUnpinned: boolean;
  readonly cases: readonly ContractCase[];
}

interface Parts {
  readonly header: Fields;
  readonly cases: unknown;
  /** The line of each case, in JSONL. */
  readonly lines?: readonly number[];
}

const CONTRACT_KEYS = ["version", "name", "baseline_model", "allow_unpinned", "defaults", "cases"];
const CASE_KEYS = ["id", "state", "questions", "expect"];

/** Reads and checks a contract: a JSON file, a `.jsonl` file or an object. */
export async function readContract(source: string | ContractInput): Promise<Contract> {
  const file = typeof source === "string" ? source : "contract";
  const place = (): string => file;
  const { header, cases, lines } = await partsOf(source, place);
  objectAt(header, place, CONTRACT_KEYS);
  if ((header.version ?? "0.1") !== "0.1") throw inputError(file, "its version is unknown.", 'Set "version" to "0.1".');
  if (!Array.isArray(cases) || cases.length === 0) throw inputError(file, "it has no cases.", "List at least one.");
  const defaults = readDefaults(header.defaults, () => `${file}, defaults`);
  const ids = new Set<string>();
  return {
    place: file,
    name: textAt(header, "name", place) || "contract",
    baselineModel: textAt(header, "baseline_model", place),
    allowUnpinned: booleanAt(header, "allow_unpinned", place) ?? false,
    cases: cases.map((value, at) => {
      const name = (): string => (typeof value?.id === "string" ? quoted(value.id) : String(at + 1));
      const where = (): string => `${file}${lines ? `, line ${lines[at]}` : ""}, case ${name()}`;
      const one = readCase(value, defaults, where);
      if (ids.has(one.id)) throw inputError(where(), "an earlier case has this id.", "Give each case its own.");
      ids.add(one.id);
      return one;
    }),
  };
}

/** Covers all that a model reads of a case, and neither its id nor what is expected. */
export function caseHash({ state, prepared }: ContractCase): string {
  return hashOf([state, prepared.map(({ id, hash }) => [id, hash])]);
}

async function partsOf(source: string | ContractInput, place: Place): Promise<Parts> {
  if (typeof source === "string" && source.endsWith(".jsonl")) return readLines(source);
  const header = objectAt(typeof source === "string" ? await readDocument(source, parseJson) : source, place);
  return { header, cases: header.cases };
}

async function readLines(path: string): Promise<Parts> {
  await fileSize(path);
  let header: Fields = {};
  const cases: unknown[] = [];
  const lines: number[] = [];
  for await (const batch of jsonlSource(path).batches()) {
    for (const { line, value } of batch) {
      if (isRecord(value) && value._meta === true) {
        if (cases.length > 0) throw inputError(`${path}, line ${line}`, "_meta follows a case.", "Move it to the top.");
        const { _meta, ...settings } = value;
        header = settings;
      } else {
        cases.push(value);
        lines.push(line);
      }
    }
  }
  return { header, cases, lines };
}

function readCase(value: unknown, defaults: Defaults, place: Place): ContractCase {
  const fields = objectAt(value, place, CASE_KEYS);
  const id = required(textAt(fields, "id", place), "id", place);
  const { state, questions } = fields as unknown as ContractCaseInput;
  const prepared = prepareAt({ state, questions }, place);
  const expect = Object.entries(objectAt(fields.expect, () => `${place()}, expect`));
  if (expect.length === 0) throw inputError(place(), "nothing is expected.", 'Name a question under "expect".');
  const expectations = expect.map(([name, written]) => {
    const where = (): string => `${place()}, expect ${quoted(name)}`;
    const question = prepared.find((candidate) => candidate.id === name);
    if (!question) throw inputError(where(), "the case has no such question.", suggest(name, Object.keys(questions)));
    return readExpectation(written, question, defaults, where);
  });
  return { id, state, questions, prepared, expectations };
}

function prepareAt(request: Pick<ContractCase, "state" | "questions">, place: Place): readonly PreparedQuestion[] {
  try {
    return prepareRequest(request);
  } catch (error) {
    if (!(error instanceof SurelineError)) throw error;
    throw inputError(`${place()}, ${error.text.place}`, error.text.problem, error.text.remedy);
  }
}
