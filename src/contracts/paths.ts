import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileError } from "../core/errors.js";

/** Whether two paths lead to one file, through links too. */
export function sameFile(a: string, b: string): boolean {
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));
  return real(a) === real(b);
}

/** Finds out before any call is paid for that its answers could not be kept. */
export function requireWritable(path: string): void {
  if (existsSync(path) && statSync(path).isDirectory()) throw fileError(path, { code: "EISDIR" });
  let folder = dirname(resolve(path));
  while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
  if (!statSync(folder).isDirectory()) throw fileError(path, { code: "ENOTDIR" });
  try {
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw fileError(path, error);
  }
}
