import fc from "fast-check";
import { expect, it } from "vitest";
import { linkedUnits, splitUnits } from "./split.js";

it("links rows through a chain of shared keys", () => {
  const units = linkedUnits(["a", "b", "c", "b", "d"], [undefined, undefined, "g", "g", undefined]);
  expect([...units]).toEqual([0, 1, 1, 1, 2]);
});

it("never lets a state or a group straddle a split", () => {
  const key = fc.option(fc.constantFrom(..."abcdefghijkl"), { nil: undefined });
  fc.assert(
    fc.property(fc.array(fc.tuple(key, key)), fc.nat(), (rows, seed) => {
      const columns = [0, 1].map((column) => rows.map((row) => row[column]));
      const parts = splitUnits(linkedUnits(columns[0], columns[1]), { shares: [1, 1, 1], seed });
      for (const keys of columns) {
        for (const [row, name] of keys.entries()) if (name) expect(parts[row]).toBe(parts[keys.indexOf(name)]);
      }
    }),
  );
});

it("gives each stratum its share of each part", () => {
  const strata = Array.from({ length: 1000 }, (_, row) => row % 10);
  const parts = splitUnits([...strata.keys()], { shares: [4, 1], strata, seed: 3 });
  for (let stratum = 0; stratum < 10; stratum++) {
    expect(strata.filter((value, row) => value === stratum && parts[row] === 1)).toHaveLength(20);
  }
});
