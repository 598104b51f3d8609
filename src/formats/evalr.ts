import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { fileError, inputError } from "../core/errors.js";
import { parseObject } from "../core/json.js";
import { readRecords } from "./records/index.js";

/** An example as evalr stores it. Nothing in it has been checked against a schema. */
export interface StoredExample {
  readonly place: string;
  readonly row: unknown;
}

/** The rows of a file of examples, or of the latest version in a dataset's folder. */
export async function readExampleRows(path: string): Promise<StoredExample[]> {
  const stats = await stat(path).catch((error) => Promise.reject(fileError(path, error)));
  const records = await readRecords(stats.isDirectory() ? await latestVersion(path) : path);
  if (records.isTable) {
    throw inputError(records.place(), "it is a table.", "Give JSONL with an id, an input and a verdict on each line.");
  }
  const rows: StoredExample[] = [];
  await records.each((row) => rows.push({ place: records.place(row), row: row.value }));
  return rows;
}

async function latestVersion(folder: string): Promise<string> {
  const path = join(folder, "dataset.json");
  const bytes = await readFile(path).catch((error) => Promise.reject(fileError(path, error)));
  const latest = parseObject(new TextDecoder().decode(bytes))?.latest;
  if (typeof latest === "string" && /^[\w-]+$/.test(latest)) return join(folder, `${latest}.jsonl`);
  throw inputError(path, "it names no `latest` version.", "Restore it, or give the path of a version's .jsonl file.");
}
