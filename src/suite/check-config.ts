import type * as z from "zod";
import { inputError } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";

export type KeyPath = readonly PropertyKey[];

/** Names the place of a setting: its file, line and keys. */
export type Locate = (path: KeyPath) => string;

type Issue = z.core.$ZodIssue;

/** Checks settings against a schema. The first fault becomes an error that gives its place and the nearest key. */
export function checkConfig<T>(schema: z.ZodType<T>, value: unknown, locate: Locate): T {
  const result = schema.safeParse(value, { error: remedyFor });
  if (result.success) return result.data;
  const issues = result.error.issues.flatMap(innermost);
  // A misspelt key also shows as a missing one, and is the better clue.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0]!;
  if (issue.code === "unrecognized_keys") {
    throw inputError(locate([...issue.path, issue.keys[0]!]), `unknown key ${quoted(issue.keys[0]!)}.`, issue.message);
  }
  const given = issue.path.reduce((inner, key) => (inner as Record<PropertyKey, unknown> | null)?.[key], value);
  const problem = given === undefined ? "this is missing." : "this value cannot be used.";
  const wanted = issue.code === "invalid_union" ? alternatives(issue) : undefined;
  throw inputError(locate(issue.path), problem, wanted ?? issue.message.replace(/\.?$/, "."));
}

export function keyPathText(path: KeyPath): string {
  return path.map((key) => (/^[\w$-]{1,60}$/.test(String(key)) ? String(key) : quoted(String(key)))).join(".");
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "keys with values",
  record: "keys with values",
};

function remedyFor(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") {
    const { shape } = issue.inst as { shape?: unknown };
    return isRecord(shape) ? suggest(issue.keys[0]!, Object.keys(shape)) : "Remove it.";
  }
  if (issue.code === "invalid_value") return suggest(String(issue.input), issue.values.map(String));
  return issue.code === "invalid_type" ? `Give ${TYPE_NAMES[issue.expected] ?? issue.expected}.` : undefined;
}

/** A union's fault is that of the one alternative whose type fits. */
function innermost(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union") return [issue];
  const fitting = issue.errors.map((branch) => branch.flatMap(innermost)).find((branch) => !branch.every(isWrongType));
  return fitting?.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

function isWrongType({ code, path }: Issue): boolean {
  return path.length === 0 && ["invalid_type", "invalid_union", "invalid_value"].includes(code);
}

function alternatives(issue: Issue): string | undefined {
  const typesOf = (inner: Issue): string[] => {
    if (inner.code === "invalid_union") return inner.errors.flat().flatMap(typesOf);
    return inner.code === "invalid_type" ? [TYPE_NAMES[inner.expected] ?? inner.expected] : [];
  };
  const types = [...new Set(typesOf(issue))];
  return types.length > 0 ? `Give ${types.join(", or ")}.` : undefined;
}
