import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { fileError, usageError } from "./errors.js";

const WRITE_LENGTH = 1 << 16;

/** Replaces a file whole or not at all, making its folder if need be. Large content can come in pieces. */
export function writeAtomically(path: string, content: string | Uint8Array | Generator<string>): void {
  const target = realPath(path);
  const draft = `${target}.${process.pid}.tmp`;
  let descriptor: number | undefined;
  try {
    mkdirSync(dirname(target), { recursive: true });
    // A file that its owner has kept private stays so.
    descriptor = openSync(draft, "w", statSync(target, { throwIfNoEntry: false })?.mode);
    const pieces = typeof content === "string" || content instanceof Uint8Array ? [content] : gathered(content);
    for (const piece of pieces) writeFileSync(descriptor, piece);
    fsyncSync(descriptor);
    renameSync(draft, target);
  } catch (error) {
    if (descriptor !== undefined) rmSync(draft, { force: true });
    throw fileError(path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** A write for each line would cost more than making the line. */
function* gathered(pieces: Iterable<string>): Generator<string> {
  let text = "";
  for (const piece of pieces) {
    text += piece;
    if (text.length < WRITE_LENGTH) continue;
    yield text;
    text = "";
  }
  yield text;
}

const HEAD_BYTES = 8192;

/**
 * Refuses to write over a file unless it is empty or its start shows it to be an earlier `kind`. Cases, journals and
 * locks share their extensions with our outputs, and one slip must not destroy them.
 */
export function checkReplaceable(path: string, kind: string, start: RegExp): void {
  if (!existsSync(path)) return;
  let descriptor: number | undefined;
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw fileError(path, { code: "EISDIR" });
    if (stats.isFile()) {
      const head = Buffer.alloc(HEAD_BYTES);
      descriptor = openSync(path, "r");
      if (readSync(descriptor, head) === 0 || start.test(head.toString())) return;
    }
  } catch (error) {
    throw fileError(path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  throw usageError(path, `it exists, and is not ${kind}.`, "Choose another path, or delete it first.");
}

/** Whether two paths lead to one file, through links too. */
export function sameFile(a: string, b: string): boolean {
  return realPath(a) === realPath(b);
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

/** Finds out before any call is paid for that its answers could not be kept. */
export function requireWritable(path: string): void {
  if (existsSync(path) && statSync(path).isDirectory()) throw fileError(path, { code: "EISDIR" });
  let folder = dirname(resolve(path));
  while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
  if (!statSync(folder).isDirectory()) throw fileError(path, { code: "ENOTDIR" });
  try {
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw fileError(path, error);
  }
}
