import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileError } from "./errors.js";

/** Replaces a file whole or not at all, making its folder if need be. Large content can come in pieces. */
export function writeAtomically(path: string, content: string | Uint8Array | Generator<string | Uint8Array>): void {
  const draft = `${path}.${process.pid}.tmp`;
  let descriptor: number | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    descriptor = openSync(draft, "w");
    const pieces = typeof content === "string" || content instanceof Uint8Array ? [content] : content;
    for (const piece of pieces) writeFileSync(descriptor, piece);
    fsyncSync(descriptor);
    renameSync(draft, path);
  } catch (error) {
    if (descriptor !== undefined) rmSync(draft, { force: true });
    throw fileError(path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
