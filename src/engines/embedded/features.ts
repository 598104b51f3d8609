import type { Json } from "../../core/json.js";
import { HashTable } from "./hash-table.js";
import { eachToken } from "./tokens.js";

// Saved models hold these hashes: any change to them needs a new version in model-file.ts.

/** A feature is a 32-bit hash whose low three bits are its kind. */
export const KINDS = { word: 1, symbol: 2, bigram: 3, pair: 4, shortGram: 5, longGram: 6, field: 7 } as const;
export type Kind = keyof typeof KINDS;
export const KIND_MASK = 7;

/** Past this many, words give no pairs and no character n-grams, which would multiply the cost of a long text. */
const DETAILED_WORDS = 300;
/** Words this near each other make a pair, in either order. */
const PAIR_REACH = 4;
const LONGEST_GRAM = 5;
const LONGEST_FIELD_VALUE = 32;
const SPACE = 32;

const NOT_ASCII = /[^\0-\x7f]/;
const INVISIBLE = /[\p{Cf}\p{Variation_Selector}]/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;

/** The distinct features of a state. */
export function featuresOf(state: Json): number[] {
  const found = new Found();
  addValue(found, state, 0);
  return found.features;
}

/** Repeats are dropped as they come, so a long text takes only the room of its distinct features. */
class Found {
  /** Shared, since making a table costs more than filling it from a short text. */
  private static readonly seen = new HashTable(1000);
  readonly features: number[] = [];
  words = 0;

  constructor() {
    Found.seen.clear();
  }

  add(hash: number, kind: number): void {
    const feature = (hash & ~KIND_MASK) | kind;
    if (Found.seen.add(feature, 1)) this.features.push(feature);
  }
}

/** `path` is the hash of the keys that lead to the value; 0 at the top. */
function addValue(found: Found, value: Json | undefined, path: number): void {
  if (value === undefined) return;
  if (Array.isArray(value)) {
    for (const item of value) addValue(found, item, path);
  } else if (typeof value === "object" && value !== null) {
    for (const [key, item] of Object.entries(value)) addValue(found, item, hashText(mix(path, 1), key));
  } else {
    const text = normalise(String(value));
    if (typeof value === "string") addText(found, text);
    if (text.length <= LONGEST_FIELD_VALUE && (path !== 0 || typeof value !== "string")) {
      found.add(hashText(path, text), KINDS.field);
    }
    if (typeof value === "number") addMagnitudes(found, value, path);
  }
}

/** Bands of a factor of 2, 4 and 16, so that near numbers share more features than far ones. */
function addMagnitudes(found: Found, value: number, path: number): void {
  const power = Math.floor(Math.log2(Math.abs(value)));
  const signed = mix(path, Math.sign(value));
  for (const shift of [0, 1, 2]) found.add(mix(mix(signed, shift), power >> shift), KINDS.field);
}

function normalise(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  // In scripts without spaces each character is a word, so that bigrams and pairs find the real ones.
  return text.normalize("NFKC").toLowerCase().replace(INVISIBLE, "").replaceAll("’", "'").replace(UNSPACED, " $& ");
}

function addText(found: Found, text: string): void {
  const detailed: number[] = [];
  let previous = 0;
  eachToken(text, (start, end, isWord) => {
    const word = hashText(1, text, start, end);
    found.add(word, isWord ? KINDS.word : KINDS.symbol);
    found.add(mix(mix(2, previous), word), KINDS.bigram);
    previous = word;
    if (found.words++ >= DETAILED_WORDS) return;
    for (let at = Math.max(0, detailed.length - PAIR_REACH); at < detailed.length; at++) {
      found.add(mix(mix(3, Math.min(word, detailed[at]!)), Math.max(word, detailed[at]!)), KINDS.pair);
    }
    addCharacterGrams(found, text, start, end);
    detailed.push(word);
  });
}

/** Of the token with a space on each side. */
function addCharacterGrams(found: Found, text: string, start: number, end: number): void {
  for (let first = start - 1; first < end; first++) {
    let gram = mix(4, first < start ? SPACE : text.charCodeAt(first));
    for (let last = first + 1; last <= end && last < first + LONGEST_GRAM; last++) {
      gram = mix(gram, last === end ? SPACE : text.charCodeAt(last));
      found.add(gram, last - first < 3 ? KINDS.shortGram : KINDS.longGram);
    }
  }
}

function hashText(seed: number, text: string, start = 0, end = text.length): number {
  let hash = seed;
  for (let at = start; at < end; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

function mix(hash: number, value: number): number {
  const mixed = Math.imul(Math.imul(hash, 0x01000193) ^ value, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}
