import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { systemCode } from "../core/errors.js";
import { Refusal, tooLarge } from "./refusal.js";

/** Undoes a Content-Encoding, and never makes more than `maxBytes`. */
export async function decompress(sent: Buffer, encoding: string, maxBytes: number): Promise<Buffer> {
  switch (encoding.toLowerCase()) {
    case "identity":
      return sent;
    case "gzip":
      return promisify(gunzip)(sent, { maxOutputLength: maxBytes }).catch((error) => {
        if (systemCode(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge(maxBytes);
        throw new Refusal(400, "invalid_encoding", "The body is not valid gzip.");
      });
    case "zstd":
      return unzstd(sent, maxBytes);
    default:
      throw new Refusal(415, "unknown_encoding", "Send the body plain, or with gzip or zstd.");
  }
}

const loadZstd = async () => {
  const { default: zstd } = await import("@foxglove/wasm-zstd");
  await zstd.isLoaded;
  return zstd;
};
let loading: ReturnType<typeof loadZstd> | undefined;

/** One pass into a fixed buffer, which is its own window: no size that a frame declares is ever allocated. */
async function unzstd(sent: Buffer, maxBytes: number): Promise<Buffer> {
  loading ??= loadZstd();
  const zstd = await loading;
  try {
    return zstd.decompress(sent, maxBytes);
  } catch {
    // The decoder does not say which.
    throw new Refusal(
      400,
      "invalid_encoding",
      `The body is not valid zstd, or is over ${maxBytes} bytes decompressed.`,
    );
  }
}
