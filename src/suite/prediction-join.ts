import { inputError } from "../core/errors.js";
import { fold } from "../core/fold.js";
import { quoted } from "../core/nearest.js";
import type { Column, Position, Records } from "../formats/records/records.js";
import { UniqueIds } from "../formats/records/unique-ids.js";
import type { EngineSettings } from "./engine-settings.js";
import { nameFinder } from "./labels.js";
import type { Suite } from "./load.js";
import type { PredictionFile } from "./prediction-file.js";

interface Identified extends Position {
  readonly id: string | undefined;
}

const BY_POSITION = "or set `columns.id` to false to join by position.";
/** A column with this share of distinct values tells rows apart. */
const KEY_LIKE = 0.9;

/** The rows by the id of their case. A wrong join still gives figures, so one in doubt is refused. */
export function joinToCases<Row extends Identified>(
  file: PredictionFile,
  rows: readonly Row[],
  suite: Suite,
  settings: EngineSettings,
): { byCase: Map<string, Row>; byId: boolean } {
  const caseIds = suite.rowIds ?? suite.cases.map(({ id }) => id);
  const find = nameFinder(caseIds);
  const idOf = ({ id }: Identified): string | undefined => (id === undefined ? id : caseIds[find(id) ?? -1]);
  const mapped = settings.columns?.id;
  const matches = rows.filter((row) => idOf(row) !== undefined).length;
  if (joinsById(file, rows, caseIds, matches, mapped !== undefined))
    return { byCase: byId(file, rows, idOf), byId: true };

  if (rows.length !== caseIds.length) {
    const problem = `it has ${rows.length} rows for ${caseIds.length} cases, so they cannot be joined by position.`;
    throw inputError(file.records.place(), problem, "Give it a row for each case, or map `columns.id`.");
  }
  if (mapped !== false && suite.caseFile) checkOrder(file.records, suite.caseFile.records);
  return { byCase: new Map(caseIds.map((id, at) => [id, rows[at]!])), byId: false };
}

/** Cases without ids go by position from 1, and another program's row numbers must not pass for those. */
function joinsById(
  { records, id: column }: PredictionFile,
  rows: readonly Identified[],
  caseIds: readonly string[],
  matches: number,
  isMapped: boolean,
): boolean {
  if (!column) return false;
  const place = records.place(undefined, column);
  const positional = caseIds.every((id, at) => id === String(at + 1));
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
  if (matches > 0 || caseIds.length === 0) return true;
  const remedy = `Map \`columns.id\` and \`cases.id\` to the same ids. The first case's is ${quoted(caseIds[0]!)}.`;
  throw inputError(place, "none of these is the id of a case.", remedy);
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

/** Where both files have a column that tells rows apart, its values must not stand in other rows. */
function checkOrder(predictions: Records, cases: Records): void {
  const valuesOf = (records: Records, column: Column): string[] =>
    records.sample.map((row) => fold(JSON.stringify(column.read(row) ?? "").replace(/^"|"$/g, "")));
  const theirs = new Map(cases.columns.map((column) => [fold(String(column.ref)), column]));
  for (const column of predictions.columns) {
    const twin = typeof column.ref === "string" && theirs.get(fold(column.ref));
    if (!twin) continue;
    const expected = valuesOf(cases, twin);
    const distinct = new Set(expected);
    if (distinct.size < KEY_LIKE * expected.length) continue;
    const moved = valuesOf(predictions, column).findIndex((value, at) => value !== expected[at] && distinct.has(value));
    if (moved < 0) continue;
    const remedy = `Map \`columns.id\` and \`cases.id\` to a column that both have, ${BY_POSITION}`;
    throw predictions.error(
      predictions.sample[moved]!,
      column,
      "the rows are in another order than the cases.",
      remedy,
    );
  }
}
