import { inputError } from "../../core/errors.js";
import { checkColumnCount, type RecordHints, type RecordSource, type Row } from "./records.js";
import { isBlank, nameKey } from "./values.js";

export interface Cells extends Row {
  readonly value: readonly string[];
  /** The merged cells that start in this row: their first and last columns, and their last row. */
  merges?: { readonly from: number; readonly to: number; readonly bottom: number }[];
}

/** Rows of cells as they stand in a file: title, header, blanks and all. */
export interface Grid extends Pick<RecordSource, "place" | "unit" | "delimiter"> {
  /** The first rows. */
  readonly head: readonly Cells[];
  batches(): AsyncIterable<readonly Cells[]> | Iterable<readonly Cells[]>;
}

export const TITLE_ROWS = 20;
const nameKeys = new WeakMap<readonly string[], ReadonlySet<string>>();

/** Finds a grid's header, and gives the data under it. */
export function tableSource(grid: Grid, hints: RecordHints): RecordSource {
  const { place, unit, delimiter } = grid;
  for (const { value } of grid.head) checkColumnCount(value.length, place);
  const head = grid.head.filter(isFilled);
  const { names, mapped = [] } = hints;
  const byPosition = mapped.length > 0 && mapped.every((ref) => typeof ref === "number");
  const stated = hints.header ?? (byPosition ? false : undefined);
  const start = stated === false ? firstRowPosition(head) : headerPosition(head, names);
  const first = head[start];
  if (!first) throw inputError(place, "it is empty.", "Check that this is the right file.");

  const tiers = head.filter((row) => row === first || (row.line > first.line && isLowerTier(row, first)));
  const rest = head.slice(start + tiers.length);
  const recurring = recursBelow(first, rest);
  const named = namesIn({ ...first, value: first.value.filter((_, at) => !recurring[at]) }, names) > 0;
  if (byPosition && hints.header === undefined && named) {
    const remedy = "Set `header: true`, or `header: false` if it is data.";
    throw inputError(
      `${place}, ${unit} ${first.line}`,
      "this looks like a header, but columns are mapped by position.",
      remedy,
    );
  }
  const hasHeader = stated ?? (named || namesIn(first, names) > 1 || !recurring.includes(true));
  const width = hasHeader ? first.value.length : commonest(head.map(({ value }) => value.length));
  const header = Array.from({ length: width }, (_, at) => (hasHeader ? lowestName(tiers, at) : ""));
  const assumptions = [
    ...(start > 0 ? [`${place}: what stands above ${unit} ${first.line} is a title.`] : []),
    ...(stated === undefined && !hasHeader ? [`${place} has no header: its first row is data.`] : []),
  ];

  // A header written "a, b, c" shows that the space belongs to the separator.
  const padded = hasHeader && width > 1 && first.value.every((cell, at) => (cell[0] === " ") === at > 0);
  // Files joined end to end repeat their header.
  const isHeader = ({ value }: Cells): boolean => hasHeader && width > 1 && sameCells(value, first.value);
  const firstLine = hasHeader ? tiers.at(-1)!.line + 1 : first.line;
  function isData(row: Cells): boolean {
    if (row.line < firstLine || !isFilled(row) || isHeader(row)) return false;
    if (row.value.length !== width) checkWidth(row, width, grid);
    return true;
  }
  async function* batches(): AsyncGenerator<readonly Row[]> {
    for await (const batch of grid.batches())
      yield padded ? batch.filter(isData).map(withoutPadding) : batch.filter(isData);
  }
  return { place, unit, delimiter, header, assumptions, batches };
}

/** A header of several rows merges each name down, or else sideways over the names below it. */
function isLowerTier({ line, value }: Cells, { merges = [] }: Cells): boolean {
  const isCovered = (at: number): boolean =>
    merges.some(({ from, to, bottom }) => from <= at && at <= to && (bottom >= line || to > from));
  return merges.some(({ bottom }) => bottom >= line) && value.every((cell, at) => isBlank(cell) || isCovered(at));
}

function lowestName(tiers: readonly Cells[], column: number): string {
  return tiers.map(({ value }) => value[column]?.trim()).findLast(Boolean) ?? "";
}

export function isFilled({ value }: Cells): boolean {
  return !value.every(isBlank);
}

/** How many of a row's cells are among the names. */
export function namesIn({ value }: Cells, names: readonly string[] = []): number {
  const keys = nameKeys.get(names) ?? new Set(names.map(nameKey));
  nameKeys.set(names, keys);
  return value.filter((cell) => cell.length < 200 && keys.has(nameKey(cell))).length;
}

/** The greatest of the most frequent values. */
export function commonest(values: readonly number[]): number {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}

/** A title is narrower than the table, or stands above a row that holds the expected names. */
function headerPosition(head: readonly Cells[], names: RecordHints["names"]): number {
  const filled = head.map(({ value }) => value.filter((cell) => !isBlank(cell)).length);
  const usual = commonest(filled);
  const top = head.slice(0, TITLE_ROWS);
  const named = top.map((row) => namesIn(row, names));
  const wide = Math.max(
    0,
    top.findIndex((_, at) => filled[at]! >= Math.min(2, usual) && filled[at]! * 2 >= usual),
  );
  const best = named.indexOf(Math.max(...named));
  if (best === -1 || named[wide] === named[best]) return wide;
  // One name below a row of the same width may be a label, such as "question".
  return named[best]! >= 2 || best < wide || filled[best]! > filled[wide]! ? best : wide;
}

/** With no header to go by, only a lone cell above a wider table is evidently a title. */
function firstRowPosition(head: readonly Cells[]): number {
  const isWide = commonest(head.map(({ value }) => value.length)) > 1;
  return isWide && head[0]!.value.length === 1 && head[1]!.value.length > 1 ? 1 : 0;
}

/** Labels repeat down their column, and a column's name does not. */
function recursBelow(first: Cells, rest: readonly Cells[]): boolean[] {
  const others = rest.filter(({ value }) => !sameCells(value, first.value));
  return first.value.map((cell, at) => !isBlank(cell) && others.some(({ value }) => value[at] === cell));
}

function withoutPadding({ line, value }: Cells): Cells {
  return { line, value: value.map((cell, at) => (at > 0 && cell[0] === " " ? cell.slice(1) : cell)) };
}

function sameCells(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((cell, at) => cell === b[at]);
}

/** Empty cells at the end may be left out or added. A lone cell is more often half of a broken row. */
function checkWidth({ line, value }: Cells, width: number, { place, unit }: Grid): void {
  if (value.length < width ? value.length > 1 : value.slice(width).every(isBlank)) return;
  throw inputError(
    `${place}, ${unit} ${line}`,
    `this row has ${value.length === 1 ? "1 cell" : `${value.length} cells`} where the table has ${width}.`,
    value.length > width
      ? "Put double quotes around a cell that holds the separator."
      : "Put double quotes around a cell that holds a line break, add the missing separators, or remove the row.",
  );
}
