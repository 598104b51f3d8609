import { inputError } from "../core/errors.js";
import { isRecord, jsonProblem, orderedObject, own, put } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import type { Questions, State } from "../core/question.js";
import { type Column, isName, type Records, type Row } from "../formats/records/records.js";
import { embeddedJson, isBlank, isScalar } from "../formats/records/values.js";
import type { Case } from "./case.js";
import { type ByQuestion, type CaseColumns, columnsIn } from "./case-columns.js";
import { isSlipFor } from "./evident-columns.js";
import { imageReader } from "./images.js";
import type { Remarks } from "./infer-question.js";
import { labelReaders, type Written } from "./labels.js";
import { type Entry, QuestionSet } from "./question-set.js";
import type { QuestionInput } from "./schema.js";

type Draft = { -readonly [Field in keyof Case]: Case[Field] };

interface Restriction {
  readonly item: Draft;
  readonly entries: readonly Entry[];
  readonly place: () => string;
}

interface Source {
  readonly records: Records;
  readonly columns: CaseColumns;
}

/** Turns rows into cases. They are complete only after `settle`, since options may depend on every row. */
export class CaseReader {
  /** By their JSON, so that cases with the same questions share one object. */
  private readonly ownSets = new Map<string, QuestionSet>();
  private readonly members = new Map<QuestionSet, Draft[]>();
  private readonly restrictions: Restriction[] = [];

  constructor(
    readonly questions: QuestionSet,
    readonly needsState: boolean,
    readonly remarks: Remarks,
  ) {}

  get hasOwnQuestions(): boolean {
    return this.ownSets.size > 0;
  }

  /** `folder` is the base of image paths. */
  async read(records: Records, columns: CaseColumns, folder: string): Promise<Case[]> {
    const source = { records, columns };
    const readImages = imageReader(folder);
    const checkKeys = slipChecker(source);
    const lineOfId = new Map<string, number>();
    const shared = new Map<string, string>();
    const cases: Case[] = [];
    let hasIds = false;
    for (const field of [columns.labels, columns.acceptable, columns.eligible]) {
      if (!(field instanceof Map) || records.columns.includes(columns.questions!)) continue;
      for (const [id, column] of field) this.questions.require(id, () => records.place(undefined, column));
    }

    await records.each((row) => {
      if (typeof row.value !== "object" || row.value === null) {
        throw records.error(row, undefined, "this is not a case.", 'Write an object such as {"state": "…"}.');
      }
      const given = nameIn(records, row, columns.id);
      const id = given ?? String(cases.length + 1);
      if (given !== undefined && !hasIds) {
        hasIds = true;
        for (const earlier of cases) lineOfId.set(earlier.id, 0);
      }
      if (hasIds) claimId(lineOfId, id, row, records, columns.id);

      const set = this.setOf(row, source);
      const entries = labelEntries(set, row, source);
      if (entries.length === 0) checkKeys(row);
      const item: Draft = { id, state: this.stateOf(row, source), questions: NONE, labels: set.labelsOf(entries) };
      const kind = nameIn(records, row, columns.kind);
      if (kind !== undefined) item.kind = shared.get(kind) ?? shared.set(kind, kind).get(kind)!;
      const group = nameIn(records, row, columns.group);
      if (group !== undefined) item.group = group;
      const images = columns.images?.read(row);
      if (!isEmpty(images)) item.images = readImages(images, records.place(row, columns.images));
      if (columns.eligible) this.restrict(item, set, row, source);

      cases.push(item);
      const members = this.members.get(set);
      if (members) members.push(item);
      else this.members.set(set, [item]);
    });
    if (cases.length === 0) throw inputError(records.place(), "it holds no cases.", "Add at least one row.");
    return cases;
  }

  /** Completes every case read so far, and gives the suite's questions. */
  settle(answers?: ReadonlyMap<string, Iterable<Written>>): Questions {
    const questions = this.questions.settle(this.remarks, answers);
    for (const [set, members] of this.members) {
      const settled = set === this.questions ? questions : set.settle({ assumptions: [], warnings: [] });
      for (const item of members) item.questions = settled;
    }
    for (const restriction of this.restrictions) applyRestriction(restriction);
    return questions;
  }

  /** Whether some case has neither the suite's questions nor its own. */
  get lacksQuestions(): boolean {
    return this.questions.ids.length === 0 && this.members.has(this.questions);
  }

