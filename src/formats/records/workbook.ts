import { readFile } from "node:fs/promises";
import { unzipSync, zipSync } from "fflate";
import readWorkbook from "read-excel-file/node";
import { inputError, SurelineError } from "../../core/errors.js";
import { fold } from "../../core/fold.js";
import { mebibytes } from "../../core/format.js";
import { quoted, suggest } from "../../core/nearest.js";
import { MiB } from "../../core/units.js";
import { columnNumber, fillMergedRows, sheetParts, xmlOf } from "./merged-cells.js";
import { type RecordHints, type RecordSource, SAMPLE_ROWS } from "./records.js";
import { type Cells, isFilled, namesIn, TITLE_ROWS, tableSource } from "./table.js";
import { withLineFeeds } from "./text.js";

const UNPACKED_BYTES = 256 * MiB;
const SHEET_CELLS = 20_000_000;
const AS_CSV = "Save the sheet as CSV.";

interface Sheet {
  readonly name: string;
  readonly rows: readonly Cells[];
}

export async function workbookSource(path: string, hints: RecordHints): Promise<RecordSource> {
  const sheets = await readSheets(path);
  const { name, rows } = chosenSheet(sheets, path, hints);
  const place = sheets.length > 1 ? `${path}, sheet ${quoted(name)}` : path;
  return tableSource({ place, unit: "row", head: rows.slice(0, SAMPLE_ROWS), batches: () => [rows] }, hints);
}

async function readSheets(path: string): Promise<Sheet[]> {
  const bytes = await readFile(path);
  try {
    const parts = unpacked(bytes, path);
    const xml = sheetParts(parts);
    // Packed again without compression, so that the library unpacks nothing that was not counted.
    const sheets = await readWorkbook(Buffer.from(zipSync(parts, { level: 0 }).buffer), { trim: false });
    // A sheet that is only a chart has no data.
    return sheets.map(({ sheet, data = [] }, position) => {
      const rows = data.map((cells, at) => ({ line: at + 1, value: cells.map(cellText) })).filter(isFilled);
      fillMergedRows(rows, xml[position]);
      return { name: sheet, rows };
    });
  } catch (error) {
    if (error instanceof SurelineError) throw error;
    throw inputError(path, "it is not an .xlsx workbook, or is damaged or has a password.", AS_CSV);
  }
}

/** No part outgrows the size it declares, so the sum of those is a true bound. */
function unpacked(bytes: Uint8Array, path: string): Record<string, Uint8Array> {
  let total = 0;
  const parts = unzipSync(bytes, {
    filter({ name, size, originalSize }) {
      if (!/\.(xml|rels)$/.test(name)) return false;
      total += Math.max(size, originalSize);
      if (total <= UNPACKED_BYTES) return true;
      throw inputError(path, `it unpacks to more than ${mebibytes(UNPACKED_BYTES)}.`, AS_CSV);
    },
  });
  if (Object.values(parts).reduce((cells, part) => cells + cellsSpanned(part), 0) > SHEET_CELLS) {
    throw inputError(path, `its sheets span more than ${SHEET_CELLS} cells.`, "Clear stray cells far from the table.");
  }
  return parts;
}

/** The library fills the whole rectangle up to the furthest cell, however few cells hold anything. */
function cellsSpanned(part: Uint8Array): number {
  let rows = 0;
  let columns = 1;
  for (const [, letters = "", digits, end] of xmlOf(part).matchAll(/ r=["']([A-Z]*)(\d+)["']([^<>]{0,200})/g)) {
    rows = Math.max(rows, Number(digits));
    if (end!.endsWith("/")) continue;
    columns = Math.max(columns, columnNumber(letters));
  }
  return rows * columns;
}

function cellText(cell: unknown): string {
  if (cell instanceof Date) return cell.toISOString().replace("T00:00:00.000Z", "");
  return cell === null ? "" : withLineFeeds(String(cell));
}

function chosenSheet(sheets: readonly Sheet[], path: string, { sheet, names }: RecordHints): Sheet {
  const all = sheets.map(({ name }) => name);
  if (sheet !== undefined) {
    const named = sheets.find(({ name }) => fold(name) === fold(sheet));
    if (named) return named;
    throw inputError(path, `it has no sheet ${quoted(sheet)}.`, suggest(sheet, all));
  }
  const filled = sheets.filter(({ rows }) => rows.length > 0);
  if (filled.length <= 1) return filled[0] ?? { name: "", rows: [] };
  const likely = filled.filter(({ rows }) => rows.slice(0, TITLE_ROWS).some((row) => namesIn(row, names) > 1));
  if (likely.length === 1) return likely[0]!;
  throw inputError(path, `it has ${filled.length} sheets with data.`, `Name one as \`sheet\`. ${suggest("", all)}`);
}
