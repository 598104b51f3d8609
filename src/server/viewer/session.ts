import { basename, resolve } from "node:path";
import { usageError } from "../../core/errors.js";
import { type Database, openDatabase } from "../../journal/sql/database.js";
import { hasPlan } from "../../run/plan.js";
import { type Facets, prepareListing } from "./decisions.js";
import { journalSource } from "./journal-source.js";
import { DEFAULT_CASES, DEFAULT_CONTRACT, type ViewOptions } from "./options.js";
import type { Source } from "./source.js";
import { type Timeline, timelineOf } from "./timeline.js";

/** More than a one-off query takes, so that a million decisions stay in memory between clicks. */
const MEMORY_MIB = 1024;

/** What the pages show: the files as they stood when loaded, and the labels given since. */
export interface Session {
  readonly title: string;
  readonly loadedAt: number;
  readonly database: Database;
  readonly source: Source;
  readonly facets: Facets;
  readonly timeline: Timeline | undefined;
  /** With `source.labelPath`, the only places that are ever written to. */
  readonly files: { readonly cases: string; readonly contract: string };
  close(): Promise<void>;
}

export async function openSession(options: ViewOptions): Promise<Session> {
  const { paths, cases = DEFAULT_CASES, contract = DEFAULT_CONTRACT, memory = MEMORY_MIB } = options;
  const isRun = paths.some(hasPlan);
  if (!cases.endsWith(".jsonl"))
    throw usageError("--cases", "cases are added as lines of JSON.", "Name a .jsonl file.");
  if (isRun && paths.length > 1) throw usageError("view", "a run is viewed alone.", "Name one run, or only journals.");
  if (isRun && options.lock) throw usageError("--lock", "a run has no live sample to audit.", "Use `sureline report`.");
  if (options.labeler === "") throw usageError("--labeler", "it is empty.", "Give a name.");
  const database = await openDatabase({ memoryMiB: memory });
  try {
    const loadedAt = Date.now();
    const source = await (isRun ? (await import("./run-source.js")).runSource : journalSource)(database, options);
    const [facets, timeline] = [await prepareListing(database), await timelineOf(database)];
    const title = basename(resolve(paths[0]!));
    const close = (): Promise<void> => source.close().finally(database.close);
    return { title, loadedAt, database, source, facets, timeline, files: { cases, contract }, close };
  } catch (error) {
    database.close();
    throw error;
  }
}