  private setOf(row: Row, { records, columns }: Source): QuestionSet {
    const cell = columns.questions?.read(row);
    if (isBlank(cell)) return this.questions;
    const key = typeof cell === "string" ? cell : JSON.stringify(cell);
    const known = this.ownSets.get(key);
    if (known) return known;
    const declared = embeddedJson(cell);
    const place = placeOf(records, row, columns.questions);
    if (!isRecord(declared) || Object.keys(declared).length === 0) {
      throw inputError(place(), "these are not questions.", "Give an object of questions by id, or leave it out.");
    }
    const locate = (id?: string): string => (id === undefined ? place() : `${place()}, question ${quoted(id)}`);
    const set = new QuestionSet(declared as Record<string, QuestionInput>, locate);
    const [bare] = set.inferred;
    if (bare !== undefined) throw inputError(locate(bare), "it has no options.", "List them in `criteria`.");
    this.ownSets.set(key, set);
    return set;
  }

  private stateOf(row: Row, { records, columns }: Source): State | undefined {
    const column = columns.state;
    const state = Array.isArray(column) ? joinedState(row, column, records.isTable) : column?.read(row);
    if (typeof state === "string" && state.trim() !== "") return state;
    const where = Array.isArray(column) ? undefined : column;
    if (isBlank(state)) {
      // A case may be all image.
      if (!isEmpty(columns.images?.read(row))) return "";
      if (!this.needsState) return undefined;
      throw records.error(row, where, "this case has no state.", "Give it the text to read, or remove the row.");
    }
    const problem = jsonProblem(state);
    if (problem) throw records.error(row, where, `the state ${problem}.`, "Use plain JSON values.");
    return isScalar(state) ? String(state) : (state as State);
  }

  private restrict(item: Draft, set: QuestionSet, row: Row, { records, columns }: Source): void {
    const found = valuesByQuestion(columns.eligible, set, row, records);
    if (found.length === 0) return;
    const entries = found.map(({ id, value, column }) => {
      const listed = listIn(value, records, row, column);
      if (listed === undefined) throw records.error(row, column, "no option is eligible.", "List at least one.");
      return set.entry(id, undefined, listed, () => [placeOf(records, row, column), placeOf(records, row, column)]);
    });
    this.restrictions.push({ item, entries, place: placeOf(records, row, found[0]!.column) });
  }
}

const NONE: Questions = {};
const NOTHING: readonly never[] = [];

interface Found {
  readonly id: string;
  readonly value: unknown;
  readonly column: Column;
}

function labelEntries(set: QuestionSet, row: Row, { records, columns }: Source): Entry[] {
  const expected = valuesByQuestion(columns.labels, set, row, records);
  const acceptable = valuesByQuestion(columns.acceptable, set, row, records);
  const entryOf = (label: Found | undefined, others: Found | undefined): Entry | undefined => {
    if (label && !isScalar(label.value)) {
      const remedy = "Give one label, and list any others under `acceptable`.";
      throw records.error(row, label.column, `the label of ${quoted(label.id)} is a list or an object.`, remedy);
    }
    const listed = others && listIn(others.value, records, row, others.column);
    if (!label && listed === undefined) return undefined;
    const places = () => [placeOf(records, row, label?.column), placeOf(records, row, others?.column)] as const;
    return set.entry((label ?? others)!.id, label?.value as Written | undefined, listed, places);
  };
  if (acceptable.length === 0) return expected.map((label) => entryOf(label, undefined)!);
  const labels = new Map(expected.map((label) => [label.id, label]));
  const lists = new Map(acceptable.map((others) => [others.id, others]));
  return [...new Set([...labels.keys(), ...lists.keys()])].flatMap(
    (id) => entryOf(labels.get(id), lists.get(id)) ?? [],
  );
}

/** What a row holds in a field, for each question that it holds anything for. */
function valuesByQuestion(
  field: ByQuestion | undefined,
  set: QuestionSet,
  row: Row,
  records: Records,
): readonly Found[] {
  if (field === undefined) return NOTHING;
  const found: Found[] = [];
  const add = (id: string, value: unknown, column: Column): void => {
    if (isBlank(value)) return;
    set.require(id, () => records.place(row, column));
    found.push({ id, value, column });
  };
  if (field instanceof Map) {
    for (const [id, column] of field) add(id, column.read(row), column);
    return found;
  }
  const cell = field.read(row);
  if (isBlank(cell)) return NOTHING;
  const value = records.isTable && (cell as string).startsWith('{"') ? embeddedJson(cell) : cell;
  if (isRecord(value)) for (const id of Object.keys(value)) add(id, value[id], field);
  else add(set.sole ?? newQuestionId(set, records, row, field), value, field);
  return found;
}

