import fc from "fast-check";
import { expect, it } from "vitest";
import { parseBody } from "./body.js";

it("counts nesting exactly, whatever brackets, quotes and backslashes the strings hold", () => {
  const tricky = fc.string({ unit: fc.constantFrom('"', "\\", "[", "]", "{", "}", "é") });
  const property = fc.property(tricky, fc.integer({ min: 62, max: 67 }), (text, depth) => {
    let value = { [text]: text };
    for (let level = 1; level < depth; level++) value = { before: text, inner: value };
    const parse = () => parseBody(Buffer.from(JSON.stringify(value)));
    if (depth > 64) expect(parse).toThrow(/nested over 64/);
    else expect(parse()).toEqual(value);
  });
  fc.assert(property, { seed: 1 });
});

it("keeps the digits of an integer that a double would round", () => {
  const body =
    '{"a":[12345678901234567891,-9007199254740993,9007199254740991,0.12345678901234567891,"12345678901234567891"]}';
  expect(parseBody(Buffer.from(body))).toEqual({
    a: ["12345678901234567891", "-9007199254740993", 9007199254740991, 0.12345678901234568, "12345678901234567891"],
  });
});
