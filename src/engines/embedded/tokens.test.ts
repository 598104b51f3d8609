import fc from "fast-check";
import { expect, test } from "vitest";
import { featuresOf } from "./features.js";
import { eachToken } from "./tokens.js";

const piece = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ unit: "grapheme" }),
  fc.constantFrom(" ", "\u00a0", "\ud83d", "\u0301", "a".repeat(39), "𝐚".repeat(41)),
);

test("cuts text where a regular expression of the same rule does", () => {
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join("");
      const tokens = [];
      eachToken(text, (start, end) => tokens.push(text.slice(start, end)));
      expect(tokens).toEqual(text.match(/[\p{L}\p{N}\p{M}]{1,40}|\S/gu) ?? []);
    }),
  );
});

test("a text's features are distinct, whatever was read before it", () => {
  const short = "my card, my card!";
  const first = featuresOf(short);
  const long = featuresOf(Array.from({ length: 20_000 }, (_, n) => `w${n % 9_000}`).join(" "));
  expect(new Set(long).size).toBe(long.length);
  expect([featuresOf(short), featuresOf(short)]).toEqual([first, first]);
  expect(new Set(first).size).toBe(first.length);
});
