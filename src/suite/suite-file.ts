import { type Document, isMap, isNode, isPair, isScalar, isSeq, Lexer, LineCounter, parseDocument, visit } from "yaml";
import { inputError } from "../core/errors.js";
import { orderedObject } from "../core/json.js";
import { LIMITS } from "../core/limits.js";
import { quoted } from "../core/nearest.js";
import { MiB } from "../core/units.js";
import { type KeyPath, keyPathText, type Locate } from "./check-config.js";

/** Settings that hold names and labels, where YAML must not turn `007` into 7 or `1.0` into 1. */
const SPELLED = new Set(["criteria", "yes_label", "no_label", "expected", "acceptable", "eligible"]);
const TEXTS = new Set(["name", "model", "deployment", "sheet", "key", "path", "instructions", "price_checked_at"]);
const NAMES = new Set(["id", "group", "kind"]);
const MOST_ALIASES = 1_000;
/** Values and characters, once aliases are written out. */
const MOST_EXPANDED = 32 * MiB;

/** Reads a suite's YAML or JSON. Keys keep their spelling and order. */
export function parseSuiteFile(text: string, path: string): { config: unknown; locate: Locate } {
  const lineCounter = new LineCounter();
  const at = (offset: number): string => `${path}, line ${lineCounter.linePos(offset).line}`;
  // The library's own check for repeated keys is quadratic, and its pretty errors quote the text.
  const options = { lineCounter, stringKeys: true, merge: true, uniqueKeys: false, prettyErrors: false };
  const document = withinLimits(path, () => parseDocument(bounded(text), options));
  const [error] = document.errors;
  if (error) {
    const cause = error.code.toLowerCase().replaceAll("_", " ");
    const remedy = 'Indent with spaces, close every quote and bracket, and put quotes around text that holds ": ".';
    throw inputError(at(error.pos[0]), `this is not valid YAML (${cause}).`, remedy);
  }
  if (!isMap(document.contents)) {
    throw inputError(path, "it holds no settings.", "Start with a line such as `cases: cases.csv`.");
  }
  const config = withinLimits(path, () => {
    keepSpellings(document, at);
    return plain(document.toJS({ mapAsMap: true, maxAliasCount: MOST_ALIASES }), { left: MOST_EXPANDED }, 0);
  });
  return { config, locate: (keys) => [at(offsetOf(document, keys)), keyPathText(keys)].filter(Boolean).join(", ") };
}

function withinLimits<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof RangeError || error instanceof ReferenceError)) throw error;
    const problem = `it is nested more than ${LIMITS.nesting} levels deep, or its aliases expand too far or lead nowhere.`;
    throw inputError(path, problem, "Write the values out plainly, with quotes around text that starts with *.");
  }
}

/** Parsing takes long on deep nesting and on many aliases, so tokens are counted first. */
function bounded(text: string): string {
  let brackets = 0;
  let dashes = 0;
  let aliases = 0;
  for (const token of new Lexer().lex(text)) {
    if (token === "[" || token === "{") brackets++;
    else if (token === "]" || token === "}") brackets--;
    else if (token === "-" || token === "?") dashes++;
    else if (token === "\n") dashes = 0;
    else if (token.startsWith("*")) aliases++;
    if (brackets > LIMITS.nesting || (brackets === 0 && dashes > LIMITS.nesting) || aliases > MOST_ALIASES)
      throw new RangeError();
  }
  return text;
}

function keepSpellings(document: Document, at: (offset: number) => string): void {
  visit(document, {
    Map(_, map, ancestors) {
      if (ancestors.length > 2 * LIMITS.nesting) throw new RangeError();
      const seen = new Set<unknown>();
      for (const { key } of map.items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) {
          throw inputError(at(key.range?.[0] ?? 0), `the key ${quoted(String(key.value))} is repeated.`, "Remove one.");
        }
        seen.add(key.value);
      }
    },
    Scalar(role, scalar, ancestors) {
      if (role === "key" || typeof scalar.value === "string") return;
      const keys = ancestors.filter(isPair).map(({ key }) => String(key));
      const listed = isSeq(ancestors.at(-1)) && keys.at(-1) === "criteria" && isPair(ancestors.at(-2));
      if (scalar.value === null ? listed : isSpelled(keys, typeof scalar.value, isSeq(ancestors[3])))
        scalar.value = scalar.source;
    },
  });
}

function isSpelled(keys: readonly string[], type: string, inline: boolean): boolean {
  const [section, second = "", third = ""] = keys;
  if (section === "notes") return true;
  // Under `cases`, a mapping's `acceptable: 3` is a position, and an inline case's is a label.
  if (section === "cases" || section === "train")
    return inline ? SPELLED.has(second) || NAMES.has(second) : TEXTS.has(second);
  if (section === "questions" && SPELLED.has(third)) return keys.length <= 4;
  return type === "number" && keys.length <= 3 && keys.length !== 2 && TEXTS.has(keys.at(-1)!);
}

function plain(value: unknown, budget: { left: number }, depth: number): unknown {
  budget.left -= typeof value === "string" ? value.length + 16 : 16;
  if (budget.left < 0 || depth > LIMITS.nesting) throw new RangeError();
  if (Array.isArray(value)) return value.map((item) => plain(item, budget, depth + 1));
  if (!(value instanceof Map)) return value;
  return orderedObject([...value].map(([key, item]) => [String(key), plain(item, budget, depth + 1)]));
}

/** Where the last key that exists along a path is written. */
function offsetOf(document: Document, keys: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of keys) {
    const pair = isMap(node) ? node.items.find((item) => String(item.key) === String(key)) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const written = pair?.key ?? node;
    if (!isNode(written)) break;
    offset = written.range?.[0] ?? offset;
  }
  return offset;
}
