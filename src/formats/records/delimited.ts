import Papa from "papaparse";
import { inputError } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";
import { MiB } from "../../core/units.js";
import { type RecordHints, type RecordSource, SAMPLE_ROWS } from "./records.js";
import { type Cells, commonest, isFilled, namesIn, TITLE_ROWS, tableSource } from "./table.js";
import { countLineFeeds, readHead, textChunks, tooLong } from "./text.js";

interface Dialect {
  readonly delimiter: string;
  /** False when a double quote is a character like any other. */
  readonly quoting: boolean;
}

interface Parsed {
  readonly rows: Cells[];
  readonly nextLine: number;
  /** The start of a row whose quoted cell goes on. */
  readonly rest: string;
  /** Where quoting first goes wrong. */
  readonly broken?: number;
}

const DELIMITERS = [",", ";", "\t", "|"];
const HEAD_LENGTH = 32 * 1024;
const TRIAL_ROWS = 100;
const TRIAL_LENGTH = MiB;

/** CSV and TSV. `usual` is the separator that the file's name promises, which the content can overrule. */
export async function delimitedSource(path: string, usual: string, hints: RecordHints): Promise<RecordSource> {
  const text = await readHead(path, HEAD_LENGTH);
  const delimiter = likeliestDelimiter(text, usual, hints);
  const dialect = { delimiter, quoting: delimiter !== "\t" || (await quotesCells(path)) };
  const batches = () => rowBatches(path, dialect);
  let head: Cells[] = [];
  for await (const batch of batches()) {
    head = head.concat(batch.filter(isFilled).slice(0, SAMPLE_ROWS));
    if (head.length >= TRIAL_ROWS) break;
  }
  return tableSource({ place: path, unit: "line", delimiter, head, batches }, hints);
}

async function* rowBatches(path: string, dialect: Dialect): AsyncGenerator<Cells[]> {
  for await (const { rows, broken } of parsedChunks(path, dialect)) {
    if (broken !== undefined) {
      throw inputError(
        `${path}, line ${broken}`,
        "a cell opens with a double quote that is not closed at its end.",
        'Put double quotes around the whole cell, and write each one inside it twice ("").',
      );
    }
    yield rows;
  }
}

async function* parsedChunks(path: string, dialect: Dialect): AsyncGenerator<Parsed> {
  let last: Parsed = { rows: [], nextLine: 1, rest: "" };
  let waiting = "";
  for await (const chunk of textChunks(path)) {
    waiting += chunk.endsWith("\n") ? chunk : `${chunk}\n`;
    // A long cell is parsed again only when its text has doubled, which keeps the time linear.
    if (waiting.length < last.rest.length && waiting.length + last.rest.length <= LIMITS.lineBytes) continue;
    const text = last.rest + waiting;
    // The parser notes every stray quote, so a very long row is tried on its start first.
    const start =
      text.length > TRIAL_LENGTH ? parse(text.slice(0, TRIAL_LENGTH).trimEnd(), last.nextLine, dialect) : undefined;
    last = start?.broken === undefined ? parse(text, last.nextLine, dialect) : start;
    waiting = "";
    if (last.rest.length > LIMITS.lineBytes && dialect.delimiter !== "\t") {
      throw tooLong(`${path}, line ${last.nextLine}`, "Look for a double quote that is never closed.");
    }
    yield last.rest.length > LIMITS.lineBytes ? { ...last, broken: last.nextLine } : last;
  }
  last = parse(last.rest + waiting, last.nextLine, dialect);
  yield last.rest === "" ? last : { ...last, broken: last.broken ?? last.nextLine };
}

function parse(text: string, firstLine: number, { delimiter, quoting }: Dialect, preview = 0): Parsed {
  const fastMode = !quoting || !text.includes('"');
  const parser = new Papa.Parser({ delimiter, newline: "\n", fastMode, preview });
  const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text, 0, true);
  let line = firstLine;
  const rows = data.map((value) => {
    const row = { line: line++, value };
    if (!fastMode) for (const cell of value) line += countLineFeeds(cell);
    return row;
  });
  const broken = errors[0] && (rows[errors[0].row ?? 0]?.line ?? line);
  return { rows, nextLine: line, rest: fastMode ? "" : text.slice(meta.cursor), broken };
}

/** The separator that puts the expected names in one row, or else gives the most rows of one width. */
function likeliestDelimiter(head: string, usual: string, { names }: RecordHints): string {
  const text = `${head.slice(0, TRIAL_LENGTH)}\n`;
  const trials = [...new Set([usual, ...DELIMITERS])].flatMap((delimiter) =>
    (delimiter === "\t" ? [true, false] : [true]).map((quoting) => {
      const rows = parse(text, 1, { delimiter, quoting }, TRIAL_ROWS).rows.filter(isFilled);
      const widths = rows.map(({ value }) => value.length);
      const width = commonest(widths.filter((cells) => cells > 1));
      const even = widths.filter((cells) => cells === width).length / Math.max(1, rows.length);
      const named = Math.max(0, ...rows.slice(0, TITLE_ROWS).map((row) => namesIn(row, names)));
      return { delimiter, fit: (named > 1 ? 1 : 0) + (even >= 0.5 ? even : 0) };
    }),
  );
  return trials.reduce((best, trial) => (trial.fit > best.fit ? trial : best)).delimiter;
}

/**
 * Spreadsheets quote cells in a TSV and most other programs do not. Quotes are text when they fail as quoting
 * anywhere, or when a pair of them would swallow lines that are whole rows.
 */
async function quotesCells(path: string): Promise<boolean> {
  for await (const { rows, broken } of parsedChunks(path, { delimiter: "\t", quoting: true })) {
    if (broken !== undefined || rows.some(swallowsRows)) return false;
  }
  return true;
}

function swallowsRows({ value }: Cells): boolean {
  if (!value.some((cell) => cell.includes("\n") && cell.includes("\t"))) return false;
  const lines = value.join("\t").split("\n").filter(Boolean);
  return new Set(lines.map((line) => line.split("\t").length)).size === 1;
}
