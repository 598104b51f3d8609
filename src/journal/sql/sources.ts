import { randomUUID } from "node:crypto";
import { closeSync, existsSync, openSync, writeFileSync } from "node:fs";
import { copyFile, open, truncate } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileError, inputError } from "../../core/errors.js";
import { isRecord, parseIfJson, wellFormed } from "../../core/json.js";
import { LIMITS } from "../../core/limits.js";
import { requirePaths } from "../../core/options.js";
import { MiB } from "../../core/units.js";
import { firstLine } from "../lines.js";
import { eachValue, journalFiles, labelFolder, tornWarning } from "../read.js";
import type { JournalFormat } from "./columns.js";

export interface Source {
  /** As the user named it. */
  readonly path: string;
  readonly format: JournalFormat;
  readonly firstLine: string;
}

export interface Sources {
  readonly sources: readonly Source[];
  readonly warnings: readonly string[];
}

/**
 * The journal files at some paths, each with its format, and those of the label folder beside a lone file. Files with
 * no whole line yet are left out.
 */
export async function findSources(paths: readonly string[], formats: readonly JournalFormat[]): Promise<Sources> {
  requirePaths("paths", paths);
  const sources: Source[] = [];
  const warnings: string[] = [];
  const named = new Set(paths.map((path) => resolve(path)));
  for (const given of paths) {
    const files = await journalFiles(given);
    if (files.length === 0)
      throw inputError(given, "it holds no journal.", "Name a folder of .jsonl or .jsonl.gz files.");
    const labels = labelFolder(given);
    if (!named.has(resolve(labels)) && existsSync(labels)) files.push(...(await journalFiles(labels)));
    for (const path of files) {
      const line = await firstLine(path);
      if (line === undefined) continue;
      if (line.text.includes("\0")) throw inputError(path, "it is UTF-16, or not text.", "Save the journal as UTF-8.");
      const first = parseIfJson(line.text);
      const format = isRecord(first) ? formats.find((candidate) => candidate.claims(first)) : undefined;
      if (format) sources.push({ path, format, firstLine: line.text });
      else if (first === undefined && !line.ended && line.text.startsWith("{")) warnings.push(tornWarning(path));
      else throw inputError(path, "this is not a journal: its first line is no event.", "Check the path.");
    }
  }
  return { sources, warnings };
}

/** A file that DuckDB can read in the place of a source. */
export interface Readable {
  readonly path: string;
  readonly warnings: readonly string[];
}

/** The file itself, or a copy in `folder` without the torn line at its end. DuckDB can skip all bad lines or none. */
export async function withoutTornLine({ path }: Source, folder: string): Promise<Readable> {
  try {
    const length = path.endsWith(".gz") ? undefined : await lengthBeforeTornLine(path);
    if (length === undefined) return { path, warnings: [] };
    const copy = join(folder, `${randomUUID()}.jsonl`);
    await copyFile(path, copy);
    await truncate(copy, length);
    return { path: copy, warnings: [tornWarning(path)] };
  } catch (error) {
    throw fileError(path, error);
  }
}

/** The slow way, for when DuckDB refuses a file: checks each line, and copies them to `folder` in a plain form. */
export async function checkedCopy({ path, format }: Source, folder: string): Promise<Readable> {
  const check = await format.checker();
  const copy = join(folder, `${randomUUID()}.jsonl`);
  const descriptor = openSync(copy, "wx");
  let pending = "";
  try {
    const warnings = await eachValue(path, (value, line, text) => {
      check(value, path, line);
      pending += `${wellFormed(text)}\n`;
      if (pending.length < MiB) return;
      writeFileSync(descriptor, pending);
      pending = "";
    });
    writeFileSync(descriptor, pending);
    return { path: copy, warnings };
  } catch (error) {
    throw fileError(folder, error);
  } finally {
    closeSync(descriptor);
  }
}

async function lengthBeforeTornLine(path: string): Promise<number | undefined> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    for (let span = 1 << 12; span <= 2 * LIMITS.lineBytes; span *= 4) {
      const start = Math.max(0, size - span);
      const { buffer } = await file.read(Buffer.alloc(size - start), 0, size - start, start);
      const end = buffer.lastIndexOf("\n") + 1;
      if (end === 0 && start > 0) continue;
      const tail = buffer.toString("utf8", end).trim();
      return tail === "" || parseIfJson(tail) !== undefined ? undefined : start + end;
    }
    return undefined;
  } finally {
    await file.close();
  }
}
