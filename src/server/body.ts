import type { IncomingMessage } from "node:http";
import { isRecord, type JsonObject, parseJson } from "../core/json.js";
import { LIMITS } from "../core/limits.js";
import { decompress } from "./encodings.js";
import { Refusal, tooLarge } from "./refusal.js";

/** The whole body, decompressed. It is refused as soon as it passes `maxBytes`, in either form. */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const { "content-length": declared, "content-encoding": encoding } = request.headers;
  if (Number(declared) > maxBytes) throw tooLarge(maxBytes);
  const sent = await new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    request.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      // The rest is read and dropped, since a caller that is cut off while sending never sees the reason.
      if (bytes <= maxBytes) chunks.push(chunk);
      else if (chunks.splice(0).length > 0 || bytes === chunk.length) reject(tooLarge(maxBytes));
    });
    request.on("end", () => resolve(chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks)));
    request.on("error", reject);
  });
  return encoding === undefined ? sent : decompress(sent, encoding, maxBytes);
}

export async function readJson(request: IncomingMessage, maxBytes: number): Promise<JsonObject> {
  return parseBody(await readBody(request, maxBytes));
}

const UTF8 = new TextDecoder("utf-8", { fatal: true });

/** A JSON object, with its keys in their written order. */
export function parseBody(bytes: Uint8Array): JsonObject {
  if (isTooDeep(bytes)) {
    throw new Refusal(
      400,
      "nested_too_deep",
      `The body is nested more than ${LIMITS.nesting} levels deep. Flatten it.`,
    );
  }
  try {
    const value = parseJson(UTF8.decode(bytes));
    if (isRecord(value)) return value as JsonObject;
  } catch {
    // The parser's message would quote the text.
  }
  throw new Refusal(400, "invalid_json", "The body is not a JSON object in UTF-8.");
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** Parsing a megabyte of brackets takes a hundred times its size, so depth is counted first. */
function isTooDeep(bytes: Uint8Array): boolean {
  let depth = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      while (++at < bytes.length && bytes[at] !== QUOTE) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if ((byte === OPEN_LIST || byte === OPEN_OBJECT) && ++depth > LIMITS.nesting) return true;
  }
  return false;
}
