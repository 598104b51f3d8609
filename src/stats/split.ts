import { seededRandom, shuffle } from "./random.js";

type Keys = readonly (string | undefined)[];

/**
 * Numbers the rows so that those sharing a key in any column, even through other rows, share a number.
 * Numbers run from 0 in order of first appearance. An undefined key links nothing.
 */
export function linkedUnits(...columns: readonly [Keys, ...Keys[]]): Int32Array {
  const parents = Int32Array.from(columns[0], (_, row) => row);
  const rootOf = (start: number): number => {
    let row = start;
    while (parents[row] !== row) row = parents[row] = parents[parents[row]!]!;
    return row;
  };
  for (const keys of columns) {
    const firstRows = new Map<string, number>();
    for (let row = 0; row < keys.length; row++) {
      const key = keys[row];
      if (key === undefined) continue;
      const first = firstRows.get(key) ?? row;
      if (first === row) firstRows.set(key, row);
      const [a, b] = [rootOf(first), rootOf(row)];
      parents[Math.max(a, b)] = Math.min(a, b);
    }
  }
  const units = new Int32Array(parents.length);
  let count = 0;
  for (let row = 0; row < units.length; row++) units[row] = rootOf(row) === row ? count++ : units[rootOf(row)]!;
  return units;
}

export interface SplitOptions {
  /** The size of each part, in any unit: `[4, 1]` holds out a fifth. */
  readonly shares: readonly number[];
  /** A label for each row, to spread evenly over the parts. A unit takes that of its first row. */
  readonly strata?: ArrayLike<string | number | undefined>;
  readonly seed?: number;
}

/** The part that each row goes to. Rows of one unit, as `linkedUnits` numbers them, stay together. */
export function splitUnits(units: ArrayLike<number>, { shares, strata, seed = 0 }: SplitOptions): Int32Array {
  const sizes: number[] = [];
  const byStratum = new Map<unknown, number[]>();
  for (let row = 0; row < units.length; row++) {
    const unit = units[row]!;
    if (sizes[unit] === undefined) {
      const members = byStratum.get(strata?.[row]);
      if (members) members.push(unit);
      else byStratum.set(strata?.[row], [unit]);
    }
    sizes[unit] = (sizes[unit] ?? 0) + 1;
  }

  // Dealing stratum after stratum to the emptiest part balances the parts and each stratum at once.
  const random = seededRandom(seed);
  const filled = shares.map(() => 0);
  const fullness = (part: number): number => (filled[part]! + 0.5) / shares[part]!;
  const partOfUnit = new Int32Array(sizes.length);
  for (const members of shuffle([...byStratum.values()], random)) {
    for (const unit of shuffle(members, random)) {
      let emptiest = 0;
      for (let part = 1; part < shares.length; part++) if (fullness(part) < fullness(emptiest)) emptiest = part;
      partOfUnit[unit] = emptiest;
      filled[emptiest]! += sizes[unit]!;
    }
  }
  return Int32Array.from(units, (unit) => partOfUnit[unit]!);
}
