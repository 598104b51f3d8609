import { withDatabase } from "../../journal/sql/database.js";
import { type ParquetExport, writeParquet } from "../../journal/sql/parquet.js";
import { findSources } from "../../journal/sql/sources.js";
import { FORMATS } from "../recorded.js";

export interface ParquetOptions {
  readonly paths: readonly string[];
  /** A folder, which many machines may share. */
  readonly out: string;
  /** Also copies the states and the wording of questions that the journals kept. */
  readonly includeText?: boolean;
}

export async function exportParquet({ paths, out, includeText = false }: ParquetOptions): Promise<ParquetExport> {
  const { sources, warnings } = await findSources(paths, FORMATS);
  const written = await withDatabase((database) => writeParquet(database, sources, out, includeText));
  return { ...written, warnings: [...warnings, ...written.warnings] };
}
