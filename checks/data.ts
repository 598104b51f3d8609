import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = process.env.SURELINE_DATA ?? fileURLToPath(new URL("../../shared/data", import.meta.url));

/** The path of a public data file. Missing data fails the check: a skipped check would look like a passed one. */
export function dataPath(relative: string): string {
  const path = join(root, relative);
  if (!existsSync(path)) throw new Error(`${path} is missing. Set SURELINE_DATA to the folder of public data sets.`);
  return path;
}
