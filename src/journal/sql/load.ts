import { statSync } from "node:fs";
import { resolve } from "node:path";
import { inputError, SurelineError } from "../../core/errors.js";
import { groupBy } from "../../core/group.js";
import { LIMITS } from "../../core/limits.js";
import { MiB } from "../../core/units.js";
import { BRIEF_COLUMNS, type ColumnName, FULL_COLUMNS, type JournalFormat } from "./columns.js";
import { type Database, literalPath, tableFor } from "./database.js";
import { checkedCopy, findSources, type Readable, type Source, withoutTornLine } from "./sources.js";
import { SURELINE_FORMAT } from "./sureline-format.js";

/** DuckDB sizes its buffers by the longest line allowed. A longer one is read the slow way. */
const USUAL_LINE_BYTES = 4 * MiB;
const GZIP_RATIO = 20;

export interface LoadOptions {
  /** Loads `FULL_COLUMNS`, and not only `BRIEF_COLUMNS`. */
  readonly full?: boolean;
  /** Other tools' journals to accept beside ours. */
  readonly formats?: readonly JournalFormat[];
}

/**
 * Makes or replaces the table `events` from journal files, folders and benchmark runs. Its `seq` numbers the rows in
 * the order read. A torn last line is left out with a warning, and any other bad line is an error.
 */
export async function loadJournals(
  database: Database,
  paths: readonly string[],
  { full = false, formats = [] }: LoadOptions = {},
): Promise<{ warnings: string[] }> {
  const found = await findSources(paths, [SURELINE_FORMAT, ...formats]);
  return { warnings: [...found.warnings, ...(await loadSources(database, found.sources, full))] };
}

/** The columns to load, with their types. Each one left out makes loading quicker. `format` checks the lines. */
type Shape = Readonly<Partial<Record<ColumnName, string>> & { format: string }>;

/** Resolves with warnings. */
export async function loadSources(
  database: Database,
  sources: readonly Source[],
  full: boolean,
  shape: Shape = full ? FULL_COLUMNS : BRIEF_COLUMNS,
): Promise<string[]> {
  const columns = Object.entries(shape).map(([name, type]) => `${name} ${type}`);
  const rows = sources.reduce((sum, source) => sum + likelyRows(source), 0);
  // A full row takes the room of about three brief ones.
  const table = await tableFor(database, "event_rows", full ? 3 * rows : rows);
  // DuckDB asks for memory by the column before it loads in order on a second thread, so the row is one column.
  await database.rows(`CREATE OR REPLACE TABLE ${table} (fields STRUCT(${columns.join(", ")}))`);
  await database.rows(`CREATE OR REPLACE VIEW events AS SELECT rowid AS seq, fields.* FROM ${table}`);
  const warnings: string[] = [];
  for (const [format, group] of groupBy(sources, (source) => source.format)) {
    const insert = async (prepare: typeof checkedCopy, lineBytes: number): Promise<void> => {
      const files: Readable[] = [];
      for (const source of group) files.push(await prepare(source, database.folder));
      await database.rows(insertion(table, shape, format, full, lineBytes), {
        files: files.map(({ path }) => literalPath(resolve(path))),
      });
      warnings.push(...files.flatMap((file) => file.warnings));
    };
    // DuckDB's own errors quote the line, which may hold a state, and do not give its number.
    await insert(withoutTornLine, USUAL_LINE_BYTES)
      .catch((error) =>
        error instanceof SurelineError ? Promise.reject(error) : insert(checkedCopy, LIMITS.lineBytes),
      )
      .catch((error) => Promise.reject(error instanceof SurelineError ? error : unreadable(group, error)));
  }
  return warnings;
}

function likelyRows({ path, format }: Source): number {
  const bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  return (bytes * (path.endsWith(".gz") ? GZIP_RATIO : 1)) / format.lineBytes;
}

function insertion(table: string, shape: Shape, format: JournalFormat, full: boolean, lineBytes: number): string {
  const { fields, sound, columns } = format.sql(full);
  const names = Object.keys(shape) as ColumnName[];
  const own: typeof columns = {
    ...columns,
    format: `CASE WHEN ${sound} THEN '${format.name}' ELSE error('unsound line') END`,
  };
  const types = Object.entries(fields).map(([name, type]) => `'${name}': '${type}'`);
  return `INSERT INTO ${table} SELECT struct_pack(${names.map((name) => `${name} := ${own[name] ?? "NULL"}`).join(", ")})
    FROM read_json($files, format = 'newline_delimited', records = true, columns = {${types.join(", ")}},
      hive_partitioning = false, maximum_object_size = ${lineBytes})`;
}

function unreadable(sources: readonly Source[], cause: unknown): Error {
  const place = sources.length === 1 ? sources[0]!.path : `${sources[0]!.path} and the files with it`;
  const problem = "an event holds a value of the wrong type, or the same key twice.";
  return Object.assign(inputError(place, problem, "Set SURELINE_DEBUG=1 to see which."), { cause });
}
