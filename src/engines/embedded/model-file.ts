import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { fileError, inputError } from "../../core/errors.js";
import { writeAtomically } from "../../core/files.js";

// A file is gzip around one line of JSON and the bytes of the typed arrays that the line refers to.
const FORMAT = "sureline-model";
const VERSION = 1;
const LARGEST_BYTES = 2 ** 31 - 1;
const ARRAYS = { Int32Array, Uint16Array, Float32Array, Float64Array };

function encode(provider: string, model: unknown): Uint8Array[] {
  const arrays: Uint8Array[] = [];
  let end = 0;
  const header = JSON.stringify({ format: FORMAT, version: VERSION, provider, model }, (_, value: unknown) => {
    if (value instanceof Set) return { $set: [...value] };
    if (!ArrayBuffer.isView(value)) return value;
    arrays.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    end += value.byteLength;
    return { $array: value.constructor.name, start: end - value.byteLength, end };
  });
  return [Buffer.from(`${header}\n`), ...arrays];
}

function decode(bytes: Buffer): { format?: unknown; version?: unknown; provider?: unknown; model?: unknown } {
  const body = bytes.indexOf("\n") + 1;
  return JSON.parse(bytes.toString("utf8", 0, body), (_, value) => {
    if (value?.$set) return new Set(value.$set);
    if (!value?.$array) return value;
    const copy = new Uint8Array(bytes.subarray(body + value.start, body + value.end));
    return new ARRAYS[value.$array as keyof typeof ARRAYS](copy.buffer);
  });
}

/** A name that changes whenever the model's content does. */
export function modelId(provider: string, model: unknown): string {
  const digest = createHash("sha256");
  for (const part of encode(provider, model)) digest.update(part);
  return `${provider}-${digest.digest("hex").slice(0, 16)}`;
}

export async function writeModel(path: string, provider: string, model: unknown): Promise<void> {
  writeAtomically(path, await promisify(gzip)(Buffer.concat(encode(provider, model))));
}

export async function readModel<Model>(path: string, provider: string): Promise<Model> {
  const bytes = await readFile(path).catch((error) => Promise.reject(fileError(path, error)));
  const file = await promisify(gunzip)(bytes, { maxOutputLength: LARGEST_BYTES })
    .then(decode)
    .catch(() => undefined);
  if (file?.format !== FORMAT) {
    throw inputError(path, "this is not a saved model, or it is damaged.", "Name a file that `save` wrote.");
  }
  if (file.version !== VERSION) {
    throw inputError(path, `it is not in model format ${VERSION}.`, "Upgrade Sureline, or train the model again.");
  }
  if (file.provider !== provider) {
    throw inputError(path, `this model is not for ${provider}.`, `Load it with the provider ${file.provider}.`);
  }
  return file.model as Model;
}
