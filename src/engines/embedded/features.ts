import { type Json, textOf } from "../../core/json.js";

/** Hashes of a text's n-grams, with repeats: even for words, odd for characters. */
export function featuresOf(state: Json | undefined): Int32Array {
  const hashes: number[] = [];
  let previous = 0;
  for (const word of textOf(state)
    .normalize("NFKC")
    .toLowerCase()
    .match(/[\p{L}\p{N}\p{M}]+|\S/gu) ?? []) {
    const padded = ` ${word} `;
    let whole = 1;
    for (let start = 0; start < padded.length; start++) {
      whole = mix(whole, padded.charCodeAt(start));
      let gram = mix(2, padded.charCodeAt(start));
      for (let end = start + 1; end < Math.min(start + 5, padded.length); end++) {
        gram = mix(gram, padded.charCodeAt(end));
        hashes.push(gram | 1);
      }
    }
    hashes.push(whole & ~1, mix(mix(3, previous), whole) & ~1);
    previous = whole;
  }
  return Int32Array.from(hashes);
}

function mix(hash: number, value: number): number {
  const mixed = Math.imul(Math.imul(hash, 0x01000193) ^ value, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}
