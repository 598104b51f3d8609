import type { Json } from "../../core/json.js";
import { featuresOf, KIND_MASK, KINDS, type Kind } from "./features.js";
import { HashTable } from "./hash-table.js";
import type { Vector } from "./weights.js";

/** The features that have a column. */
export interface Vocabulary {
  readonly features: Int32Array;
  /** For each feature, the number of texts that hold it. */
  readonly counts: Int32Array;
  readonly texts: number;
}

/** Among this many, features seen once are half the columns and add next to nothing. */
const MANY_TEXTS = 5000;
const MOST_COLUMNS = 2 ** 19;
const MOST_COUNTED = 2 ** 22;

/** Keeps the most frequent features. */
export function fitVocabulary(texts: readonly Json[]): Vocabulary {
  const table = new HashTable(1000);
  for (const text of texts) {
    for (const feature of featuresOf(text)) table.add(feature, 1);
    if (table.size > MOST_COUNTED * 0.9) trim(table, MOST_COUNTED / 2);
  }
  if (texts.length > MANY_TEXTS) table.keepAbove(1);
  trim(table, MOST_COLUMNS);
  // Frequent features first: the weights that are read most then lie together in memory.
  const ordered = new Float64Array(table.size);
  let size = 0;
  table.forEach((feature, count) => {
    ordered[size++] = (feature >>> 0) - Math.min(count, 2 ** 20) * 2 ** 32;
  });
  const features = new Int32Array(ordered.sort());
  return { features, counts: features.map((feature) => table.get(feature)), texts: texts.length };
}

function trim(table: HashTable, most: number): void {
  if (table.size <= most) return;
  const counts = new Int32Array(table.size);
  let size = 0;
  table.forEach((_, count) => {
    counts[size++] = count;
  });
  table.keepAbove(counts.sort()[size - most - 1]!);
}

/** How features become values. */
export interface Weighting {
  /** Kinds that are scaled together to a squared length of `share`, each with its weight. Others are ignored. */
  readonly blocks: readonly { readonly share: number; readonly kinds: Readonly<Partial<Record<Kind, number>>> }[];
  /** A feature's worth when `count` of `texts` hold it. */
  rarity(count: number, texts: number): number;
}

/** Features without a column still count in a vector's length, so an unfamiliar text gets weak scores. */
export function vectoriser(
  { features, counts, texts }: Vocabulary,
  weighting: Weighting,
): (features: readonly number[]) => Vector {
  const columnsFromOne = new HashTable(features.length);
  for (let column = 0; column < features.length; column++) columnsFromOne.add(features[column]!, column + 1);
  const blockOf = new Uint8Array(KIND_MASK + 1);
  const weightOf = new Float64Array(KIND_MASK + 1);
  weighting.blocks.forEach(({ kinds }, block) => {
    for (const [kind, weight] of Object.entries(kinds)) {
      blockOf[KINDS[kind as Kind]] = block;
      weightOf[KINDS[kind as Kind]] = weight;
    }
  });
  const rarities = new Float32Array(counts).map((count) => weighting.rarity(count, texts));
  const rarest = weighting.rarity(1, texts);
  const scales = new Float64Array(weighting.blocks.length);

  return (found) => {
    const known: number[] = [];
    scales.fill(0);
    for (const feature of found) {
      const kind = feature & KIND_MASK;
      if (weightOf[kind] === 0) continue;
      const column = columnsFromOne.get(feature) - 1;
      const value = weightOf[kind]! * (column < 0 ? rarest : rarities[column]!);
      scales[blockOf[kind]!]! += value * value;
      if (column >= 0 && value > 0) known.push((column << 3) | kind);
    }
    weighting.blocks.forEach(({ share }, block) => {
      scales[block] = Math.sqrt(share / scales[block]!);
    });
    // Node cuts small buffers from a pool, which is far quicker than a new ArrayBuffer each.
    const { buffer, byteOffset } = Buffer.allocUnsafe(8 * known.length);
    const columns = new Int32Array(buffer, byteOffset, known.length);
    const values = new Float32Array(buffer, byteOffset + 4 * known.length, known.length);
    for (let at = 0; at < known.length; at++) {
      const kind = known[at]! & KIND_MASK;
      columns[at] = known[at]! >> 3;
      values[at] = weightOf[kind]! * rarities[columns[at]!]! * scales[blockOf[kind]!]!;
    }
    return { columns, values };
  };
}
