import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import type { DuckDBConnection, JS } from "@duckdb/node-api";
import { fileError, inputError, usageError } from "../../core/errors.js";
import { optionalPackage } from "../optional.js";

export type SqlValue = string | number | boolean | null | readonly string[];
/** Bound to `$name` in the text. Whatever a user chose goes here, never into the text. */
export type SqlParameters = Readonly<Record<string, SqlValue>>;

/** A private, temporary DuckDB. What does not fit its memory goes to `folder`. */
export interface Database {
  /** Removed on closing. */
  readonly folder: string;
  /** Counts come back as numbers, lists as arrays, structs as objects and timestamps as dates. */
  rows<Row = Record<string, unknown>>(sql: string, parameters?: SqlParameters): Promise<Row[]>;
  close(): void;
}

export interface DatabaseOptions {
  /** For tables and queries. By default, 160 and another 64 for each thread. */
  readonly memoryMiB?: number;
  /** By default, as many as there are cores, up to 4. */
  readonly threads?: number;
}

export function loadDuckDb(): Promise<typeof import("@duckdb/node-api")> {
  return optionalPackage("@duckdb/node-api", "SQL on journals", () => import("@duckdb/node-api"));
}

export async function openDatabase(options: DatabaseOptions = {}): Promise<Database> {
  const duckdb = await loadDuckDb();
  const { threads = Math.min(4, availableParallelism()), memoryMiB = 160 + 64 * threads } = options;
  if (!(memoryMiB >= 128)) throw usageError("--memory", "it is too little.", "Give MiB, from 128.");
  // A limit that nobody asked for is no reason to fail.
  const mostMiB = options.memoryMiB ?? 8 * memoryMiB;
  const folder = temporaryFolder();
  const busy = new Set<DuckDBConnection>();
  const remove = (): void => {
    // A process cannot end while a query runs.
    for (const connection of busy) connection.interrupt();
    // Journals may hold states, so nothing of them is left behind.
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  process.once("exit", remove);
  const instance = await duckdb.DuckDBInstance.create(":memory:", {
    force_compression: "uncompressed",
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    threads: String(threads),
    memory_limit: `${memoryMiB}MiB`,
    temp_directory: join(folder, "spill"),
  });

  async function rows<Row>(sql: string, parameters: SqlParameters = {}): Promise<Row[]> {
    const bound = Object.entries(parameters).map(([name, value]) => [
      name,
      Array.isArray(value) ? duckdb.listValue(value) : value,
    ]);
    // A connection runs one query at a time, and callers may overlap.
    const connection = await instance.connect();
    busy.add(connection);
    const run = () => connection.runAndReadAll(sql, bound.length > 0 ? Object.fromEntries(bound) : undefined);
    const retryWith = (setting: string, eased: string | number, usual: string | number) => async (error: Error) => {
      if (!error.message.startsWith("Out of Memory") || eased === usual) throw error;
      await connection.run(`SET ${setting} = ${eased}`);
      return run().finally(() => connection.run(`SET ${setting} = ${usual}`));
    };
    try {
      const result = await run()
        // How much threads hold at once depends on their timing. One alone is slower and needs far less.
        .catch(retryWith("threads", 1, threads))
        .catch(retryWith("memory_limit", `'${mostMiB}MiB'`, `'${memoryMiB}MiB'`));
      return result.convertRowObjects<JS>((value, type, converter) =>
        typeof value === "bigint" ? Number(value) : duckdb.JSDuckDBValueConverter(value, type, converter),
      ) as Row[];
    } catch (error) {
      throw resourceError(error, folder) ?? error;
    } finally {
      busy.delete(connection);
      connection.closeSync();
    }
  }

  function close(): void {
    instance.closeSync();
    process.off("exit", remove);
    remove();
  }

  return { folder, rows, close };
}

/** Runs work on a database that is closed afterwards. */
export async function withDatabase<T>(work: (database: Database) => Promise<T>, options?: DatabaseOptions): Promise<T> {
  const database = await openDatabase(options);
  try {
    return await work(database);
  } finally {
    database.close();
  }
}

const ROWS_IN_MEMORY = 1_500_000;

/**
 * The full name under which to create a table of about so many rows. One in memory loads faster, but can spill only
 * so far and fails at a few million. One in a file has no such limit.
 */
export async function tableFor(database: Database, name: string, rows: number): Promise<string> {
  if (rows <= ROWS_IN_MEMORY) return `memory.${name}`;
  // ATTACH takes no parameter. The folder is ours, and no path of a journal is in it.
  await database.rows(`ATTACH IF NOT EXISTS '${join(database.folder, "large.duckdb").replaceAll("'", "''")}' AS large`);
  await database.rows("PRAGMA disable_checkpoint_on_shutdown");
  return `large.${name}`;
}

/** A path that DuckDB's readers take as it stands, and not as a pattern. */
export function literalPath(path: string): string {
  return path.replace(/[*?[]/g, "[$&]");
}

function temporaryFolder(): string {
  try {
    return mkdtempSync(join(tmpdir(), "sureline-sql-"));
  } catch (error) {
    throw fileError(tmpdir(), error);
  }
}

function resourceError(error: unknown, folder: string): Error | undefined {
  const { message } = error as Error;
  if (/^IO Error.*No space left|^Out of Memory Error: failed to offload/s.test(message)) {
    // The caller knows the name of a file that it writes elsewhere.
    if (message.startsWith("IO") && !message.includes(folder)) return Object.assign(error as Error, { code: "ENOSPC" });
    return inputError(folder, "the disk is full.", "Free some space, or point TMPDIR at a larger disk.");
  }
  if (/^IO Error.*File too large/s.test(message)) return Object.assign(error as Error, { code: "EFBIG" });
  if (!message.startsWith("Out of Memory")) return undefined;
  return inputError("SQL on journals", "the query does not fit its memory.", "Raise --memory, or read fewer files.");
}
