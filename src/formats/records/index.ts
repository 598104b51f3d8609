import { stat } from "node:fs/promises";
import { extname } from "node:path";
import { fileError, inputError } from "../../core/errors.js";
import { mebibytes } from "../../core/format.js";
import { MiB } from "../../core/units.js";
import { jsonlSource, jsonSource } from "./json.js";
import { type RecordHints, type RecordSource, Records } from "./records.js";
import { readHead } from "./text.js";

export { type Column, type ColumnRef, type RecordHints, Records, type Row } from "./records.js";

const FORMATS = new Map<string, RecordHints["format"]>([
  [".csv", "csv"],
  [".tsv", "tsv"],
  [".tab", "tsv"],
  [".jsonl", "jsonl"],
  [".ndjson", "jsonl"],
  [".json", "json"],
  [".xlsx", "xlsx"],
  [".xlsm", "xlsx"],
]);
const UNREAD = [".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".gz", ".zip"];
/** JSON documents and workbooks are read whole. */
export const WHOLE_FILE_BYTES = 256 * MiB;

/** Opens a file of rows, as people save them: CSV, TSV, JSONL, JSON or a workbook. */
export async function readRecords(path: string, hints: RecordHints = {}): Promise<Records> {
  const names = [...(hints.names ?? []), ...(hints.mapped ?? []).filter((ref) => typeof ref === "string")];
  try {
    return await Records.open(await sourceOf(path, { ...hints, names }));
  } catch (error) {
    throw fileError(path, error);
  }
}

/** The size of a file that can be read more than once. */
export async function fileSize(path: string): Promise<number> {
  const stats = await stat(path).catch((error) => Promise.reject(fileError(path, error)));
  if (stats.isFile()) return stats.size;
  if (stats.isDirectory()) throw fileError(path, { code: "EISDIR" });
  throw inputError(path, "this is a pipe or a device.", "Save its content to a file first.");
}

async function sourceOf(path: string, hints: RecordHints): Promise<RecordSource> {
  const size = await fileSize(path);
  const format = hints.format ?? (await formatOf(path));
  if (format === "jsonl") return jsonlSource(path);
  if (format === "csv" || format === "tsv") {
    return (await import("./delimited.js")).delimitedSource(path, format === "csv" ? "," : "\t", hints);
  }
  if (size > WHOLE_FILE_BYTES) {
    const problem = `it is over ${mebibytes(WHOLE_FILE_BYTES)}, the limit for ${format}.`;
    throw inputError(path, problem, "Use JSONL or CSV, which may be of any size.");
  }
  return format === "json" ? jsonSource(path, hints) : (await import("./workbook.js")).workbookSource(path, hints);
}

async function formatOf(path: string): Promise<NonNullable<RecordHints["format"]>> {
  const extension = extname(path).toLowerCase();
  if (UNREAD.includes(extension)) {
    throw inputError(path, `${extension} files cannot be read.`, "Save it as .xlsx, CSV or JSONL.");
  }
  const named = FORMATS.get(extension);
  if (named !== undefined && named !== "jsonl") return named;
  const start = await readHead(path, 1);
  if (/^\s*\[\s*\{/.test(start)) return "json";
  return named ?? (/^\s*\{/.test(start) ? "jsonl" : "tsv");
}
