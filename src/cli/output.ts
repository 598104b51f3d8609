import { printable } from "../core/format.js";

/** Results go to stdout. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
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
