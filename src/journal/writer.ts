import { randomUUID } from "node:crypto";
import { open } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { DAY_MS } from "../core/units.js";
import { JournalFile, journalFileName } from "./file.js";
import type { JournalEvent } from "./schema.js";

const SYNC_EVERY_MS = 1_000;
/** An application may make up new questions without end. Forgetting one only makes it be written again. */
const REMEMBERED = 4_096;

/** An event that decisions refer to, and that must stand before them in their own file. */
export interface Definition {
  readonly key: string;
  event(): JournalEvent;
}

export interface WriterSetup {
  /** A folder when files rotate, else one new file. */
  readonly path: string;
  readonly rotates: boolean;
  readonly rotateBytes: number;
  /** Opens each file, so that any one can be read alone. */
  readonly first: Definition;
  /** Told when data could not be flushed to the disk, which happens between calls. */
  onSyncError(error: unknown): void;
}

/** Appends events to files that no other writer shares, and flushes them to the disk off the caller's thread. */
export class JournalWriter {
  private readonly path: string;
  private readonly defined = new Set<string>();
  private file?: JournalFile;
  private openedAt = 0;
  private midnight = 0;
  private timer?: NodeJS.Timeout;
  private background = Promise.resolve();

  constructor(private readonly setup: WriterSetup) {
    this.path = resolve(setup.path);
  }

  /** Makes sure that there is a file to write to, with its first line. */
  open(): JournalFile {
    const { file: current } = this;
    const due =
      this.setup.rotates && current && (current.bytes >= this.setup.rotateBytes || Date.now() >= this.midnight);
    const file = current && !due ? current : this.nextFile();
    this.define(file, this.setup.first);
    return file;
  }

  append(event: JournalEvent, definitions: readonly Definition[] = []): void {
    const file = this.open();
    for (const definition of definitions) this.define(file, definition);
    file.append(event);
    this.timer ??= setTimeout(() => this.sync(), SYNC_EVERY_MS).unref();
  }

  /** Resolves when all that was appended is on the disk. */
  sync(): Promise<void> {
    const { file } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    return this.later(() => file?.syncInBackground());
  }

  close(): Promise<void> {
    const { file } = this;
    void this.sync();
    this.file = undefined;
    return this.later(() => file?.close());
  }

  private define(file: JournalFile, { key, event }: Definition): void {
    if (this.defined.has(key)) return;
    file.append(event());
    if (this.defined.size >= REMEMBERED) {
      this.defined.clear();
      this.defined.add(this.setup.first.key);
    }
    this.defined.add(key);
  }

  private nextFile(): JournalFile {
    const now = Date.now();
    // Names sort in the order of writing even when the clock stands still or steps back.
    this.openedAt = Math.max(now, this.openedAt + 1);
    const name = journalFileName(randomUUID(), new Date(this.openedAt));
    const file = new JournalFile(this.setup.rotates ? join(this.path, name) : this.path);
    void this.close();
    void this.later(() => syncFolder(dirname(file.path)));
    this.file = file;
    this.midnight = (Math.floor(now / DAY_MS) + 1) * DAY_MS;
    this.defined.clear();
    return file;
  }

  private later(work: () => Promise<void> | void): Promise<void> {
    this.background = this.background.then(work).catch(this.setup.onSyncError);
    return this.background;
  }
}

/** A new file's name survives a power cut only once its folder is flushed. Not every system can do that. */
async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, "r").catch(() => undefined);
  await folder?.sync().catch(() => {});
  await folder?.close();
}
