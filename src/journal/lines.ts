import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { fileError, inputError, systemCode } from "../core/errors.js";
import { mebibytes } from "../core/format.js";
import { LIMITS } from "../core/limits.js";
import { MiB } from "../core/units.js";

/** Streams the lines of a file that we wrote, gzipped or not. `ended` is false for a last line with no newline. */
export async function eachLine(
  path: string,
  visit: (line: string, number: number, ended: boolean) => void,
): Promise<void> {
  let rest = "";
  let number = 0;
  for await (const chunk of chunksOf(path, MiB)) {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
      visit(rest + chunk.slice(start, end), ++number, true);
      rest = "";
      start = end + 1;
    }
    rest += chunk.slice(start);
    if (rest.length > LIMITS.lineBytes) {
      const problem = `the line is over ${mebibytes(LIMITS.lineBytes)}.`;
      throw inputError(`${path}:${number + 1}`, problem, "Check that this is the right file.");
    }
  }
  if (rest !== "") visit(rest, number + 1, false);
}

/** The first line that is not blank, or undefined when there is none. It may be cut short if it is over the limit. */
export async function firstLine(path: string): Promise<{ text: string; ended: boolean } | undefined> {
  let text = "";
  for await (const chunk of chunksOf(path, 1 << 14)) {
    const piece = text === "" ? chunk.trimStart() : chunk;
    const end = piece.indexOf("\n");
    text += end < 0 ? piece : piece.slice(0, end);
    if (end >= 0 || text.length > LIMITS.lineBytes) return { text, ended: true };
  }
  return text === "" ? undefined : { text, ended: false };
}

async function* chunksOf(path: string, highWaterMark: number): AsyncGenerator<string> {
  const file = createReadStream(path, { highWaterMark });
  const stream: Readable = path.endsWith(".gz") ? pipeline(file, createGunzip(), () => {}) : file;
  try {
    yield* stream.setEncoding("utf8");
  } catch (error) {
    if (!systemCode(error)?.startsWith("Z_")) throw fileError(path, error);
    throw inputError(
      path,
      "it is not gzip, or it was cut short.",
      "Compress the journal again, or drop .gz from its name.",
    );
  }
}
