import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { sureline } from "../../../test/cli.js";
import { scratch } from "../../../test/scratch.js";
import { SurelineError } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";
import { type RecordHints, readRecords } from "./index.js";
import { decimalMarkOf, numberOf } from "./values.js";

async function read(name: string, content: string | Uint8Array, hints: RecordHints = { names: ["text", "label"] }) {
  const records = await readRecords(join(scratch({ [name]: content }), name), hints);
  const rows: unknown[][] = [];
  const lines: number[] = [];
  await records.each((row) => {
    rows.push(records.columns.map((column) => column.read(row)));
    lines.push(row.line);
  });
  return { names: records.columns.map(({ ref }) => ref), rows, lines, records };
}

const refusal = (...args: Parameters<typeof read>) =>
  read(...args).then(
    () => "accepted",
    (error) => (error instanceof SurelineError ? error.message : Promise.reject(error)),
  );

const CLEAN = 'text,label\n"Hello, you",a\n"Say ""hi""",b\n"Two\nlines",a\nCafé 😀,b\n';
const ROWS = [
  ["Hello, you", "a"],
  ['Say "hi"', "b"],
  ["Two\nlines", "a"],
  ["Café 😀", "b"],
];
const separated = (mark: string) => CLEAN.replace(/,(?=label|[ab]\n)/g, mark);
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

describe("a table as people save it gives the clean file's rows", () => {
  it.each<[string, string, string | Uint8Array]>([
    ["clean", "a.csv", CLEAN],
    ["semicolons", "a.csv", separated(";")],
    ["tabs in a .csv", "a.csv", separated("\t")],
    ["commas in a .txt", "a.txt", CLEAN],
    ["a space after each comma", "a.csv", separated(", ")],
    ["a byte-order mark", "a.csv", `\ufeff${CLEAN}`],
    ["CRLF", "a.csv", CLEAN.replaceAll("\n", "\r\n")],
    ["CR", "a.csv", CLEAN.replaceAll("\n", "\r")],
    ["no final line feed", "a.csv", CLEAN.trimEnd()],
    ["Excel's Unicode text", "a.txt", utf16(separated("\t").replaceAll("\n", "\r\n"))],
    ["big-endian UTF-16", "a.csv", utf16(CLEAN).swap16()],
    ["blank rows", "a.csv", `\n${CLEAN.replace(",b\n", ",b\n\n,\n  \n")},\n`],
    ["a title", "a.csv", `Labels for May\n\n${CLEAN}`],
    ["a padded title", "a.csv", `Labels for May,\n,\n${CLEAN}`],
    ["a title as wide as the table", "a.csv", `Exported by,Ana\n${CLEAN}`],
    ["Excel's sep line", "a.csv", `sep=;\n${separated(";")}`],
    ["a repeated header", "a.csv", CLEAN.replace(",b\n", ",b\ntext,label\n")],
    ["a spare separator", "a.csv", CLEAN.replace(",b\n", ",b,\n")],
  ])("%s", async (_, name, content) => {
    expect(await read(name, content)).toMatchObject({ names: ["text", "label"], rows: ROWS });
  });

  it("takes no encoding from what the text says, and keeps a replacement mark that is really there", async () => {
    const cell = "<meta charset=latin1> café \ufffd";
    expect((await read("a.csv", `text,label\n${cell},a\n`)).rows).toEqual([[cell, "a"]]);
  });

  it("numbers rows by the line they start on", async () => {
    expect((await read("a.csv", `Title\n\n${CLEAN}`)).lines).toEqual([4, 5, 6, 8]);
  });

  it("finds a column whatever its case and spacing, but not one of two", async () => {
    const { records } = await read("a.csv", "Text , True Label,x,X\na,b,c,d\n");
    expect(["text", "true_label", "X", 2].map((ref) => records.find(ref)?.read(records.sample[0]))).toEqual([
      ..."abdb",
    ]);
    const twice = await read("a.csv", "text,label,label\na,b,c\n");
    expect(() => twice.records.find("label")).toThrow('2 columns are named "label"');
  });

  it("takes quotes in a TSV as text when they are not quoting", async () => {
    const rows = async (text: string) => (await read("a.tsv", `label\ttext\n${text}`)).rows.map(([, cell]) => cell);
    expect(await rows('a\t"Hi" she said\nb\t"Whole"\n')).toEqual(['"Hi" she said', '"Whole"']);
    expect(await rows('a\t"opens\nb\tbetween\na\tcloses"\n')).toEqual(['"opens', "between", 'closes"']);
    expect(await rows('a\t"never closed\nb\tnext\n')).toEqual(['"never closed', "next"]);
  });

  it("tells data from a header", async () => {
    expect((await read("a.csv", "hi,spam\nyo,ham\nwin,spam\n")).names).toEqual([1, 2]);
    expect((await read("a.csv", "text,spam\nyo,ham\nwin,spam\n")).names).toEqual(["text", "spam"]);
    expect((await read("a.csv", "hi,x\nyo,y\n", { mapped: [1, 2] })).rows).toHaveLength(2);
    expect((await read("a.csv", CLEAN, { mapped: [1, 2], header: true })).rows).toEqual(ROWS);
    expect(await refusal("a.csv", CLEAN, { mapped: [1, 2], names: ["text"] })).toMatch(/line 1.*`header: true`/);
  });
});

