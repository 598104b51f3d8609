import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileError } from "../core/errors.js";
import { parseJson } from "../core/json.js";

/** Puts a JSON value on the disk, and gives a function that reads it back with its keys in order. */
export type Spool = <Value>(value: Value) => () => Value;

/** Values that are written and read together. Its bytes are in memory only while it is in use. */
interface Page {
  readonly position: number;
  length: number;
  bytes: Buffer | undefined;
}

const PAGE_BYTES = 64 * 1024;

/** Keeps inputs out of memory during some work. The file has no name, so not even a kill leaves a state behind. */
export async function withSpool<Result>(work: (spool: Spool) => Promise<Result>): Promise<Result> {
  const path = join(tmpdir(), `sureline-${randomUUID()}`);
  const file = inTemporaryFolder(() => openSync(path, "wx+", 0o600));
  let page: Page = { position: 0, bytes: Buffer.allocUnsafe(PAGE_BYTES), length: 0 };
  let lastRead: Page | undefined;

  function add<Value>(value: Value): () => Value {
    const text = JSON.stringify(value);
    const length = Buffer.byteLength(text);
    if (page.length + length > page.bytes!.length) turnPage(length);
    const [home, start] = [page, page.length];
    page.length += page.bytes!.write(text, start);
    return () => parseJson(bytesOf(home).toString("utf8", start, start + length)) as Value;
  }

  function turnPage(room: number): void {
    const { position, bytes, length } = page;
    inTemporaryFolder(() => writeFileSync(file, bytes!.subarray(0, length)));
    page.bytes = undefined;
    page = { position: position + length, bytes: Buffer.allocUnsafe(Math.max(PAGE_BYTES, room)), length: 0 };
  }

  /** Values are read back mostly in order, so the last page read is kept. */
  function bytesOf(wanted: Page): Buffer {
    if (wanted.bytes) return wanted.bytes;
    if (lastRead) lastRead.bytes = undefined;
    lastRead = wanted;
    wanted.bytes = Buffer.allocUnsafe(wanted.length);
    readSync(file, wanted.bytes, 0, wanted.length, wanted.position);
    return wanted.bytes;
  }

  try {
    unlinkSync(path);
    return await work(add);
  } finally {
    closeSync(file);
  }
}

function inTemporaryFolder<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw fileError(tmpdir(), error);
  }
}
