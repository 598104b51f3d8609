import { dirname } from "node:path";
import { inputError, usageError } from "../core/errors.js";
import { Records, readRecords } from "../formats/records/index.js";
import type { Case } from "./case.js";
import { type CaseColumns, caseColumns, headerHints, refsIn } from "./case-columns.js";
import type { CaseReader } from "./case-reader.js";
import type { CaseMapping } from "./schema.js";
import { inFolder, type Settings } from "./settings.js";

type CaseFile = CaseMapping & {
  readonly path: string;
  /** On a training file: the mapping that it takes from the cases, where it gives none of its own. */
  readonly inherited?: CaseMapping;
};
type CaseSource = CaseFile | { readonly rows: readonly unknown[]; readonly place: string; readonly folder: string };

export interface CaseSources {
  readonly cases: CaseSource;
  readonly train?: CaseSource;
  /** The share of the cases to train on. */
  readonly share?: number;
}

export interface ReadCases {
  readonly cases: Case[];
  readonly columns: CaseColumns;
  readonly records: Records;
}

/** Where a suite's cases and training cases come from. `override`, a path or a share, replaces the suite's own choice. */
export function caseSources({ config, folder, locate }: Settings, override: string | number | undefined): CaseSources {
  if (config.cases === undefined) {
    throw inputError(locate([]), "it has no `cases`.", "Add the path of a case file, as in `cases: cases.csv`.");
  }
  const inline = (key: string, rows: readonly unknown[]): CaseSource => ({ rows, place: locate([key]), folder });
  const given = typeof config.cases === "string" ? { path: config.cases } : config.cases;
  const file = isList(given) ? undefined : { ...given, path: inFolder(folder, given.path) };
  const cases = file ?? inline("cases", given as readonly unknown[]);

  const train = typeof config.train === "string" ? { path: config.train } : config.train;
  const { share, path, ...own } = train === undefined || isList(train) ? {} : train;
  // Columns carry over from the cases. What picks out rows in their file does not.
  const { path: _, format, key, sheet, ...inherited }: Partial<CaseFile> = file ?? {};
  const mapping = { ...own, inherited };
  if (typeof override === "string") return { cases, train: { ...mapping, path: override } };
  if (override !== undefined) {
    if (override > 0 && override < 1) return { cases, share: override };
    throw usageError("train", `${override} is not a share of the cases.`, "Give one between 0 and 1, such as 0.5.");
  }
  if (train === undefined) return { cases };
  if (isList(train)) return { cases, train: inline("train", train) };
  if (share !== undefined && path === undefined && Object.keys(own).length === 0) return { cases, share };
  if (share === undefined && path !== undefined) return { cases, train: { ...mapping, path: inFolder(folder, path) } };
  if (share === undefined && file && (own.key ?? own.sheet) !== undefined) return { cases, train: { ...file, ...own } };
  const remedy = "Give a path with any columns, or a share alone.";
  throw inputError(locate(["train"]), "it needs either a `path` or a `share`.", remedy);
}

/** `bareFile` is the path of a case file that was given with no suite. */
export async function readCases(reader: CaseReader, source: CaseSource, bareFile?: string): Promise<ReadCases> {
  const isFile = "path" in source;
  const { records, mapping } = isFile
    ? await openFile(reader, source)
    : { records: await Records.of(source.rows, source.place), mapping: {} };
  if (records.sample.length === 0) throw inputError(records.place(), "it holds no cases.", "Add at least one row.");
  reader.remarks.assumptions.push(...(records.source.assumptions ?? []));
  const { questions, needsState, remarks } = reader;
  const columns = await caseColumns(records, mapping, { questions, needsState, remarks, bareFile });
  const cases = await reader.read(records, columns, isFile ? dirname(source.path) : source.folder);
  return { cases, columns, records };
}

/** A training file in the standard case shape inherits only the columns that it has by name. */
async function openFile(
  { questions, remarks }: CaseReader,
  { path, inherited = {}, ...own }: CaseFile,
): Promise<{ records: Records; mapping: CaseMapping }> {
  const open = (mapping: CaseMapping) => readRecords(path, { ...mapping, ...headerHints(mapping, questions) });
  const { header, ...columns } = inherited;
  // A file that cannot be read without the mapping is not in that shape, and any fault is met again below.
  const plain = Object.keys(columns).length > 0 ? await open(own).catch(() => undefined) : undefined;
  if (!plain || !isStandard(plain)) {
    const mapping = { ...inherited, ...own };
    return { records: await open(mapping), mapping };
  }
  const kept = Object.entries(columns).filter(([, setting]) =>
    refsIn(setting as CaseMapping["labels"]).every((ref) => typeof ref === "string" && plain.find(ref)),
  );
  if (kept.length < Object.keys(columns).length) {
    remarks.assumptions.push(
      `${plain.place()} is in the standard case shape, so mapped columns that it lacks are not used.`,
    );
  }
  return { records: plain, mapping: { ...Object.fromEntries(kept), ...own } };
}

function isStandard({ columns }: Records): boolean {
  return [/^state$/i, /^expected(\.|$)/i].every((name) => columns.some(({ ref }) => name.test(String(ref))));
}

function isList(value: unknown): value is readonly unknown[] {
  return Array.isArray(value);
}
