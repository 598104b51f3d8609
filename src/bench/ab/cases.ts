import { inputError } from "../../core/errors.js";
import { type Column, Records, readRecords } from "../../formats/records/index.js";
import { listColumns } from "../../formats/records/records.js";
import { UniqueIds } from "../../formats/records/unique-ids.js";
import { embeddedJson, isBlank, isScalar } from "../../formats/records/values.js";
import { isSlipFor } from "../../suite/evident-columns.js";

export interface AbCase {
  readonly id: string;
  readonly prompt: string;
  /** A reply is correct when it holds them all, whatever their case. */
  readonly keywords?: readonly string[];
  /** Cases of one group count as one piece of evidence. */
  readonly group?: string;
}

export type AbCases = string | readonly (AbCase | readonly [id: string, prompt: string, keywords: readonly string[]])[];

const NAMES = ["id", "prompt", "keywords", "group"] as const;

/** Reads rows with named fields, or lists of `[id, prompt, [keywords]]`. */
export async function readAbCases(source: AbCases): Promise<AbCase[]> {
  const records = await (typeof source === "string"
    ? readRecords(source, { names: NAMES })
    : Records.of(source, "cases"));
  if (records.sample.length === 0) throw inputError(records.place(), "it holds no cases.", "Add at least one row.");
  const positional = !records.isTable && Array.isArray(records.sample[0]!.value);
  const [id, prompt, keywords, group] = NAMES.map((name, at) =>
    positional ? records.find(at + 1) : records.optional(name),
  );
  const slip = records.columns.find(({ ref }) => !records.has(keywords) && isSlipFor(String(ref), "keywords"));
  if (!records.has(prompt) || slip) {
    const problem = `it has no \`${slip ? "keywords" : "prompt"}\`, only ${listColumns(records.columns)}.`;
    throw inputError(records.place(), problem, "Name the columns `id`, `prompt` and `keywords`.");
  }
  const ids = new UniqueIds(records, id);
  const cases: AbCase[] = [];
  await records.each((row) => {
    const fail = (column: Column | undefined, problem: string, remedy: string) =>
      records.error(row, column, problem, remedy);
    const text = prompt.read(row);
    if (isBlank(text) || !isScalar(text)) throw fail(prompt, "this case has no prompt.", "Give it one, as text.");
    const cell = embeddedJson(keywords?.read(row));
    const words = (typeof cell === "string" ? cell.split("|") : [cell].flat()).filter((word) => !isBlank(word));
    if (!words.every(isScalar)) throw fail(keywords, "these are not keywords.", 'Write them as ["a", "b"] or as a|b.');
    const name = records.name(row, id) ?? `${cases.length + 1}`;
    ids.claim(name, row);
    cases.push({ id: name, prompt: String(text), keywords: words.map(String), group: records.name(row, group) });
  });
  return cases;
}
