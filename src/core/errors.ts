/**
 * - `usage`: flags or options that cannot work.
 * - `input`: a file or request that cannot be read as it stands.
 * - `identity`: a question, model or data set is not the one it should be.
 * - `service`: something outside this process failed.
 */
export type ErrorCode = "usage" | "input" | "identity" | "service";

export interface ErrorText {
  /** Where to look: a file with its line and column, a flag, an engine. */
  readonly place: string;
  readonly problem: string;
  readonly remedy: string;
}

/** An error the user can act on. Its message is one line, and holds no key and no state text. */
export class SurelineError extends Error {
  override readonly name = "SurelineError";
  readonly code: ErrorCode;
  readonly text: ErrorText;

  constructor(code: ErrorCode, text: ErrorText, options?: ErrorOptions) {
    super(`${text.place}: ${text.problem} ${text.remedy}`, options);
    this.code = code;
    this.text = text;
  }
}

export function inputError(place: string, problem: string, remedy: string): SurelineError {
  return new SurelineError("input", { place, problem, remedy });
}

export function usageError(place: string, problem: string, remedy: string): SurelineError {
  return new SurelineError("usage", { place, problem, remedy });
}

const FILE_PROBLEMS: Readonly<Record<string, readonly [problem: string, remedy: string]>> = {
  ENOENT: ["no such file or folder.", "Check the path."],
  EISDIR: ["this is a folder.", "Name a file."],
  ENOTDIR: ["part of this path is a file, not a folder.", "Check the path."],
  EEXIST: ["this already exists.", "Choose another path."],
  EACCES: ["permission denied.", "Check its permissions, or choose another path."],
  EROFS: ["the disk is read-only.", "Choose another path."],
  ENOSPC: ["the disk is full.", "Free some space and run the command again."],
  EFBIG: ["it has reached the largest size allowed here.", "Raise the limit on file size, or use another disk."],
  EDQUOT: ["the disk quota is used up.", "Free some space and run the command again."],
};

/** Puts a file system error in the user's terms. */
export function fileError(path: string, cause: unknown): SurelineError {
  if (cause instanceof SurelineError) return cause;
  const code = systemCode(cause) ?? "unknown error";
  const [problem, remedy] = FILE_PROBLEMS[code] ?? [`cannot be used (${code}).`, "Check the path and the disk."];
  return new SurelineError("input", { place: path, problem, remedy }, { cause });
}

/** The `code` of an error from Node or undici, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}
