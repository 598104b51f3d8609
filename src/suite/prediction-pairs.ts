import { fold } from "../core/fold.js";
import { groupBy } from "../core/group.js";
import { isRecord, jsonProblem } from "../core/json.js";
import type { Column, ColumnRef, Position, Records, Row } from "../formats/records/records.js";
import { embeddedJson } from "../formats/records/values.js";
import { columnsIn } from "./case-columns.js";
import { STATE_NAMES } from "./evident-columns.js";
import type { Suite } from "./load.js";
import type { PredictionFile } from "./prediction-file.js";

export const BY_POSITION = "or set `columns.id` to false to join by position.";
/** A column with this share of distinct values tells rows apart. */
const KEY_LIKE = 0.9;

type CaseFile = NonNullable<Suite["caseFile"]>;
type CaseIdAt = (row: number) => string | undefined;
type Namesake = (name: ColumnRef) => Column | undefined;

/** A column of the predictions that may repeat one of the cases. */
interface Twin {
  readonly ours: Column;
  readonly theirs: Column;
  readonly role: keyof typeof CONTRADICTS;
}

const holdsState = ({ role }: Twin): boolean => role === "state" || role === "text";
const holdsKey = ({ role }: Twin): boolean => role === "key" || role === "id";

const CONTRADICTS = {
  state: ({ moved }: Tally) => moved > 0,
  /** A column with a usual name for text. */
  text: ({ moved, absent }: Tally) => moved > absent,
  /** Unrelated numbers meet by chance, but far less often than they miss. */
  key: ({ moved, absent }: Tally) => moved > absent / 2,
  /** What passes for row numbers may be the values of a column that was not mapped as the cases' id. */
  id: ({ moved, absent }: Tally) => moved > 0 && absent === 0,
  /** Some labels may have been corrected since. */
  label: ({ moved, agreeing, absent }: Tally) => moved > (agreeing + absent) / 4,
};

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
  const namesake = namesakesIn(file);
  const twins = [...stateTwins(namesake, cases), ...(restsOnPosition ? otherTwins(file, namesake, cases) : [])];
  let statesAgree = false;
  for (const twin of twins) {
    const { role, ours, theirs } = twin;
    if (statesAgree && !holdsState(twin)) return;
    const values = await valuesById(cases, theirs);
    const distinct = new Set(values.values());
    if (holdsKey(twin) && distinct.size < KEY_LIKE * values.size) continue;
    const counts = await tally(file, twin, caseIdAt, values, distinct);
    if (CONTRADICTS[role](counts)) {
      const problem = restsOnPosition
        ? "the rows are in another order than the cases."
        : "this is the state of another case than the one with this id.";
      // Ids are stored with the run, so the state is never offered as one.
      const example = holdsKey(twin) ? `, such as ${theirs.title}` : "";
      const remedy = `Map \`columns.id\` and \`cases.id\` to ids that both files have${example}, ${BY_POSITION}`;
      throw file.records.error(counts.firstMoved!, ours, problem, remedy);
    }
    if (!holdsState(twin) || !isKeyLike(file.records, ours)) continue;
    statesAgree ||= counts.agreeing > counts.absent;
    // Programs write one object in many ways.
    const isText = cases.records.sample.every((row) => typeof embeddedJson(theirs.read(row)) !== "object");
    if (role === "state" && isText && counts.absent > counts.agreeing) {
      const remedy = "Check that these predictions are for these cases. If they are, rename this column.";
      throw file.records.error(counts.firstAbsent!, ours, "most rows hold another state than their case.", remedy);
    }
  }
}

/** A column that holds the engine's answers repeats nothing, whatever its name. */
function namesakesIn({ records, answers }: PredictionFile): Namesake {
  const answering = new Set([...answers.values()].flatMap((columns) => Object.values(columns).map((one) => one?.ref)));
  const others = records.columns.filter(({ ref }) => !answering.has(ref));
  const byName = groupBy(others, ({ ref }) => fold(String(ref)));
  return (name) => (typeof name === "string" ? byName.get(fold(name))?.[0] : undefined);
}

function stateTwins(namesake: Namesake, { columns }: CaseFile): Twin[] {
  const states = columnsIn(columns.state);
  return states.flatMap((theirs): Twin[] => {
    const ours = namesake(theirs.ref);
    if (ours) return [{ ours, theirs, role: "state" }];
    const texts = states.length === 1 ? STATE_NAMES.flatMap((name) => namesake(name) ?? []) : [];
    return texts.map((text) => ({ ours: text, theirs, role: "text" }));
  });
}

function otherTwins(file: PredictionFile, namesake: Namesake, { records, columns }: CaseFile): Twin[] {
  const [states, labels] = [columnsIn(columns.state), columnsIn(columns.labels)];
  return records.columns.flatMap((theirs): Twin[] => {
    const ours = namesake(theirs.ref);
    if (labels.includes(theirs)) return ours ? [{ ours, theirs, role: "label" }] : [];
    if (theirs === columns.id || states.includes(theirs) || !isKeyLike(records, theirs)) return [];
    if (ours && isKeyLike(file.records, ours)) return [{ ours, theirs, role: "key" }];
    const isFrameIndex = records.sample.every((row, at) => String(theirs.read(row)) === `${at}`);
    return file.id && !isFrameIndex ? [{ ours: file.id, theirs, role: "id" }] : [];
  });
}

function isKeyLike({ sample }: Records, column: Column): boolean {
  return new Set(sample.map((row) => valueIn(row, column))).size >= KEY_LIKE * sample.length;
}

/** Letters and digits alone, since another program may have cleaned the text. */
function valueIn(row: Row, column: Column): string {
  const cell = column.read(row);
  const value = embeddedJson(cell);
  // Text that only looks like JSON may be nested too deeply to walk.
  return fold(orderlyText(jsonProblem(value) ? cell : value)).replace(/[^\p{L}\p{N}]+/gu, "");
}

/** The same whatever the order of an object's keys. */
function orderlyText(value: unknown): string {
  if (isRecord(value))
    return orderlyText(
      Object.keys(value)
        .sort()
        .map((key) => value[key]),
    );
  return Array.isArray(value) ? value.map(orderlyText).join(" ") : String(value ?? "");
}

async function valuesById({ records, columns }: CaseFile, column: Column): Promise<Map<string, string>> {
  const values = new Map<string, string>();
  await records.each((row) => values.set(records.name(row, columns.id) ?? `${values.size + 1}`, valueIn(row, column)));
  return values;
}

async function tally(
  { records }: PredictionFile,
  twin: Twin,
  caseIdAt: CaseIdAt,
  values: ReadonlyMap<string, string>,
  distinct: ReadonlySet<string>,
): Promise<Tally> {
  const counts: Tally = { agreeing: 0, moved: 0, absent: 0 };
  let at = 0;
  await records.each((row) => {
    const expected = values.get(caseIdAt(at++) ?? "");
    if (expected === undefined) return;
    const value = valueIn(row, twin.ours);
    if (value === "") return;
    // A long state is often saved cut short.
    if (value === expected || (holdsState(twin) && expected.startsWith(value))) counts.agreeing++;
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
