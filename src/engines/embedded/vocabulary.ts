import type { Json } from "../../core/json.js";
import { featuresOf } from "./features.js";
import type { Vector } from "./linear.js";

export interface Vocabulary {
  readonly hashes: Int32Array;
  /** Inverse document frequency, for each hash. */
  readonly rarities: Float32Array;
}

export function fitVocabulary(texts: readonly Json[]): Vocabulary {
  const counts = new Map<number, number>();
  for (const text of texts) for (const hash of new Set(featuresOf(text))) counts.set(hash, (counts.get(hash) ?? 0) + 1);
  const rarities = Float32Array.from(counts.values(), (count) => 1 + Math.log((1 + texts.length) / (1 + count)));
  return { hashes: Int32Array.from(counts.keys()), rarities };
}

export function vectoriser({ hashes, rarities }: Vocabulary): (text: Json) => Vector {
  const positions = new Map(Array.from(hashes, (hash, at) => [hash, at]));
  return (text) => {
    const known = [...new Set(featuresOf(text))].filter((hash) => positions.has(hash));
    const columns = Int32Array.from(known, (hash) => positions.get(hash)!);
    const squares = [0, 0];
    for (const column of columns) squares[hashes[column]! & 1]! += 2 * rarities[column]! ** 2;
    return {
      columns,
      values: Float32Array.from(columns, (at) => rarities[at]! / Math.sqrt(squares[hashes[at]! & 1]!)),
    };
  };
}
