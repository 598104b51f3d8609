import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { parseHTML } from "linkedom";
import { expect, it } from "vitest";
import { placeLabels } from "./charts/labels.js";
import { csvCell } from "./exports/csv.js";
import { markdownTable, markdownText } from "./markdown.js";
import { html } from "./page/html.js";
import { boundPercent, probabilityText } from "./words.js";

const SEEDED = { seed: 1, numRuns: 300 };
const awkward = fc.string({ unit: fc.constantFrom(..."<>&\"'`|\\=+-@;,#*_[]()a1 ") });

it("keeps any value text in an element and in an attribute", () => {
  const property = fc.property(awkward, (value) => {
    const element = parseHTML(html`<p title="${value}">${value}</p>`.markup).document.querySelector("p");
    expect([element.textContent, element.getAttribute("title"), element.children.length]).toEqual([value, value, 0]);
  });
  fc.assert(property, SEEDED);
});

it("writes CSV cells that read back whole and start no formula", () => {
  const property = fc.property(awkward, (value) => {
    const [[, cell]] = parse(`x,${csvCell(value)}\r\n`);
    expect([value, `'${value}`]).toContain(cell);
    if (Number.isNaN(Number(cell))) expect(cell).not.toMatch(/^\s*[=+\-@]/);
  });
  fc.assert(property, SEEDED);
  expect(["-3", "-3+cmd", "\t=1", "＝1", null].map(csvCell)).toEqual(["-3", "'-3+cmd", `"'\t=1"`, "'＝1", ""]);
});

it.each([
  ["![x](http://a.test)", "!\\[x\\](http\\://a.test)"],
  ["<b>*a*</b> `b` $c$", "\\<b\\>\\*a\\*\\</b\\> \\`b\\` \\$c\\$"],
  ["__proto__ card_lost", "\\_\\_proto\\_\\_ card_lost"],
  ["@team #12", "@\u2060team \\#\u206012"],
  ["1. one\n# two", "1\\. one\\\\n\\# two"],
  ["- item", "\\- item"],
])("keeps %j text in Markdown", (text, escaped) => {
  expect(markdownText(text)).toBe(escaped);
});

it("keeps a Markdown table's columns, whatever its cells hold", () => {
  const property = fc.property(awkward, (value) => {
    const row = markdownTable(["a", "b"], [[value, value]]).split("\n")[2];
    expect(row.replace(/\\./g, "").split("|")).toHaveLength(4);
  });
  fc.assert(property, SEEDED);
});

it("never rounds a probability up to 1", () => {
  expect([1, 0.9, 0.67374, 0.9999971].map(probabilityText)).toEqual(["1.00", "0.90", "0.6737", "0.9999971"]);
});

it("rounds a promise only in the direction that keeps it true", () => {
  expect([0.07, 0.060512].map((share) => boundPercent(share, Math.ceil))).toEqual(["7%", "6.06%"]);
  expect([0.57, 0.902499].map((share) => boundPercent(share, Math.floor))).toEqual(["57%", "90.24%"]);
});

it("finds room for the labels of twelve marks on one spot", () => {
  const marks = Array.from({ length: 12 }, (_, n) => ({
    x: 480,
    y: 200,
    radius: 8,
    name: `engine-${n}`,
    detail: "ECE",
  }));
  const boxes = placeLabels(marks, { left: 0, right: 960, top: 0, bottom: 400 });
  const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  expect(boxes.filter((a) => boxes.some((b) => meet(a, b)))).toEqual([]);
});
