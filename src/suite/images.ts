import { readFileSync, statSync } from "node:fs";
import { extname, resolve } from "node:path";
import { fileError, inputError } from "../core/errors.js";
import { mebibytes } from "../core/format.js";
import { LIMITS } from "../core/limits.js";
import { quoted } from "../core/nearest.js";
import { isImage } from "../core/prepare.js";
import type { Image } from "../core/question.js";
import { embeddedJson } from "../formats/records/values.js";

const MEDIA_TYPES = new Map([
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
  [".jpeg", "image/jpeg"],
  [".webp", "image/webp"],
  [".gif", "image/gif"],
]);
const DATA_URL = /^data:(image\/[\w.+-]+);base64,/;

/** Reads a case's images: one or a list of data URLs and paths relative to `folder`. Each file is read once. */
export function imageReader(folder: string): (value: unknown, place: string) => Image[] {
  const files = new Map<string, Image>();

  function imageOf(item: unknown, place: string): Image {
    if (isImage(item)) return { mediaType: item.mediaType, base64: item.base64 };
    const text = typeof item === "string" ? item.trim() : "";
    const [prefix, inlineType] = DATA_URL.exec(text) ?? [];
    const base64 = text.slice(prefix?.length);
    if (inlineType && /^[A-Za-z0-9+/]+={0,2}$/.test(base64)) return { mediaType: inlineType, base64 };

    const mediaType = MEDIA_TYPES.get(extname(text).toLowerCase());
    if (!mediaType || /^\w+:\/\//.test(text)) {
      const remedy = `Give a base64 data URL, or the path of a ${[...MEDIA_TYPES.keys()].join(", ")} file.`;
      throw inputError(place, "this names no image that can be read.", remedy);
    }
    const path = resolve(folder, text);
    if (!files.has(path)) files.set(path, { mediaType, base64: readBase64(path, `${place}, image ${quoted(text)}`) });
    return files.get(path)!;
  }

  return (value, place) => [embeddedJson(value)].flat().map((item) => imageOf(item, place));
}

function readBase64(path: string, place: string): string {
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= LIMITS.lineBytes) return readFileSync(path, "base64");
    throw inputError(place, `it is not a file of at most ${mebibytes(LIMITS.lineBytes)}.`, "Use a smaller image.");
  } catch (error) {
    throw fileError(place, error);
  }
}