/** A bare label in a suite without questions is for a question named after its column. */
function newQuestionId(set: QuestionSet, records: Records, row: Row, column: Column): string {
  const { ids } = set;
  if (ids.length === 0)
    return isName(column.ref) && !/^(expected|acceptable|eligible)$/i.test(column.ref) ? column.ref : "label";
  const remedy = `Say which one it is for, as in {${quoted(ids[0]!)}: …}, or map a column to each question.`;
  throw records.error(row, column, `this value is bare, and there are ${ids.length} questions.`, remedy);
}

function listIn(value: unknown, records: Records, row: Row, column: Column): Entry["listed"] {
  const list = embeddedJson(value);
  if (isScalar(list)) return list;
  const items = Array.isArray(list) ? list.filter((item) => !isBlank(item)) : [list];
  if (items.every(isScalar)) return items.length > 0 ? items : undefined;
  throw records.error(row, column, "this is not a list of labels.", 'Write it as ["a", "b"] or as a|b.');
}

function applyRestriction({ item, entries, place }: Restriction): void {
  const eligible: Record<string, readonly string[]> = {};
  for (const { questionId: id, label } of entries) {
    if (labelReaders(item.questions).get(id)?.question.type !== "choice") {
      throw inputError(place(), `${quoted(id)} is not a choice, so it has no eligible options.`, "Leave them out.");
    }
    const stray = own(item.labels, id)?.acceptable.find((outcome) => !label.acceptable.includes(outcome));
    if (stray !== undefined) {
      const problem = `the label ${quoted(stray)} is not among this case's eligible options for ${quoted(id)}.`;
      throw inputError(place(), problem, "Add it to them, or correct the label.");
    }
    put(eligible, id, label.acceptable);
  }
  item.eligible = eligible;
}

function joinedState(row: Row, columns: readonly Column[], isTable: boolean): unknown {
  const values = columns.map((column) => [String(column.ref), column.read(row) ?? (isTable ? "" : null)] as const);
  return values.every(([, value]) => isBlank(value)) ? undefined : orderedObject(values);
}

/** An id, a group or a kind. */
export function nameIn(records: Records, row: Row, column: Column | undefined): string | undefined {
  const value = column?.read(row);
  if (isBlank(value)) return undefined;
  // A number this long has already lost digits, and might now equal another.
  if (isScalar(value) && !(typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER))
    return String(value).trim();
  throw records.error(row, column, "this is not text or a short number.", "Write it as text, in quotes.");
}

export function claimId(
  lines: Map<string, number>,
  id: string,
  row: Pick<Row, "line" | "key">,
  records: Records,
  column?: Column,
): void {
  const first = lines.get(id);
  if (first === undefined) return void lines.set(id, row.line);
  const other = first === 0 ? "an earlier case, which goes by its position" : `${records.source.unit} ${first}`;
  throw records.error(row, column, `the id ${quoted(id)} is also that of ${other}.`, "Give each row its own id.");
}

/** In JSON, one row can misspell a key. That must not pass for a case without a label. */
function slipChecker({ records, columns }: Source): (row: Row) => void {
  const intended = columnsIn(columns.labels).map(({ ref }) => String(ref));
  const harmless = new Set(
    Object.values(columns)
      .flatMap(columnsIn)
      .map(({ ref }) => ref),
  );
  for (const { value } of records.sample) {
    if (!isRecord(value) || !intended.some((name) => Object.hasOwn(value, name))) continue;
    for (const key of Object.keys(value)) harmless.add(key);
  }
  return (row) => {
    if (!isRecord(row.value)) return;
    for (const key of Object.keys(row.value)) {
      if (harmless.has(key)) continue;
      const meant = intended.find((name) => isSlipFor(key, name));
      if (meant)
        throw records.error(row, undefined, `${quoted(key)} looks like a slip for ${quoted(meant)}.`, "Rename it.");
      harmless.add(key);
    }
  };
}

function isEmpty(value: unknown): boolean {
  return isBlank(value) || (Array.isArray(value) && value.length === 0);
}

/** Holds on to the row's position and not to its content. */
function placeOf(records: Records, { line, key }: Row, column: Column | undefined): () => string {
  return () => records.place({ line, key }, column);
}
