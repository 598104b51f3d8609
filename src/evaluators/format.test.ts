import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { estimateTokens } from "../core/price.js";
import { formatInput } from "./format.js";

describe("formatInput", () => {
  it("puts each field under a heading", () => {
    expect(formatInput({ title: "Hi", turns: ["a", { n: 1n }], tags: new Set(["x"]), gone: undefined })).toEqual({
      text: '## title\nHi\n\n## turns\na\n{"n":"1"}\n\n## tags\n["x"]',
      truncated: false,
    });
    expect(formatInput("just text").text).toBe("just text");
  });

  it("shows only the fields of an input schema, and misses none", () => {
    const input = z.object({ body: z.string().describe("The message"), constructor: z.string().optional() });
    expect(formatInput({ label: "secret", body: "Hi" }, { input }).text).toBe("## body: The message\nHi");
    expect(() => formatInput({ text: "Hi" }, { input })).toThrow('it has no "body"');
  });

  it("drops old items before it cuts text, and keeps the first and the newest", () => {
    const turns = Array.from({ length: 100 }, (_, at) => `turn ${at}`);
    expect(formatInput({ note: "n".repeat(30), turns }, { maxTokens: 36 })).toEqual({
      text: `## note\n${"n".repeat(30)}\n\n## turns\nturn 0\n[... 97 earlier items omitted ...]\nturn 98\nturn 99`,
      truncated: true,
    });
  });

  it("cuts the middle of long fields alike, and leaves short ones", () => {
    const { text } = formatInput({ a: `<${"a".repeat(900)}>`, b: "short", c: "😀".repeat(500) }, { maxTokens: 34 });
    expect(text).toBe(
      "## a\n<aaaaaaaaa[... shortened ...]aaaaaaaaa>\n\n## b\nshort\n\n## c\n😀😀[... shortened ...]😀😀😀",
    );
  });

  it("keeps to any budget, splits no code point, and cuts only when it must", () => {
    const text = fc.string({ unit: "binary", maxLength: 60 });
    const input = fc.dictionary(text, fc.oneof(text, fc.array(text, { maxLength: 30 })), { minKeys: 1, maxKeys: 4 });
    fc.assert(
      fc.property(input, fc.integer({ min: 1, max: 400 }), (value, maxTokens) => {
        const [whole, cut] = [formatInput(value).text, formatInput(value, { maxTokens })];
        expect(estimateTokens(cut.text)).toBeLessThanOrEqual(maxTokens);
        expect(cut.text.isWellFormed()).toBe(true);
        expect(cut.text.includes("\ufffd")).toBe(cut.text.includes("\ufffd") && whole.includes("\ufffd"));
        expect(cut.truncated).toBe(estimateTokens(whole) > maxTokens);
        expect(cut.text === whole).toBe(!cut.truncated);
      }),
      { numRuns: 1500 },
    );
  });

  it("never renders items that no budget could hold", () => {
    let rendered = 0;
    const item = { toJSON: () => `item ${rendered++}` };
    expect(formatInput({ items: new Array(1_000_000).fill(item) }).truncated).toBe(true);
    expect(rendered).toBeLessThan(20_000);
  });

  it("names no key of a cycle", () => {
    const loop = {};
    loop.secret = loop;
    expect(() => formatInput({ loop })).toThrow(/^input: it cannot be written as JSON\.(?!.*secret)/);
  });
});
