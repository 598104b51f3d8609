import { extname } from "node:path";
import { usageError } from "../core/errors.js";
import { quoted } from "../core/nearest.js";
import type { Subject } from "./subject.js";

export interface Format {
  /** How such a file starts when a report wrote it. Any other file in its place is the user's own. */
  readonly start: RegExp;
  content(subject: Subject): Promise<string | Generator<string>>;
}

const MARKDOWN_START = "<!-- Written by sureline report -->\n";

const BY_EXTENSION: ReadonlyMap<string, Format> = new Map<string, Format>([
  [
    ".html",
    {
      start: /<meta name="generator" content="Sureline">/,
      content: async (subject) => (await import("./page/report.js")).reportPage(subject),
    },
  ],
  [
    ".md",
    {
      start: new RegExp(`^${MARKDOWN_START.trim()}`),
      content: async (subject) =>
        `${MARKDOWN_START}${(await import("./exports/pull-request.js")).pullRequestMarkdown(subject)}\n`,
    },
  ],
  [
    ".csv",
    {
      start: /^\ufeffid,repeat,kind,group,/,
      content: async (subject) => (await import("./exports/csv.js")).casesCsv(subject),
    },
  ],
  [
    ".json",
    {
      start: /^\[\s+\{\s+"engine": /,
      async content({ questions }) {
        if (questions.length > 1) {
          const remedy = `Name one with --questions, such as ${quoted(questions[0]!.id)}.`;
          throw usageError(
            "--out",
            "Mastering Jev's results have room for one question, and this run has several.",
            remedy,
          );
        }
        return (await import("./exports/mastering-jev.js")).benchmarkResultsJson(questions[0]!);
      },
    },
  ],
]);

export const DECISION_RECORD: Format = {
  start: new RegExp(`^${MARKDOWN_START.trim()}`),
  content: async (subject) =>
    `${MARKDOWN_START}${(await import("./exports/decision-record.js")).decisionRecord(subject)}\n`,
};

export function formatOf(path: string): Format {
  const format = BY_EXTENSION.get(
    extname(path)
      .toLowerCase()
      .replace(/^\.htm$/, ".html"),
  );
  if (format) return format;
  const remedy = "End it in .html, .md, .csv or .json. For SVG and PNG, give --charts a folder.";
  throw usageError(path, "its name does not say which format to write.", remedy);
}
