import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, extname } from "node:path";
import { fileError, SurelineError, usageError } from "../../core/errors.js";
import { checkReplaceable, sameFile, writeAtomically } from "../../core/files.js";
import { type Blocks, headline, section, text } from "../blocks.js";
import { markdownOf } from "../markdown.js";
import { junitXml, type TestCase } from "./junit.js";

export interface CiPaths {
  readonly junit?: string;
  /** Appended to, since the steps of a job share one summary. */
  readonly markdown?: string;
}

/** A check's result as a CI system shows it. */
export interface CiReport {
  readonly title: string;
  readonly tests: readonly TestCase[];
  readonly blocks: Blocks;
}

/** `others` are the files that the command reads or writes besides. */
export function checkCiPaths({ junit, markdown }: CiPaths, others: readonly (string | undefined)[]): void {
  for (const [path, ...rest] of [[junit, markdown], [markdown]]) {
    if (path && [...rest, ...others].some((other) => other && sameFile(path, other))) {
      throw usageError(path, "the command uses this file for something else.", "Give the report its own path.");
    }
  }
  if (junit) checkReplaceable(junit, "a JUnit report", /^\W*(<\?xml[^>]*>\s*)?<testsuite/);
  // GitHub's file for a step's summary has no extension.
  if (markdown && existsSync(markdown) && !["", ".md", ".markdown", ".txt"].includes(extname(markdown).toLowerCase())) {
    throw usageError(markdown, "it exists, and is not Markdown.", "Name a .md file.");
  }
}

export function writeCi({ junit, markdown }: CiPaths, { title, tests, blocks }: CiReport): void {
  if (junit) writeAtomically(junit, junitXml(title, tests));
  if (!markdown) return;
  try {
    mkdirSync(dirname(markdown), { recursive: true });
    appendFileSync(markdown, `\n${markdownOf([section(title, blocks)], 2)}\n`);
  } catch (error) {
    throw fileError(markdown, error);
  }
}

/** A check that could not be made must not leave an earlier run's passing report in place. */
export function writeCiError(paths: CiPaths, title: string, error: unknown): void {
  if (!(error instanceof SurelineError)) return;
  const test: TestCase = { name: title, problem: { element: "error", type: error.code }, lines: [error.message] };
  writeCi(paths, { title, tests: [test], blocks: [headline("Not checked"), text(error.message)] });
}