describe("JSON", () => {
  it("keeps keys in order, and reads paths and keys that come late", async () => {
    const filler = '{"a":{"b":1}}\n'.repeat(600);
    const { records, lines } = await read("a.jsonl", `\n{"a":{"z":1,"10":2,"b":3}}\r\n${filler}{"late":1}`);
    expect(JSON.stringify(records.sample[0].value)).toBe('{"a":{"z":1,"10":2,"b":3}}');
    expect(records.find("a.b")?.read(records.sample[0])).toBe(3);
    expect([lines[0], lines.at(-1)]).toEqual([2, 603]);
    expect((await records.require("late", "x")).ref).toBe("late");
    await expect(records.require("constructor", "x")).rejects.toThrow('no column "constructor"');
  });

  it("reads an array, the arrays under keys, and either form under the other's name", async () => {
    const rows = async (...args: Parameters<typeof read>) => (await read(...args)).rows.flat();
    expect(await rows("a.json", '[{"a":1},{"a":2}]')).toEqual([1, 2]);
    expect(await rows("a.json", '{"version":1,"data":[{"a":1}]}')).toEqual([1]);
    expect(await rows("a.json", '{"x":[[1]],"y":[[2]]}', { key: ["y", "x"] })).toEqual([2, 1]);
    expect(await rows("a.json", '{"a":1}\n{"a":2}\n')).toEqual([1, 2]);
    expect(await rows("a.jsonl", '[\n{"a":1},\n{"a":2}]')).toEqual([1, 2]);
  });
});

function workbook(sheets: Record<string, string>, extra: Record<string, Uint8Array> = {}, merges = ""): Uint8Array {
  const names = Object.keys(sheets);
  const type = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const listed = names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="s${at}"/>`);
  const kinds = names.map((name) => (name === "chart" ? "chartsheet" : "worksheet"));
  const links = kinds.map((kind, at) => `<Relationship Id="s${at}" Type="${type}/${kind}" Target="s${at}.xml"/>`);
  const parts = names.map((name, at) => [
    `xl/s${at}.xml`,
    `<worksheet><sheetData>${sheets[name]}</sheetData>${merges}</worksheet>`,
  ]);
  parts.push(["xl/workbook.xml", `<workbook xmlns:r="${type}"><sheets>${listed.join("")}</sheets></workbook>`]);
  parts.push(["xl/_rels/workbook.xml.rels", `<Relationships>${links.join("")}</Relationships>`]);
  return zipSync({ ...Object.fromEntries(parts.map(([name, xml]) => [name, strToU8(xml)])), ...extra });
}

function sheet(rows: (string | number)[][]): string {
  const cell = (value: string | number, place: string) =>
    typeof value === "number"
      ? `<c r="${place}"><v>${value}</v></c>`
      : `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const cells = (row: (string | number)[], line: number) => row.map((value, at) => cell(value, "ABC"[at] + line));
  return rows.map((row, at) => `<row r="${at + 1}">${cells(row, at + 1).join("")}</row>`).join("");
}

describe("workbooks", () => {
  const table = sheet([["May"], [], ["text", "label"], ...ROWS, ["007", 3]]);

  it("reads the sheet that holds the table", async () => {
    const { rows, lines } = await read("a.xlsx", workbook({ Notes: sheet([["Read me"]]), Cases: table }));
    expect(rows).toEqual([...ROWS, ["007", "3"]]);
    expect(lines[0]).toBe(4);
  });

  it("asks which of two tables is meant", async () => {
    const both = workbook({
      Train: table,
      Test: sheet([
        ["text", "label"],
        ["x", "y"],
      ]),
    });
    expect(await refusal("a.xlsx", both)).toMatch(/2 sheets.*`sheet`.*"Test"/);
    expect((await read("a.xlsx", both, { sheet: "test" })).rows).toEqual([["x", "y"]]);
  });

  it("refuses one that would fill memory, or is no workbook", async () => {
    const far = `${table}<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>`;
    expect(await refusal("a.xlsx", workbook({ Cases: far }))).toMatch(/span more than/);
    const large = Buffer.from(workbook({ Cases: table }, { "xl/large.xml": randomBytes(300_000) }));
    // The unpacked size in the last entry of the archive's directory.
    large.writeUInt32LE(2 ** 28 + 1, large.lastIndexOf("PK\x01\x02") + 24);
    expect(await refusal("a.xlsx", large)).toMatch(/unpacks to more than/);
    expect(await refusal("a.xlsx", CLEAN)).toMatch(/not an .xlsx workbook/);
  });
});

