import { inputError, type SurelineError } from "../../core/errors.js";
import { isRecord, own } from "../../core/json.js";
import { LIMITS } from "../../core/limits.js";
import { quoted, suggest } from "../../core/nearest.js";
import { isBlank, isScalar, nameKey } from "./values.js";

export const RECORD_FORMATS = ["csv", "tsv", "jsonl", "json", "xlsx"] as const;

export interface RecordHints {
  /** Replaces what the file's name says. */
  readonly format?: (typeof RECORD_FORMATS)[number];
  /** In a JSON object, the key of the array to read. Several are read one after another. */
  readonly key?: string | readonly string[];
  readonly sheet?: string;
  /** Whether a table has a header. Left out, it has one unless its first row is evidently data. */
  readonly header?: boolean;
  /** Names that the header is likely to hold, which tell it from a title above it. */
  readonly names?: readonly string[];
  /** The columns that the user mapped. Names count among `names`; positions alone mean a table with no header. */
  readonly mapped?: readonly ColumnRef[];
}

export interface Row {
  /** Where it starts, from 1: a line of text, a row of a sheet, or an item of a JSON array. */
  readonly line: number;
  /** A table's cells, which are all text, or a JSON value. */
  readonly value: unknown;
  /** The key of its array, in a JSON object. */
  readonly key?: string;
}

export type Position = Pick<Row, "line" | "key">;

/** A column's name, a path into a JSON row such as `payload.body`, or a position from 1. */
export type ColumnRef = string | number;

export interface Column {
  /** As the file spells it. A column without a name goes by its position. */
  readonly ref: ColumnRef;
  /** For messages. */
  readonly title: string;
  read(row: Row): unknown;
}

export interface RecordSource {
  readonly place: string;
  readonly unit: "line" | "row" | "item";
  /** A table's column names, empty where it has none. Absent for JSON. */
  readonly header?: readonly string[];
  readonly delimiter?: string;
  /** What was inferred about the layout, in sentences. */
  readonly assumptions?: readonly string[];
  /** Starts again from the first row each time. */
  batches(): AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>;
}

export const SAMPLE_ROWS = 500;
/** Room for a column for each option, and as many again. */
const MOST_COLUMNS = 2 * LIMITS.options;

export function checkColumnCount(count: number, place: string): void {
  if (count > MOST_COLUMNS) throw inputError(place, `it has more than ${MOST_COLUMNS} columns.`, "Keep those in use.");
}

/** The rows of a file, whatever its format. They are streamed, and no file is held open between calls. */
export class Records {
  /** A table's columns, or the keys met in the sample. */
  readonly columns: readonly Column[];
  readonly isTable: boolean;
  private readonly byName = new Map<string, Column[]>();

  private constructor(
    readonly source: RecordSource,
    /** The first rows. */
    readonly sample: readonly Row[],
  ) {
    this.isTable = source.header !== undefined;
    this.columns = source.header?.map(cellColumn) ?? jsonColumns(sample, source.place);
    for (const column of this.columns) {
      if (typeof column.ref !== "string") continue;
      const key = nameKey(column.ref);
      if (!this.byName.get(key)?.push(column)) this.byName.set(key, [column]);
    }
  }

  static async open(source: RecordSource): Promise<Records> {
    const sample: Row[] = [];
    for await (const batch of source.batches()) {
      sample.push(...batch.slice(0, SAMPLE_ROWS - sample.length));
      if (sample.length === SAMPLE_ROWS) break;
    }
    return new Records(source, sample);
  }

  /** Values from code, read like the items of a JSON array. */
  static of(values: readonly unknown[], place: string): Promise<Records> {
    const rows = values.map((value, at) => ({ line: at + 1, value }));
    return Records.open({ place, unit: "item", batches: () => [rows] });
  }

  async each(visit: (row: Row) => void): Promise<void> {
    for await (const batch of this.source.batches()) for (const row of batch) visit(row);
  }

  /** A name matches exactly, or else whatever its case and spacing. */
  find(ref: ColumnRef): Column | undefined {
    if (typeof ref === "number") {
      const positional = this.isTable || Array.isArray(this.sample[0]?.value);
      return positional ? this.columns[ref - 1] : undefined;
    }
    const alike = this.byName.get(nameKey(ref)) ?? [];
    const exact = alike.filter((column) => column.ref === ref);
    const matches = exact.length > 0 ? exact : alike;
    if (matches.length > 1) {
      throw inputError(this.source.place, `${matches.length} columns are named ${quoted(ref)}.`, "Rename all but one.");
    }
    if (matches[0] || this.isTable || !ref.includes(".")) return matches[0];
    const nested = keyColumn(ref);
    return this.sample.some((row) => nested.read(row) !== undefined) ? nested : undefined;
  }

