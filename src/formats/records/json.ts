import { inputError, type SurelineError } from "../../core/errors.js";
import { isNestedPast, isRecord, type Json, jsonProblem, own, parseJson } from "../../core/json.js";
import { LIMITS } from "../../core/limits.js";
import { quoted, suggest } from "../../core/nearest.js";
import { MiB } from "../../core/units.js";
import type { RecordHints, RecordSource, Row } from "./records.js";
import { countLineFeeds, readText, textChunks } from "./text.js";

export function jsonlSource(path: string): RecordSource {
  async function* batches(): AsyncGenerator<Row[]> {
    let line = 0;
    for await (const chunk of textChunks(path)) {
      const rows: Row[] = [];
      for (const text of chunk.split("\n")) {
        line++;
        if (text.trim() !== "") rows.push({ line, value: parseLine(text, path, line) });
      }
      line--;
      yield rows;
    }
  }
  return { place: path, unit: "line", batches };
}

/** An array, or the arrays under some keys of an object. */
export async function jsonSource(path: string, hints: RecordHints): Promise<RecordSource> {
  const text = await readText(path);
  if (text.length > MiB) refuseBrackets(text, path);
  let document: Json;
  try {
    document = parseJson(text);
  } catch (error) {
    if (/^\s*\{.*\}\s*?[\r\n]\s*\{/.test(text.slice(0, LIMITS.lineBytes))) return jsonlSource(path);
    throw syntaxError(path, text, error);
  }
  const keys = Array.isArray(document) && hints.key === undefined ? [undefined] : arrayKeys(document, path, hints);
  const batches = keys.map((key) => {
    const items = (key === undefined ? document : own(document as Record<string, Json>, key)) as readonly Json[];
    return items.map((value, at): Row => {
      if (typeof value === "object") checkNesting(value, `${path}, item ${at + 1}`);
      return { line: at + 1, value, key };
    });
  });
  return { place: path, unit: "item", batches: () => batches };
}

/** `JSON.parse`'s error for a whole file, with its line and without its text. */
export function syntaxError(path: string, text: string, error: unknown): SurelineError {
  const position = positionOf(error);
  const place = position === undefined ? path : `${path}, line ${countLineFeeds(text.slice(0, position)) + 1}`;
  return notJson(place, "Look for a missing quote, comma or bracket, or a comma too many.");
}

function arrayKeys(document: Json, path: string, { key }: RecordHints): readonly string[] {
  const lists = isRecord(document) ? Object.keys(document).filter((name) => Array.isArray(own(document, name))) : [];
  if (lists.length === 0) {
    throw inputError(
      path,
      "it holds no array of rows under a key.",
      "Give an array, or JSONL with a row on each line.",
    );
  }
  if (key === undefined && lists.length > 1) {
    throw inputError(path, `it holds ${lists.length} arrays.`, `Name one as \`key\`. ${suggest("test", lists)}`);
  }
  const keys = [key ?? lists].flat();
  const stray = keys.find((name) => !lists.includes(name));
  if (stray !== undefined) throw inputError(path, `it has no array under ${quoted(stray)}.`, suggest(stray, lists));
  return keys;
}

/** A row lies at most a few levels into its file. The exact limit is checked on what is parsed. */
export function refuseBrackets(text: string, place: string): void {
  if (!isNestedPast(text, 2 * LIMITS.nesting)) return;
  throw inputError(place, `a value is nested more than ${LIMITS.nesting} levels deep.`, "Simplify it.");
}

function parseLine(text: string, path: string, line: number): Json {
  if (text.length > MiB) refuseBrackets(text, `${path}, line ${line}`);
  let value: Json;
  try {
    // Trimming drops the byte-order mark of a file that was appended to another.
    value = parseJson(text.trimStart());
  } catch (error) {
    const position = positionOf(error);
    const place = `${path}, line ${line}${position === undefined ? "" : `, character ${position + 1}`}`;
    throw notJson(place, "Each line must hold one whole JSON value, with no comment, final comma or NaN.");
  }
  if (text.length > 2 * LIMITS.nesting) checkNesting(value, `${path}, line ${line}`);
  return value;
}

function checkNesting(value: Json, place: string): void {
  // The row itself is not a level of its values.
  const problem = jsonProblem(value, -1);
  if (problem) throw inputError(place, `a value ${problem}.`, "Simplify it.");
}

/** The rest of `JSON.parse`'s message may quote the text. */
function positionOf(error: unknown): number | undefined {
  const digits = /JSON at position (\d+)/.exec((error as Error).message)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

function notJson(place: string, remedy: string): SurelineError {
  return inputError(place, "this is not valid JSON.", remedy);
}