describe("a fault is named by its place and cause, without the text", () => {
  it.each<[string, string | Uint8Array, RegExp]>([
    ["a.csv", `${CLEAN}SECRET, too,a\n`, /a.csv, line 7: this row has 3 cells where the table has 2/],
    ["a.csv", `${CLEAN}SECRET\nbroken,a\n`, /line 7: this row has 1 cell/],
    ["a.csv", `${CLEAN}"SECRET,a\nmore,b\n`, /line 7: a cell opens with a double quote/],
    ["a.csv", `${CLEAN}"SECRET" said I,a\n`, /line 7: a cell opens with a double quote/],
    ["a.csv", Buffer.from("text,label\nSECRET café,a\n", "latin1"), /encoding.*Save it as UTF-8/],
    ["a.csv", Buffer.from("text,label\nSECRET,a\n", "utf16le"), /NUL characters/],
    ["a.csv", Buffer.from("text,label\nSECRET,é").subarray(0, -1), /encoding/],
    ["a.csv", "text\nSECRET, one\nSECRET, two\n", /line 2: this row has 2 cells where the table has 1/],
    ["a.csv", `${",".repeat(20_000)}SECRET`, /more than 20000 columns/],
    ["a.csv", "\n\n", /it is empty/],
    ["a.jsonl", '{"a":1}\nSECRET\n', /line 2: this is not valid JSON/],
    ["a.jsonl", '{"a":"SECRET",}', /line 1, character 15/],
    ["a.json", '[\n{"a":"SECRET"}\n{"a":2}]', /line 3: this is not valid JSON/],
    ["a.json", '{"x":[],"y":["SECRET"]}', /2 arrays. Name one as `key`/],
    ["a.jsonl", `{"SECRET":${"[".repeat(100_000)}${"]".repeat(100_000)}}`, /line 1: a value is nested more than 64/],
    ["a.xls", "SECRET", /Save it as .xlsx/],
  ])("%s %#", async (name, content, expected) => {
    const message = await refusal(name, content);
    expect(message).toMatch(expected);
    expect(message).not.toContain("SECRET");
  });

  it("refuses a row past the limit, on one line or many", async () => {
    const long = "x".repeat(LIMITS.lineBytes + 1);
    expect(await refusal("a.jsonl", `{}\n"${long}"\n`)).toMatch(/line 2: this row is longer than 32 MiB/);
    const lines = `${"x".repeat(1023)}\n`.repeat(LIMITS.lineBytes / 1000);
    expect(await refusal("a.csv", `${CLEAN}"${lines}",a\n`)).toMatch(/line 7: this row is longer than 32 MiB/);
  });
});

describe("numbers", () => {
  it.each<[string, number | undefined]>([
    ["0,85", 0.85],
    [" 7 % ", 0.07],
    ["1,234.5", 1234.5],
    ["1.234,5", 1234.5],
    ["1 234", 1234],
    ["1e-3", 0.001],
    ["1,234", undefined],
    ["0x10", undefined],
    ["", undefined],
    ["1,2,3", undefined],
  ])("%j is %s", (text, expected) => expect(numberOf(text)).toBe(expected));

  it("reads 1.500 by the rest of its column", () => {
    const beside = (other: string, delimiter: string) => numberOf("1.500", decimalMarkOf(["1.500", other], delimiter));
    expect([beside("99,25", ";"), beside("99.25", ";"), beside("99", ";"), beside("99", ",")]).toEqual([
      1500,
      1.5,
      undefined,
      1.5,
    ]);
  });
});

