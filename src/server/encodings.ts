import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { systemCode } from "../core/errors.js";
import { Refusal, tooLarge } from "./refusal.js";

export async function decompress(sent: Buffer, encoding: string, maxBytes: number): Promise<Buffer> {
  if (encoding !== "gzip") throw new Refusal(415, "unknown_encoding", "Send the body plain, or with gzip.");
  return promisify(gunzip)(sent, { maxOutputLength: maxBytes }).catch((error) => {
    if (systemCode(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge(maxBytes);
    throw new Refusal(400, "invalid_encoding", "The body is not valid gzip.");
  });
}
