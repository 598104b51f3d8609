import fc from "fast-check";
import { expect, it } from "vitest";
import { HashTable } from "./hash-table.js";
import { scoreInto, WeightsBuilder } from "./weights.js";

const WIDTH = 9;
const amount = fc.integer({ min: 1, max: 4 });
const vectors = fc
  .uniqueArray(fc.tuple(fc.nat(WIDTH - 1), amount), { selector: ([column]) => column })
  .map((pairs) => ({ columns: Int32Array.from(pairs, ([at]) => at), values: Float32Array.from(pairs, ([, v]) => v) }));

it("scores as a plain matrix does, while columns grow, move and fill", () => {
  const move = fc.tuple(vectors, fc.array(fc.tuple(fc.nat(), fc.integer({ min: -3, max: 3 })), { maxLength: 5 }));
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 90 }),
      fc.array(move, { size: "medium" }),
      vectors,
      (classes, moves, asked) => {
        const builder = new WeightsBuilder(WIDTH, classes);
        const matrix = Array.from({ length: classes }, () => Array(WIDTH).fill(0));
        for (const [vector, changes] of moves) {
          builder.add(
            vector,
            changes.map(([label]) => label % classes),
            changes.map(([, multiple]) => multiple),
          );
          for (const [label, multiple] of changes) {
            for (const [at, column] of vector.columns.entries())
              matrix[label % classes][column] += multiple * vector.values[at];
          }
        }
        const expected = matrix.map((row) =>
          asked.columns.reduce((sum, column, at) => sum + row[column] * asked.values[at], 0),
        );
        expect([...scoreInto(new Float64Array(classes), builder.weights, asked)]).toEqual(expected);

        // Rounding moves each weight by less than a tenth of the typical one.
        const sizes = matrix.flat().filter(Boolean).map(Math.abs);
        const typical = sizes.reduce((sum, size) => sum + size / sizes.length, 0);
        const slack = asked.values.reduce((sum, value) => sum + (value * typical) / 10, 0);
        const rounded = scoreInto(new Float64Array(classes), builder.finish(), asked);
        expect(expected.every((score, label) => Math.abs(rounded[label] - score) <= slack)).toBe(true);
      },
    ),
  );
});

it("counts keys as a Map does", () => {
  const keys = fc.array(fc.oneof(fc.integer().filter(Boolean), fc.integer({ min: 1, max: 30 })), { size: "medium" });
  fc.assert(
    fc.property(keys, (list) => {
      const [table, map] = [new HashTable(0), new Map()];
      for (const key of list) {
        expect(table.add(key, 1)).toBe(!map.has(key));
        map.set(key, (map.get(key) ?? 0) + 1);
      }
      table.keepAbove(1);
      for (const [key, count] of map) expect(table.get(key)).toBe(count > 1 ? count : 0);
    }),
  );
});
