import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { fileError, inputError } from "../core/errors.js";
import { LIMITS } from "../core/limits.js";

/** Streams the lines of a file that we wrote, gzipped or not. `ended` is false for a last line with no newline. */
export async function eachLine(
  path: string,
  visit: (line: string, number: number, ended: boolean) => void,
): Promise<void> {
  const file = createReadStream(path, { highWaterMark: 1 << 20 });
  const stream: Readable = path.endsWith(".gz") ? pipeline(file, createGunzip(), () => {}) : file;
  let rest = "";
  let number = 0;
  for await (const chunk of chunksOf(stream.setEncoding("utf8"), path)) {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
      visit(rest + chunk.slice(start, end), ++number, true);
      rest = "";
      start = end + 1;
    }
    rest += chunk.slice(start);
    if (rest.length > LIMITS.lineBytes) {
      const problem = `the line is over ${LIMITS.lineBytes / 2 ** 20} MiB.`;
      throw inputError(`${path}:${number + 1}`, problem, "Check that this is the right file.");
    }
  }
  if (rest !== "") visit(rest, number + 1, false);
}

async function* chunksOf(stream: Readable, path: string): AsyncGenerator<string> {
  try {
    yield* stream;
  } catch (error) {
    throw fileError(path, error);
  }
}
