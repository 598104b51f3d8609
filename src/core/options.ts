import { usageError } from "./errors.js";
import { isRecord } from "./json.js";
import { quoted, suggest } from "./nearest.js";

/** A misspelt option would otherwise be its default: no threshold, or the vendor's endpoint. */
export function checkNames(place: string, options: unknown, known: readonly string[]): void {
  if (!isRecord(options)) throw usageError(place, "it takes an object of options.", `Give ${known[0]} and the like.`);
  const stray = Object.keys(options).find((key) => !known.includes(key));
  if (stray !== undefined) throw usageError(place, `${quoted(stray)} is not an option.`, suggest(stray, known));
}

type Exhaustive<Options, Names extends readonly unknown[]> = keyof Options extends Names[number] ? unknown : never;

/** `checkNames` for one type of options. It compiles only when every name is listed. */
export function optionCheck<Options>(place: string) {
  return <const Names extends readonly (keyof Options & string)[]>(...names: Names & Exhaustive<Options, Names>) =>
    (options: Options): void =>
      checkNames(place, options, names);
}

export function requirePath(name: string, path: unknown): void {
  if (typeof path !== "string") throw usageError(name, "it is not a path.", "Give the file's path, as text.");
}

export function requirePaths(name: string, paths: unknown): void {
  if (Array.isArray(paths) && paths.every((path) => typeof path === "string")) return;
  throw usageError(name, "it is not a list of paths.", 'Give one such as ["journal"].');
}
