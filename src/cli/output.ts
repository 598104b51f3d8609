import { fstatSync, writeFileSync } from "node:fs";
import { fileError } from "../core/errors.js";
import { printable } from "../core/format.js";

const STDOUT = 1;

/** Results go to stdout. */
export function print(text: string): void {
  if (!fstatSync(STDOUT).isFile()) return void process.stdout.write(`${text}\n`);
  // Node's stream writes to a file once, and does not notice when only a part of the text fits.
  try {
    writeFileSync(STDOUT, `${text}\n`);
  } catch (error) {
    throw fileError("standard output", error);
  }
}

export function printJson(document: unknown): void {
  print(JSON.stringify(document, null, 2));
}

/** Everything else goes to stderr, so that stdout can be piped. */
export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function warn(text: string): void {
  note(`warning: ${text}`);
}
