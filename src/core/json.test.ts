import fc from "fast-check";
import { expect, it } from "vitest";
import { jsonProblem, parseJson } from "./json.js";

it("keeps integer-like keys and __proto__ where they were written", () => {
  const text = '{"b":1,"10":{"2":"\\"7\\": x","1":[{"z":0,"0":0}]},"__proto__":{"a":1},"2":null}';
  expect(JSON.stringify(parseJson(text))).toBe(text);
});

it("reads the same values as JSON.parse", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const text = `{"x":0,"1" : ${JSON.stringify(value)}}`;
      expect(JSON.parse(JSON.stringify(parseJson(text)))).toEqual(JSON.parse(text));
    }),
  );
});

it("keeps the digits of a 64-bit id", () => {
  const text = '{"id": 9007199254740993, "note": "a \\": 9007199254740993", "share": [0.12345678901234568, 1e21]}';
  expect(parseJson(text)).toEqual({ ...JSON.parse(text), id: "9007199254740993" });
});

it("finds what JSON would silently change", () => {
  expect(jsonProblem({ a: [1, Number.NaN] })).toMatch("NaN");
  expect(jsonProblem({ a: new Map() })).toMatch("Map");
  expect(jsonProblem(parseJson(`{"1":${"[".repeat(100_000)}${"]".repeat(100_000)}}`))).toMatch("nested");
});

it("keeps the order beside a string of millions of escapes", () => {
  expect(Object.keys(parseJson(`{"b":"${"\\n".repeat(12e6)}","a\\"1":0,"1":2}`))).toEqual(["b", 'a"1', "1"]);
});
