import { fold } from "../core/fold.js";
import { type Json, textOf } from "../core/json.js";
import type { Column, Position, Records, Row } from "../formats/records/records.js";
import { columnsIn } from "./case-columns.js";
import type { Suite } from "./load.js";
import type { PredictionFile } from "./prediction-file.js";

export const BY_POSITION = "or set `columns.id` to false to join by position.";
/** A column with this share of distinct values tells rows apart. */
const KEY_LIKE = 0.9;

type CaseFile = NonNullable<Suite["caseFile"]>;
type CaseIdAt = (row: number) => string | undefined;

/** A column of the predictions that may repeat one of the cases. */
interface Twin {
  readonly ours: Column;
  readonly theirs: Column;
  readonly role: "state" | "namesake" | "id";
}

/** How the joined rows compare: with their own case's value, with another case's, or with none. */
interface Tally {
  agreeing: number;
  moved: number;
  absent: number;
  firstMoved?: Position;
  firstAbsent?: Position;
}

/**
 * Refuses a join that the two files' other columns contradict. Between real ids only the state can do so, since a time
 * or a score of the same name may rightly differ.
 */
export async function checkPairs(
  file: PredictionFile,
  cases: CaseFile,
  caseIdAt: CaseIdAt,
  restsOnPosition: boolean,
): Promise<void> {
  for (const twin of twinsOf(file, cases)) {
    if (!restsOnPosition && twin.role !== "state") continue;
    const values = await valuesById(cases, twin.theirs);
    const distinct = new Set(values.values());
    if (twin.role !== "state" && distinct.size < KEY_LIKE * values.size) continue;
    const { agreeing, moved, absent, firstMoved, firstAbsent } = await tally(file, twin, caseIdAt, values, distinct);
    // Unrelated numbers meet by chance, but far less often than they miss.
    if (moved > { state: 0, namesake: absent / 2, id: absent > 0 ? Infinity : 0 }[twin.role]) {
      const problem = restsOnPosition
        ? "the rows are in another order than the cases."
        : "this is the state of another case than the one with this id.";
      // Ids are stored with the run, so the state is never offered as one.
      const example = twin.role === "state" ? "" : `, such as ${twin.theirs.title}`;
      const remedy = `Map \`columns.id\` and \`cases.id\` to ids that both files have${example}, ${BY_POSITION}`;
      throw file.records.error(firstMoved!, twin.ours, problem, remedy);
    }
    if (twin.role === "state" && absent > agreeing) {
      const remedy = "Check that these predictions are for these cases. If they are, rename this column.";
      throw file.records.error(firstAbsent!, twin.ours, "most rows hold another state than their case.", remedy);
    }
  }
}

function twinsOf({ records, id }: PredictionFile, cases: CaseFile): Twin[] {
  const states = columnsIn(cases.columns.state);
  const keys = cases.records.columns.filter(
    (column) => column !== cases.columns.id && isKeyLike(cases.records, column),
  );
  const byName = new Map(records.columns.map((column) => [fold(String(column.ref)), column]));
  return keys.flatMap((theirs): Twin[] => {
    const ours = typeof theirs.ref === "string" ? byName.get(fold(theirs.ref)) : undefined;
    const isState = states.includes(theirs);
    if (ours && isKeyLike(records, ours)) return [{ ours, theirs, role: isState ? "state" : "namesake" }];
    // What passes for row numbers may be the values of a column that was not mapped as the cases' id.
    return id && !isState ? [{ ours: id, theirs, role: "id" }] : [];
  });
}

function isKeyLike({ sample }: Records, column: Column): boolean {
  return new Set(sample.map((row) => valueIn(row, column))).size >= KEY_LIKE * sample.length;
}

/** Letters and digits alone, since another program may have cleaned the text. */
function valueIn(row: Row, column: Column): string {
  return fold(textOf((column.read(row) ?? "") as Json)).replace(/[^\p{L}\p{N}]+/gu, "");
}

async function valuesById({ records, columns }: CaseFile, column: Column): Promise<Map<string, string>> {
  const values = new Map<string, string>();
  await records.each((row) => values.set(records.name(row, columns.id) ?? `${values.size + 1}`, valueIn(row, column)));
  return values;
}

async function tally(
  { records }: PredictionFile,
  { ours, role }: Twin,
  caseIdAt: CaseIdAt,
  values: ReadonlyMap<string, string>,
  distinct: ReadonlySet<string>,
): Promise<Tally> {
  const counts: Tally = { agreeing: 0, moved: 0, absent: 0 };
  let at = 0;
  await records.each((row) => {
    const expected = values.get(caseIdAt(at++) ?? "");
    if (expected === undefined) return;
    const value = valueIn(row, ours);
    if (value === "") return;
    // A long state is often saved cut short.
    if (value === expected || (role === "state" && expected.startsWith(value))) counts.agreeing++;
    else if (distinct.has(value)) {
      counts.moved++;
      counts.firstMoved ??= row;
    } else {
      counts.absent++;
      counts.firstAbsent ??= row;
    }
  });
  return counts;
}
