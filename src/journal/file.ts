import { closeSync, fsync, fsyncSync, ftruncateSync, mkdirSync, openSync, rmSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { fileError, inputError } from "../core/errors.js";
import { mebibytes } from "../core/format.js";
import { wellFormed } from "../core/json.js";
import { LIMITS } from "../core/limits.js";
import type { JournalEvent } from "./schema.js";

/**
 * One new journal file. Each event is with the operating system before `append` returns, so it survives the death of
 * the process. Only `sync` and `close` make it survive a power cut.
 */
export class JournalFile {
  private readonly descriptor: number;
  /** The length of the whole lines written so far. */
  bytes = 0;

  constructor(readonly path: string) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      this.descriptor = openSync(path, "ax");
    } catch (error) {
      throw fileError(path, error);
    }
  }

  append(event: JournalEvent): void {
    const line = `${wellFormed(JSON.stringify(event))}\n`;
    const length = Buffer.byteLength(line);
    if (length > LIMITS.lineBytes) {
      throw inputError(this.path, `an event is over ${mebibytes(LIMITS.lineBytes)}.`, "Record less with it.");
    }
    try {
      let written = writeSync(this.descriptor, line);
      while (written < length) written += writeSync(this.descriptor, Buffer.from(line), written);
    } catch (error) {
      // A full disk can take half a line, which would spoil the next one too.
      ftruncateSync(this.descriptor, this.bytes);
      throw fileError(this.path, error);
    }
    this.bytes += length;
  }

  sync(): void {
    fsyncSync(this.descriptor);
  }

  /** `sync` on another thread. Wait for it before closing. */
  async syncInBackground(): Promise<void> {
    await promisify(fsync)(this.descriptor).catch((error) => Promise.reject(fileError(this.path, error)));
  }

  close(): void {
    try {
      this.sync();
    } finally {
      closeSync(this.descriptor);
      // An empty file would only stand in the way of the next try.
      if (this.bytes === 0) rmSync(this.path, { force: true });
    }
  }
}

/** Names sort by time, and no two writers share one. */
export function journalFileName(runId: string, at = new Date()): string {
  return `${at.toISOString().replace(/[-:.]/g, "")}-${runId.slice(0, 8)}.jsonl`;
}
