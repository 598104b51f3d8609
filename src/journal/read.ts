import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { fileError, inputError } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import { JOURNAL_VERSION } from "./events.js";
import { eachLine } from "./lines.js";
import type { JournalEvent } from "./schema.js";

/** Where a benchmark run keeps its journal files. */
export const JOURNAL_FOLDER = "journal";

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
    await eachLine(path, (line, number, ended) => {
      let event: unknown;
      try {
        event = JSON.parse(line);
      } catch {
        if (line.trim() === "") return;
        if (ended)
          throw inputError(`${path}:${number}`, "this line is not JSON.", "Restore the file, or delete the line.");
        warnings.push(`${path}:${number}: the last line was cut off while being written, and is left out.`);
        return;
      }
      if (!isRecord(event) || event.v !== JOURNAL_VERSION) throw unknownFormat(event, `${path}:${number}`);
      visit(event as JournalEvent);
    });
  }
  return { warnings };
}

function unknownFormat(event: unknown, place: string): Error {
  return isRecord(event) && typeof event.v === "number"
    ? inputError(place, `this journal has format version ${event.v}.`, "Upgrade Sureline to read it.")
    : inputError(place, "this is not a line of a Sureline journal.", "Check the path.");
}
