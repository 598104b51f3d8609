import { mkdir, readdir, rename, rm, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { fileError, inputError, SurelineError } from "../../core/errors.js";
import { writeAtomically } from "../../core/files.js";
import { hashOf } from "../../core/identity.js";
import { JOURNAL_VERSION } from "../events.js";
import { BRIEF_COLUMNS, FULL_COLUMNS } from "./columns.js";
import { type Database, literalPath, tableFor } from "./database.js";
import { loadSources } from "./load.js";
import type { Source } from "./sources.js";

const PARTITION = /^day=\d{4}-\d\d-\d\d$/;
const DAY = "strftime(epoch_ms(written_ms), '%Y-%m-%d')";
/** Shared storage has more readers than a journal does. */
const INPUT_COLUMNS = ["state", "definition"];

export interface ParquetExport {
  readonly events: number;
  readonly files: readonly string[];
  readonly warnings: readonly string[];
}

/**
 * Writes the events of each source under `folder/day=YYYY-MM-DD/`. A source always gives the same file names, so
 * exporting it again, after it has grown, replaces its rows and doubles none.
 */
export async function writeParquet(
  database: Database,
  sources: readonly Source[],
  folder: string,
  includeText: boolean,
): Promise<ParquetExport> {
  const columns = Object.entries(FULL_COLUMNS).map(([name, type]) =>
    includeText || !INPUT_COLUMNS.includes(name) ? name : `NULL::${type} AS ${name}`,
  );
  const select = `SELECT ${JOURNAL_VERSION} AS v, seq, ${columns.join(", ")} FROM events WHERE ${DAY} = $day`;
  const files: string[] = [];
  const warnings: string[] = [];
  let events = 0;
  writeAtomically(join(folder, "_table.sql"), tableDefinition());
  for (const source of sources) {
    warnings.push(...(await loadSources(database, [source], true)));
    const stem = basename(source.path)
      .replace(/\.jsonl(\.gz)?$/, "")
      .replace(/[^\w-]/g, "_");
    const name = `events-${stem}-${hashOf(source.firstLine)}.parquet`;
    const days = await database.rows<{ day: string | null; events: number }>(
      `SELECT ${DAY} AS day, count(*) AS events FROM events GROUP BY 1 ORDER BY 1`,
    );
    for (const { day, events: amount } of days) {
      if (day === null) throw inputError(source.path, "an event has no time.", "Restore the file.");
      const path = join(folder, `day=${day}`, name);
      await replaceFile(path, (draft) =>
        database.rows(`COPY (${select}) TO $draft (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 32768)`, {
          day,
          draft,
        }),
      );
      files.push(path);
      events += amount;
    }
  }
  return { events, files, warnings };
}

async function replaceFile(path: string, write: (draft: string) => Promise<unknown>): Promise<void> {
  // Query engines pass over names that start with a dot.
  const draft = resolve(path, "..", `.${basename(path)}.${process.pid}.tmp`);
  try {
    await mkdir(resolve(path, ".."), { recursive: true });
    await write(draft);
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw fileError(path, error);
  }
}

/** The statements that make Trino's Hive connector read an export. */
function tableDefinition(): string {
  const inTrino = (type: string): string =>
    type
      .replace(/\s+/g, " ")
      .replace(/(VARCHAR|DOUBLE)\[\]/g, "ARRAY($1)")
      .replace(/^STRUCT\((.*)\)\[\]$/, "ARRAY(ROW($1))");
  const columns = Object.entries({ v: "INTEGER", seq: "BIGINT", ...FULL_COLUMNS, day: "VARCHAR" });
  return `-- Set the table's name, and the location to where Trino sees this folder.
CREATE SCHEMA IF NOT EXISTS hive.sureline;
CREATE TABLE hive.sureline.events (
${columns.map(([name, type]) => `  ${name} ${inTrino(type)}`).join(",\n")}
) WITH (format = 'PARQUET', partitioned_by = ARRAY['day'], external_location = 's3://BUCKET/FOLDER');

-- Run this again whenever a new day has been exported.
CALL hive.system.sync_partition_metadata('sureline', 'events', 'FULL');
`;
}

/** The Parquet files at some paths, or undefined when they are journals. */
export async function parquetFiles(paths: readonly string[]): Promise<string[] | undefined> {
  const found = await Promise.all(
    paths.map((path) => parquetAt(path).catch((error) => Promise.reject(fileError(path, error)))),
  );
  if (found.every((files) => files.length === 0)) return undefined;
  const other = paths[found.findIndex((files) => files.length === 0)];
  if (other !== undefined)
    throw inputError(other, "it is not Parquet, and other paths are.", "Read one kind at a time.");
  return found.flat();
}

async function parquetAt(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return path.endsWith(".parquet") ? [path] : [];
  const names = (await readdir(path)).sort();
  // A folder that holds journals beside their export would otherwise be read as only the older of the two.
  if (names.some((name) => /\.jsonl(\.gz)?$/.test(name))) return [];
  const inside = names.filter((name) => PARTITION.test(name) || name.endsWith(".parquet"));
  return (await Promise.all(inside.map((name) => parquetAt(join(path, name))))).flat();
}

/** Makes the table `events`, with its brief columns, from exported files. */
export async function loadParquet(database: Database, files: readonly string[], place: string): Promise<void> {
  const columns = Object.entries(BRIEF_COLUMNS).map(([name, type]) => `${name}::${type} AS ${name}`);
  try {
    const source = "read_parquet($files, hive_partitioning = false)";
    const parameters = { files: files.map((path) => literalPath(resolve(path))) };
    const [size] = await database.rows<{ events: number }>(`SELECT count(*) AS events FROM ${source}`, parameters);
    const table = await tableFor(database, "event_rows", size!.events);
    await database.rows(`CREATE TABLE ${table} AS SELECT v, seq, ${columns.join(", ")} FROM ${source}`, parameters);
    await database.rows(`CREATE VIEW events AS FROM ${table}`);
    const [newer] = await database.rows<{ v: number }>(`SELECT v FROM events WHERE v <> ${JOURNAL_VERSION} LIMIT 1`);
    if (newer) throw inputError(place, `this export has format version ${newer.v}.`, "Upgrade Sureline to read it.");
  } catch (error) {
    if (error instanceof SurelineError) throw error;
    throw inputError(place, "this is not Parquet that Sureline exported, or it is damaged.", "Export it again.");
  }
}
