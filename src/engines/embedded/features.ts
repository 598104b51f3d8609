import type { Json } from "../../core/json.js";
import { HashTable } from "./hash-table.js";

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

const TOKEN = /[\p{L}\p{N}\p{M}]{1,40}|\S/gu;
const WORD = /^[\p{L}\p{N}]/u;
const NOT_ASCII = /[^\0-\x7f]/;
const INVISIBLE = /[\p{Cf}\p{Variation_Selector}]/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;

const USUAL_FEATURES = 1000;
const usualSeen = new HashTable(USUAL_FEATURES);

/** The distinct features of a state. */
export function featuresOf(state: Json): number[] {
  const found: Found = { features: [], words: 0 };
  addValue(found, state, 0);
  const { features } = found;
  const seen = features.length <= USUAL_FEATURES ? usualSeen : new HashTable(features.length);
  let distinct = 0;
  for (const feature of features) if (seen.add(feature, 1)) features[distinct++] = feature;
  usualSeen.clear();
  features.length = distinct;
  return features;
}

interface Found {
  readonly features: number[];
  words: number;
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
      found.features.push(tagged(hashText(path, text), KINDS.field));
    }
    if (typeof value === "number") addMagnitudes(found, value, path);
  }
}

/** Bands of a factor of 2, 4 and 16, so that near numbers share more features than far ones. */
function addMagnitudes({ features }: Found, value: number, path: number): void {
  const power = Math.floor(Math.log2(Math.abs(value)));
  const signed = mix(path, Math.sign(value));
  for (const shift of [0, 1, 2]) features.push(tagged(mix(mix(signed, shift), power >> shift), KINDS.field));
}

function normalise(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  // In scripts without spaces each character is a word, so that bigrams and pairs find the real ones.
  return text.normalize("NFKC").toLowerCase().replace(INVISIBLE, "").replaceAll("’", "'").replace(UNSPACED, " $& ");
}

function addText(found: Found, text: string): void {
  const { features } = found;
  const words: number[] = [];
  for (const token of text.match(TOKEN) ?? []) {
    const word = hashText(1, token);
    features.push(tagged(word, token.length > 2 || WORD.test(token) ? KINDS.word : KINDS.symbol));
    features.push(tagged(mix(mix(2, words.at(-1) ?? 0), word), KINDS.bigram));
    if (found.words++ < DETAILED_WORDS) {
      for (let at = Math.max(0, words.length - PAIR_REACH); at < words.length; at++) {
        features.push(tagged(mix(mix(3, Math.min(word, words[at]!)), Math.max(word, words[at]!)), KINDS.pair));
      }
      addCharacterGrams(features, token);
    }
    words.push(word);
  }
}

/** Of the token with a space on each side. */
function addCharacterGrams(features: number[], token: string): void {
  const { length } = token;
  for (let start = -1; start < length; start++) {
    let gram = mix(4, start < 0 ? SPACE : token.charCodeAt(start));
    for (let end = start + 1; end <= length && end < start + LONGEST_GRAM; end++) {
      gram = mix(gram, end === length ? SPACE : token.charCodeAt(end));
      features.push(tagged(gram, end - start < 3 ? KINDS.shortGram : KINDS.longGram));
    }
  }
}

function tagged(hash: number, kind: number): number {
  return (hash & ~KIND_MASK) | kind;
}

function hashText(seed: number, text: string): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

function mix(hash: number, value: number): number {
  const mixed = Math.imul(Math.imul(hash, 0x01000193) ^ value, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}
