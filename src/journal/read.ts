import { statSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { fileError, inputError } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import { JOURNAL_VERSION } from "./events.js";
import { eachLine } from "./lines.js";
import type { JournalEvent } from "./schema.js";
import { isWellShaped } from "./shape.js";

/** Where a benchmark run keeps its journal files. */
export const JOURNAL_FOLDER = "journal";

export const RESTORE = "Restore the file, or delete the line.";

/** Where later labels for a journal go: into its folder, or into one beside a lone file. */
export function labelFolder(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? `${path}.labels` : path;
}

/** The journal files at a path, oldest first: the file itself, those in a folder, or those of a run. */
export async function journalFiles(path: string): Promise<string[]> {
  try {
    if (!(await stat(path)).isDirectory()) return [path];
    const names = await readdir(path);
    if (names.includes(JOURNAL_FOLDER)) return await journalFiles(join(path, JOURNAL_FOLDER));
    return names
      .filter((name) => /\.jsonl(\.gz)?$/.test(name))
      .sort()
      .map((name) => join(path, name));
  } catch (error) {
    throw fileError(path, error);
  }
}

/** Visits every event in order. A torn last line, which a killed writer can leave, is skipped with a warning. */
export async function readJournal(
  files: readonly string[],
  visit: (event: JournalEvent) => void,
): Promise<{ warnings: string[] }> {
  const warnings: string[] = [];
  for (const path of files) {
    warnings.push(...(await eachValue(path, (value, line) => visit(ourEvent(value, path, line)))));
  }
  return { warnings };
}

/** Visits the JSON value on each line of a journal of any format. Resolves with a warning if the last was torn. */
export async function eachValue(
  path: string,
  visit: (value: unknown, line: number, text: string) => void,
): Promise<string[]> {
  const warnings: string[] = [];
  await eachLine(path, (line, number, ended) => {
    // Trimming drops the byte-order mark that an editor may add.
    const text = line.trim();
    if (text === "") return;
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      if (ended) throw inputError(`${path}:${number}`, "this line is not JSON.", RESTORE);
      warnings.push(tornWarning(`${path}:${number}`));
      return;
    }
    visit(value, number, text);
  });
  return warnings;
}

export function tornWarning(place: string): string {
  return `${place}: the last line was cut off while being written, and is left out.`;
}

export function ourEvent(value: unknown, path: string, line: number): JournalEvent {
  checkVersion(value, path, line);
  if (!isWellShaped(value)) {
    throw inputError(`${path}:${line}`, "this event lacks a field, or has one of the wrong type.", RESTORE);
  }
  return value as JournalEvent;
}

export function checkVersion(value: unknown, path: string, line: number): asserts value is Record<string, unknown> {
  const version = isRecord(value) ? value.v : undefined;
  if (version === JOURNAL_VERSION) return;
  throw typeof version === "number"
    ? inputError(`${path}:${line}`, `this journal has format version ${version}.`, "Upgrade Sureline to read it.")
    : inputError(`${path}:${line}`, "this is not a line of a Sureline journal.", "Check the path.");
}