describe("properties", () => {
  const options = { seed: 1, numRuns: 120 };
  const hostile = fc.string({ unit: fc.constantFrom(..."ab ,;|\t\"\n'é😀"), maxLength: 12 });

  it("reads back any table that was written by the rules, across the reader's chunks", async () => {
    const rows = fc.array(fc.tuple(hostile, hostile), { minLength: 1, maxLength: 12 });
    const marks = fc.constantFrom(",", ";", "\t");
    const padding = fc.constantFrom(0, 0, 65_490, 65_510, 140_000);
    const property = fc.asyncProperty(rows, marks, fc.boolean(), padding, async (cells, mark, windows, length) => {
      const table = [[`p${"é".repeat(length / 2)}`, "p"], ...cells.map(([a, b]) => [`t${a}`, b])];
      const quote = (cell: string) =>
        /["\n]/.test(cell) || cell.includes(mark) ? `"${cell.replaceAll('"', '""')}"` : cell;
      const written = [["text", "label"], ...table].map((row) => `${row.map(quote).join(mark)}\n`);
      // Tabs and line breaks in one cell can make a TSV read equally well without quoting.
      fc.pre(mark !== "\t" || !table.flat().some((cell) => cell.includes("\t") && cell.includes("\n")));
      const text = written.join("");
      const result = await read("a.csv", windows ? utf16(text.replaceAll("\n", "\r\n")) : text);
      expect(result.rows).toEqual(table);
      expect(result.lines.at(-1)).toBe(written.slice(0, -1).join("").split("\n").length);
    });
    await fc.assert(property, options);
  });

  it("meets any content with rows or with one of our errors", async () => {
    const text = fc.string({ unit: fc.constantFrom(...'a1,;\t"\n\r{}[]:\\ \ufeff', "text", "null"), maxLength: 40 });
    const name = fc.constantFrom("a.csv", "a.tsv", "a.jsonl", "a.json", "a.txt", "a.xlsx");
    const property = fc.asyncProperty(name, fc.oneof(text, text, fc.uint8Array()), async (file, content) => {
      expect(await refusal(file, content)).toMatch(/^accepted$|^[^\n]*a\.\w+[,:][^\n]*$/);
    });
    await fc.assert(property, { ...options, numRuns: 400 });
  });
});

it("gives a merged cell's value to each of its rows, and leaves other blanks blank", async () => {
  const rows = [["Threads"], ["text", "thread"], ["one", "t1"], ["two"], ["three"], ["four"]];
  const merges = '<mergeCells><mergeCell ref="A1:B1"/><mergeCell ref="B3:B5"/></mergeCells>';
  const path = join(scratch({ "a.xlsx": workbook({ only: sheet(rows) }, {}, merges) }), "a.xlsx");
  const records = await readRecords(path);
  expect(records.sample.map(({ value }) => value[1])).toEqual(["t1", "t1", "t1", ""]);
});

it("reads a header of two rows as one", async () => {
  const rows = [
    ["message", "Reviewer"],
    ["", "name", "date"],
    ["one", "Al", "May"],
    ["two", "Bo", "June"],
  ];
  const merges = '<mergeCells><mergeCell ref="A1:A2"/><mergeCell ref="B1:C1"/></mergeCells>';
  const records = await readRecords(join(scratch({ "a.xlsx": workbook({ only: sheet(rows) }, {}, merges) }), "a.xlsx"));
  expect(records.source.header).toEqual(["message", "name", "date"]);
  expect(records.sample.map(({ value }) => value)).toEqual(rows.slice(2));
});

it("keeps the rows under a merged label or a side note as data", async () => {
  const read = async (rows, ref) => {
    const book = workbook({ only: sheet(rows) }, {}, `<mergeCells><mergeCell ref="${ref}"/></mergeCells>`);
    return (await readRecords(join(scratch({ "a.xlsx": book }), "a.xlsx"), { names: ["text", "label"] })).sample;
  };
  expect(await read([["one", "a"], ["two"], ["three"], ["four", "b"]], "B1:B3")).toHaveLength(4);
  expect(
    await read(
      [
        ["text", "label", "Ask first"],
        ["one", "a"],
        ["two", "b"],
      ],
      "C1:C3",
    ),
  ).toHaveLength(2);
});

it("passes over a sheet that is only a chart", async () => {
  const book = workbook(
    {
      chart: "",
      cases: sheet([
        ["text", "label"],
        ["one", "a"],
      ]),
    },
    { "xl/s0.xml": strToU8("<chartsheet/>") },
  );
  expect((await readRecords(join(scratch({ "a.xlsx": book }), "a.xlsx"))).sample).toHaveLength(1);
});

it("reads a workbook and UTF-16 through the built command, whose readers are bundled", async () => {
  const rows = [
    ["text", "label"],
    ["carte perdue", "café"],
    ["thé vert", "thé"],
  ];
  const utf16 = Buffer.from(`\ufeff${rows.map((row) => row.join("\t")).join("\r\n")}`, "utf16le");
  const cwd = scratch({ "a.xlsx": workbook({ only: sheet(rows) }), "a.txt": utf16 });
  for (const name of ["a.xlsx", "a.txt"]) {
    await sureline(["init", name, "--out", `${name}.yaml`], { cwd });
    expect(readFileSync(join(cwd, `${name}.yaml`), "utf8")).toMatch(/café:\n +thé:/);
  }
});
