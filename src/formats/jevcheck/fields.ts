import { inputError } from "../../core/errors.js";
import { mebibytes } from "../../core/format.js";
import { isRecord } from "../../core/json.js";
import { quoted, suggest } from "../../core/nearest.js";
import { MiB } from "../../core/units.js";
import { fileSize, WHOLE_FILE_BYTES } from "../records/index.js";
import { refuseBrackets, syntaxError } from "../records/json.js";
import { readText } from "../records/text.js";
import { isScalar, numberOf, yesOrNo } from "../records/values.js";

// Checked by hand, since loading a schema library takes longer than judging a small contract.

export type Fields = Readonly<Record<string, unknown>>;

/** Spelled out only when there is an error to report. */
export type Place = () => string;

export async function readDocument(path: string, parse: (text: string) => unknown): Promise<unknown> {
  if ((await fileSize(path)) > WHOLE_FILE_BYTES) {
    throw inputError(path, `it is over ${mebibytes(WHOLE_FILE_BYTES)}.`, "Split the contract.");
  }
  const text = await readText(path);
  if (text.length > MiB) refuseBrackets(text, path);
  try {
    return parse(text);
  } catch (error) {
    throw syntaxError(path, text, error);
  }
}

/** An object that has no key outside `allowed`, when that is given. */
export function objectAt(value: unknown, place: Place, allowed?: readonly string[]): Fields {
  if (!isRecord(value)) {
    throw inputError(place(), value === undefined ? "it is missing." : "it is not an object.", "Write it as { … }.");
  }
  const stray = allowed && Object.keys(value).find((key) => !allowed.includes(key));
  if (stray !== undefined) throw inputError(place(), `unknown key ${quoted(stray)}.`, suggest(stray, allowed!));
  return value;
}

export const SHARE = { least: 0, most: 1, words: "a number from 0 to 1" };
export const DISTANCE = { least: 0, most: Number.MAX_VALUE, words: "a number from 0" };
export const FINITE = { least: -Number.MAX_VALUE, most: Number.MAX_VALUE, words: "a number" };

/** Null when absent. As in jevcheck, a number may stand in quotes. */
export function numberAt(fields: Fields, key: string, range: typeof SHARE, place: Place): number | null {
  const given = fields[key] ?? null;
  if (given === null) return null;
  const value = numberOf(given);
  if (value !== undefined && value >= range.least && value <= range.most) return value;
  throw inputError(place(), `${quoted(key)} is not ${range.words}.`, "Correct it.");
}

export function booleanAt(fields: Fields, key: string, place: Place): boolean | null {
  const given = fields[key] ?? null;
  if (given === null || typeof given === "boolean") return given;
  const value = isScalar(given) ? yesOrNo(String(given)) : undefined;
  if (value === undefined) throw inputError(place(), `${quoted(key)} is neither true nor false.`, "Correct it.");
  return value;
}

export function textAt(fields: Fields, key: string, place: Place): string | null {
  const given = fields[key] ?? null;
  if (given === null || typeof given === "string") return given;
  throw inputError(place(), `${quoted(key)} is not text.`, "Put it in double quotes.");
}

export function required<T>(value: T | null, key: string, place: Place): T {
  if (value === null) throw inputError(place(), `${quoted(key)} is missing.`, "Add it.");
  return value;
}