  /** Like `find`, but a JSON key counts even if it first appears after the sample. */
  optional(name: string): Column | undefined {
    return this.find(name) ?? (this.isTable ? undefined : keyColumn(name));
  }

  /** Whether a column is in the header or the sample, as one from `optional` need not be. */
  has(column: unknown): column is Column {
    return this.columns.includes(column as Column);
  }

  /** The column that a setting names, or an error that lists the nearest. */
  async require(ref: ColumnRef, setting: string): Promise<Column> {
    const found = this.find(ref);
    if (found) return found;
    if (!this.isTable && typeof ref === "string") {
      const late = keyColumn(ref);
      for await (const batch of this.source.batches()) {
        if (batch.some((row) => late.read(row) !== undefined)) return late;
      }
    }
    const wanted = typeof ref === "number" ? ref : quoted(ref);
    throw inputError(this.source.place, `it has no column ${wanted} for \`${setting}\`.`, this.remedyFor(ref));
  }

  /** A value that names something, such as an id or a group, without stray spaces. */
  name(row: Row, column: Column | undefined): string | undefined {
    const value = column?.read(row);
    if (isBlank(value)) return undefined;
    // A number this long has already lost digits, and might now equal another.
    const lossy = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    if (isScalar(value) && !lossy) return String(value).trim();
    throw this.error(row, column, "this is not text or a short number.", "Write it as text, in quotes.");
  }

  /** For an error that may be found later. It holds on to the row's position and not to its content. */
  placer({ line, key }: Position, column?: Column): () => string {
    return () => this.place({ line, key }, column);
  }

  place(row?: Position, column?: Column): string {
    const key = row?.key === undefined ? "" : ` of ${quoted(row.key)}`;
    return [this.source.place, row && `${this.source.unit} ${row.line}${key}`, column && `column ${column.title}`]
      .filter(Boolean)
      .join(", ");
  }

  error(row: Position, column: Column | undefined, problem: string, remedy: string): SurelineError {
    return inputError(this.place(row, column), problem, remedy);
  }

  private remedyFor(ref: ColumnRef): string {
    const names = this.columns.flatMap((column) => (isName(column.ref) ? [column.ref] : []));
    if (typeof ref === "number") return `It has ${listColumns(this.columns)}. Positions count from 1.`;
    if (names.length === this.columns.length || names.length > 1) return suggest(ref, names);
    return `It has ${listColumns(this.columns)}. Map a file with no header by position, from 1.`;
  }
}

export function listColumns(columns: readonly Column[]): string {
  const titles = columns.slice(0, 12).map(({ title }) => title);
  if (titles.length === 0) return "no columns";
  return `${titles.length === 1 ? "column" : "columns"} ${titles.join(", ")}${columns.length > 12 ? ", …" : ""}`;
}

/** What was taken for a header may be someone's text, which no message may quote. */
export function isName(ref: ColumnRef): ref is string {
  return typeof ref === "string" && ref.length <= 40 && ref.split(/\s+/).length <= 3;
}

function cellColumn(name: string, at: number): Column {
  const ref = name === "" ? at + 1 : name;
  return { ref, title: isName(ref) ? quoted(ref) : String(at + 1), read: (row) => (row.value as unknown[])?.[at] };
}

function keyColumn(key: string): Column {
  const path = key.split(".");
  const read = ({ value }: Row): unknown => member(value, key);
  const readPath = (row: Row): unknown => read(row) ?? path.reduce(member, row.value);
  return { ref: key, title: quoted(key), read: path.length > 1 ? readPath : read };
}

/** What an object holds under a key; undefined for any other value. */
export function member(value: unknown, key: string): unknown {
  return isRecord(value) ? own(value, key) : undefined;
}

function jsonColumns(sample: readonly Row[], place: string): Column[] {
  const first = sample[0]?.value;
  if (Array.isArray(first)) {
    checkColumnCount(first.length, place);
    return first.map((_, at) => cellColumn("", at));
  }
  const keys = new Set(sample.flatMap(({ value }) => (isRecord(value) ? Object.keys(value) : [])));
  checkColumnCount(keys.size, place);
  return [...keys].map(keyColumn);
}
