import { LIMITS } from "./limits.js";

export type Json = string | number | boolean | null | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A property that the object itself holds, so that `constructor` is a name like any other. */
export function own<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Assignment that also works for the key `__proto__`. */
export function put<T>(record: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

const INDEX = /^\d+$/;
const FAR_INDEX = 2 ** 30;

/**
 * An object whose keys list and serialise in the order given. A plain object moves keys such as "10" to the front,
 * and order changes a model's answer.
 */
export function orderedObject<T>(entries: readonly (readonly [string, T])[]): Readonly<Record<string, T>> {
  if (!entries.some(([key]) => INDEX.test(key))) return Object.fromEntries(entries);
  // Given the key "900", V8 makes room for 900 others. One key far out of reach makes it keep a table instead.
  const plain: Record<string, T> = { [FAR_INDEX]: undefined as T };
  delete plain[FAR_INDEX];
  for (const [key, value] of entries) put(plain, key, value);
  const keys = [...new Set(entries.map(([key]) => key))];
  if (Object.keys(plain).every((key, position) => key === keys[position])) return plain;
  return new Proxy(Object.freeze(plain), { ownKeys: () => keys });
}

/** The quote that opens an integer key. Inside a string, a quote follows a backslash. */
const INTEGER_KEY = /(?<!\\)"(?=\d+"\s*:)/g;
/** Finds all of those, and a little more, in a third of the time. */
const LIKELY_INTEGER_KEY = /"\d+"\s*:/;
/** Goes before integer keys while they are parsed. It is random so that no real key starts with it. */
const MARK = `~${Math.random().toString(36)}~`;

const LIKELY_LONG_INTEGER = /[:,[]\s*-?\d{16}/;

/**
 * `JSON.parse` that keeps keys in their written order. An integer that parsing would round, such as a 64-bit id, comes
 * back as text. Throws the `SyntaxError`, which may quote the text. `plain` saves a parse for a caller that has made one.
 */
export function parseJson(written: string, plain = JSON.parse(written) as Json): Json {
  const text = LIKELY_LONG_INTEGER.test(written) ? withLongIntegersQuoted(written) : written;
  // A value too deep to walk is left as it is, for `jsonProblem` to refuse.
  if (LIKELY_INTEGER_KEY.test(text) && jsonProblem(plain) === undefined) {
    return withoutMarks(JSON.parse(text.replace(INTEGER_KEY, `"${MARK}`)) as Json);
  }
  return text === written ? plain : (JSON.parse(text) as Json);
}

function withLongIntegersQuoted(text: string): string {
  const token = /"|-?\d[\d.eE+-]*/g;
  let [quoted, copied] = ["", 0];
  for (let found = token.exec(text); found; found = token.exec(text)) {
    const [number] = found;
    if (number === '"') token.lastIndex = closingQuote(text, found.index) + 1;
    else if (/^-?\d{16,}$/.test(number) && !Number.isSafeInteger(Number(number))) {
      quoted += `${text.slice(copied, found.index)}"${number}"`;
      copied = token.lastIndex;
    }
  }
  return quoted + text.slice(copied);
}

/** Where the JSON string that opens here ends. */
function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function withoutMarks(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutMarks);
  if (!isRecord(value)) return value;
  return orderedObject(Object.entries(value).map(([key, item]) => [key.replace(MARK, ""), withoutMarks(item as Json)]));
}

let lastText = "";
let lastJson = '""';

/** `JSON.stringify` that remembers the last text, since a state is hashed and then sent, perhaps to several engines. */
export function toJson(value: unknown): string {
  if (typeof value !== "string") return JSON.stringify(value);
  if (value !== lastText) [lastText, lastJson] = [value, JSON.stringify(value)];
  return lastJson;
}

/** An escaped backslash, the escapes of a surrogate pair, or the escape of half a pair. */
const SURROGATE_ESCAPE = /\\(?:\\|ud[89ab]..\\ud[c-f]..|ud[89a-f]..)/g;

/** JSON text with U+FFFD for each half of an emoji, for which strict readers refuse the whole text. */
export function wellFormed(json: string): string {
  if (!json.includes("\\ud")) return json;
  return json.replace(SURROGATE_ESCAPE, (sequence) => (sequence.length === 6 ? "\ufffd" : sequence));
}

/** Why a value would not survive being sent as JSON, as the end of a sentence; undefined when it would. */
export function jsonProblem(value: unknown, depth = 0): string | undefined {
  if (typeof value === "string" || typeof value === "boolean" || value === null || value === undefined) return;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : `holds ${value}, which JSON cannot carry`;
  if (typeof value !== "object") return `holds a ${typeof value}, which JSON cannot carry`;
  if (depth >= LIMITS.nesting) return `is nested more than ${LIMITS.nesting} levels deep`;
  if (value instanceof Map || value instanceof Set) return "holds a Map or a Set, which JSON would send as empty";
  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    const problem = jsonProblem(item, depth + 1);
    if (problem !== undefined) return problem;
  }
  return undefined;
}

/** The strings, numbers and booleans inside a value as one text, without its keys. */
export function textOf(value: Json | undefined): string {
  if (value === null || value === undefined) return "";
  if (typeof value !== "object") return String(value);
  return Object.values(value).map(textOf).filter(Boolean).join("\n");
}

/** Undefined for text that is not JSON. The parser's own message would quote the text. */
export function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function parseObject(text: string): Readonly<Record<string, unknown>> | undefined {
  const value = parseIfJson(text);
  return isRecord(value) ? value : undefined;
}

/** Parsing a megabyte of brackets takes fifty times its size, so the depth of a long text is counted first. */
export function isNestedPast(text: string, levels: number): boolean {
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const sign = text[at];
    if (sign === '"') at = closingQuote(text, at);
    else if (sign === "]" || sign === "}") depth--;
    else if ((sign === "[" || sign === "{") && ++depth > levels) return true;
  }
  return false;
}

export function* jsonLines(rows: Iterable<unknown>): Generator<string> {
  for (const row of rows) yield `${JSON.stringify(row)}\n`;
}
