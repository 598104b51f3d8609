import { inputError } from "../core/errors.js";
import { quoted } from "../core/nearest.js";
import type { Position } from "../formats/records/records.js";
import { UniqueIds } from "../formats/records/unique-ids.js";
import type { EngineSettings } from "./engine-settings.js";
import { nameFinder } from "./labels.js";
import type { Suite } from "./load.js";
import type { PredictionFile } from "./prediction-file.js";
import { BY_POSITION, checkPairs } from "./prediction-pairs.js";

interface Identified extends Position {
  readonly id: string | undefined;
}

interface IdFacts {
  readonly caseIds: readonly string[];
  /** The cases have no ids but their positions. */
  readonly positional: boolean;
  /** How many rows have the id of a case. */
  readonly matches: number;
  readonly isMapped: boolean;
}

/** The rows by the id of their case. A wrong join still gives figures, so one in doubt is refused. */
export async function joinToCases<Row extends Identified>(
  file: PredictionFile,
  rows: readonly Row[],
  suite: Suite,
  settings: EngineSettings,
): Promise<{ byCase: Map<string, Row>; byId: boolean }> {
  const caseIds = suite.rowIds ?? suite.cases.map(({ id }) => id);
  const find = nameFinder(caseIds);
  const idOf = ({ id }: Identified): string | undefined => (id === undefined ? id : caseIds[find(id) ?? -1]);
  const mapped = settings.columns?.id;
  const matches = rows.filter((row) => idOf(row) !== undefined).length;
  const { caseFile } = suite;
  const positional = !caseFile?.records.has(caseFile.columns.id) && caseIds.every((id, at) => id === String(at + 1));
  if (joinsById(file, rows, { caseIds, positional, matches, isMapped: mapped !== undefined })) {
    const byCase = byId(file, rows, idOf);
    if (caseFile) await checkPairs(file, caseFile, (at) => idOf(rows[at]!), positional);
    return { byCase, byId: true };
  }

  if (rows.length !== caseIds.length) {
    const problem = `it has ${rows.length} rows for ${caseIds.length} cases, so they cannot be joined by position.`;
    throw inputError(file.records.place(), problem, "Give it a row for each case, or map `columns.id`.");
  }
  if (mapped !== false && caseFile) await checkPairs(file, caseFile, (at) => caseIds[at], true);
  return { byCase: new Map(caseIds.map((id, at) => [id, rows[at]!])), byId: false };
}

/** Cases without ids go by position from 1, and another program's row numbers must not pass for those. */
function joinsById(
  { records, id: column }: PredictionFile,
  rows: readonly Identified[],
  { caseIds, positional, matches, isMapped }: IdFacts,
): boolean {
  if (!column) return false;
  const place = records.place(undefined, column);
  if (positional && !isMapped && matches < rows.length) {
    if (rows.every(({ id }, at) => Number(id) === Number(rows[0]!.id) + at)) return false;
    throw inputError(
      place,
      "these are not the cases' ids, nor row numbers in order.",
      `Map \`cases.id\` to the same ids, ${BY_POSITION}`,
    );
  }
  if (positional && rows.some(({ id }) => id === "0")) {
    throw inputError(
      place,
      "these ids count from 0, and the cases from 1.",
      `Map \`cases.id\` to the same ids, ${BY_POSITION}`,
    );
  }
  if (matches === rows.length - 1 && rows.length === caseIds.length && isShiftedByOne(rows, caseIds)) {
    const remedy = `Number both files alike, ${BY_POSITION}`;
    throw inputError(place, "these ids are those of the cases, shifted by one.", remedy);
  }
  if (matches > 0 || caseIds.length === 0) return true;
  const remedy = `Map \`columns.id\` and \`cases.id\` to the same ids. The first case's is ${quoted(caseIds[0]!)}.`;
  throw inputError(place, "none of these is the id of a case.", remedy);
}

/** As when one program counts from 0 and the other from 1. */
function isShiftedByOne(rows: readonly Identified[], caseIds: readonly string[]): boolean {
  const known = new Set(caseIds.map(Number).filter(Number.isInteger));
  return [-1, 1].some((shift) => rows.every(({ id }) => known.has(Number(id) + shift)));
}

function byId<Row extends Identified>(
  { records, id: column }: PredictionFile,
  rows: readonly Row[],
  idOf: (row: Row) => string | undefined,
): Map<string, Row> {
  const ids = new UniqueIds(records, column);
  return new Map(
    rows.map((row) => {
      const id = idOf(row) ?? row.id;
      if (id === undefined) throw records.error(row, column, "this row has no id.", "Give it its case's id.");
      ids.claim(id, row);
      return [id, row];
    }),
  );
}
