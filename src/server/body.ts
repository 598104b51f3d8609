import type { IncomingMessage } from "node:http";
import { isNestedPast, isRecord, type JsonObject, parseJson } from "../core/json.js";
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
      else if (bytes - chunk.length <= maxBytes) {
        chunks.length = 0;
        reject(tooLarge(maxBytes));
      }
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
  try {
    const text = UTF8.decode(bytes);
    if (isNestedPast(text, LIMITS.nesting)) {
      throw new Refusal(400, "nested_too_deep", `The body is nested over ${LIMITS.nesting} levels deep. Flatten it.`);
    }
    const value = parseJson(text);
    if (isRecord(value)) return value as JsonObject;
  } catch (error) {
    // The parser's own message would quote the text.
    if (error instanceof Refusal) throw error;
  }
  throw new Refusal(400, "invalid_json", "The body is not a JSON object in UTF-8.");
}
