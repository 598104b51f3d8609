import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { pipeline } from "node:stream";
import { DecodeStream } from "encoding-sniffer";
import { fileError, inputError, type SurelineError } from "../../core/errors.js";
import { mebibytes } from "../../core/format.js";
import { LIMITS } from "../../core/limits.js";

const AS_UTF8 = 'Save it as UTF-8 (in Excel, "CSV UTF-8").';
const CHUNK_BYTES = 64 * 1024;

/** A file's text in pieces of whole lines, with every line ending turned into "\n". */
export async function* textChunks(path: string): AsyncGenerator<string> {
  let line = 1;
  let pending = "";
  let pendingBytes = 0;
  for await (const piece of decoded(path)) {
    // A final "\r" may be the first half of "\r\n", so it waits for the next piece.
    const end = piece.lastIndexOf("\n") + 1 || piece.slice(0, -1).lastIndexOf("\r") + 1;
    pendingBytes += Buffer.byteLength(end === 0 ? piece : piece.slice(0, piece.search(/[\r\n]/)));
    if (pendingBytes > LIMITS.lineBytes) throw tooLong(`${path}, line ${line}`, "Shorten it, or split it into lines.");
    if (end === 0) {
      pending += piece;
      continue;
    }
    const chunk = withLineFeeds(pending + piece.slice(0, end));
    pending = piece.slice(end);
    pendingBytes = Buffer.byteLength(pending);
    line += countLineFeeds(chunk);
    yield chunk;
  }
  if (pending !== "") yield withLineFeeds(pending);
}

/** The start of a file: whole lines, at least `length` characters of them if it has that many. */
export async function readHead(path: string, length: number): Promise<string> {
  let text = "";
  for await (const chunk of textChunks(path)) {
    text += chunk;
    if (text.length >= length) break;
  }
  return text;
}

/** A whole file, for formats that cannot be streamed. The caller bounds its size. */
export async function readText(path: string): Promise<string> {
  let text = "";
  for await (const piece of decoded(path)) text += piece;
  return text;
}

export function countLineFeeds(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

export function withLineFeeds(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

export function tooLong(place: string, remedy: string): SurelineError {
  return inputError(place, `this row is longer than ${mebibytes(LIMITS.lineBytes)}.`, remedy);
}

async function* decoded(path: string): AsyncGenerator<string> {
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const pieces = pipeline(file, new DecodeStream({ transportLayerEncodingLabel: "utf-8" }), () => {});
  let isSound = false;
  try {
    for await (const text of pieces as AsyncIterable<string>) {
      // The decoder writes U+FFFD for bytes that it cannot read. Scraped text may also hold it in its own right.
      if (text.includes("\ufffd")) {
        isSound ||= isUtf8(await readFile(path));
        if (!isSound)
          throw inputError(path, "its encoding is neither UTF-8 nor UTF-16 with a byte-order mark.", AS_UTF8);
      }
      if (text.includes("\0")) throw inputError(path, "it holds NUL characters, so it is not plain text.", AS_UTF8);
      yield text;
    }
  } catch (error) {
    throw fileError(path, error);
  }
}
