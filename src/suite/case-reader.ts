import { inputError } from "../core/errors.js";
import { fold } from "../core/fold.js";
import { hashOf } from "../core/identity.js";
import { isRecord, jsonProblem, orderedObject, own, put } from "../core/json.js";
import { requireHeap } from "../core/memory.js";
import { quoted } from "../core/nearest.js";
import type { Questions, State } from "../core/question.js";
import { NO_OPTION } from "../core/question.js";
import type { Column, Records, Row } from "../formats/records/records.js";
import { UniqueIds } from "../formats/records/unique-ids.js";
import { embeddedJson, isBlank, isScalar } from "../formats/records/values.js";
import type { Case } from "./case.js";
import { type CaseColumns, columnsIn } from "./case-columns.js";
import { imageReader } from "./images.js";
import type { Remarks } from "./infer-question.js";
import { labelReaders, type Written } from "./labels.js";
import { type Entry, QuestionSet } from "./question-set.js";
import { CandidateReader, type Ranking } from "./rankings.js";
import { RowLabels } from "./row-labels.js";
import type { QuestionInput } from "./schema.js";

type Draft = { -readonly [Field in keyof Case]: Case[Field] };

interface Restriction {
  readonly item: Draft;
  readonly entries: readonly Entry[];
  readonly place: () => string;
}

/** The least that a case takes, from reading it to scoring it. */
const CASE_BYTES = 1_000;

/** Stands in for the suite's questions until they are settled. */
const UNSETTLED: Questions = {};

/** Turns rows into cases. They are complete only after `settle`, since options may depend on every row. */
export class CaseReader {
  private declaresQuestions = false;
  private readonly files: Draft[][] = [];
  /** By their JSON, so that cases with the same questions share one object. */
  private readonly ownSets = new Map<string, { readonly set: QuestionSet; readonly members: Draft[] }>();
  private readonly restrictions: Restriction[] = [];
  private readonly kinds = new Map<string, string>();

  constructor(
    readonly questions: QuestionSet,
    readonly needsState: boolean,
    readonly remarks: Remarks,
  ) {}

  get hasOwnQuestions(): boolean {
    return this.declaresQuestions;
  }

  /** `folder` is the base of image paths. */
  async read(records: Records, columns: CaseColumns, folder: string): Promise<Case[]> {
    this.requireMapped(records, columns);
    const rowLabels = new RowLabels(records, columns);
    const readImages = imageReader(folder);
    const candidates = new CandidateReader(records, columns);
    const cases: Draft[] = [];
    const rows: Pick<Case, "id">[] = [];
    // A group's name is stored with the run, and a state's text must not be.
    const groupsByState = columnsIn(columns.state).some(({ ref }) => ref === columns.group?.ref);
    let ids: UniqueIds | undefined;
    let firstWithoutOwn: Row | undefined;

    await records.each((row) => {
      if (typeof row.value !== "object" || row.value === null) {
        throw records.error(row, undefined, "this is not a case.", 'Write an object such as {"state": "…"}.');
      }
      if (rows.length % 256 === 255) requireHeap(records.place(), rows.length * CASE_BYTES);
      const given = records.name(row, columns.id);
      const id = given ?? `${rows.length + 1}`;
      // Positions cannot clash among themselves.
      if (given !== undefined) ids ??= new UniqueIds(records, columns.id, rows);
      ids?.claim(id, row);

      const ownSet = this.ownSet(records, row, columns.questions);
      const set = ownSet?.set ?? this.questions;
      const onlyRanks = set.rankings.length > 0 && set.ids.length === 0;
      const labels = set.labelsOf(onlyRanks ? [] : rowLabels.labels(row, set));
      const item: Draft = { id, state: this.stateOf(records, row, columns), questions: UNSETTLED, labels };
      const kind = records.name(row, columns.kind);
      if (kind !== undefined) item.kind = this.kindOf(kind);
      const group = records.name(row, columns.group);
      if (group !== undefined) item.group = groupsByState ? hashOf(group) : group;
      const images = columns.images?.read(row);
      if (!isEmpty(images)) item.images = readImages(images, records.place(row, columns.images));
      rows.push(item);
      if (set.rankings.length > 0 && (onlyRanks || candidates.has(row))) {
        const ranking = rankingFor(set, candidates.has(row), records.placer(row));
        cases.push(...candidates.read(row, { ...item, state: item.state ?? id }, ranking));
        if (onlyRanks) return;
      }
      const entries = rowLabels.eligible(row, set);
      if (entries.length > 0) this.restrictions.push({ item, entries, place: records.placer(row) });

      cases.push(item);
      if (ownSet) ownSet.members.push(item);
      else firstWithoutOwn ??= row;
    });
    if (firstWithoutOwn && this.questions.ids.length === 0) {
      const remedy = "Label some cases, or write the `questions` in a suite file.";
      throw records.error(firstWithoutOwn, undefined, "this case has no question, nor a label to infer one.", remedy);
    }
    this.files.push(cases);
    return cases;
  }

  /** Completes every case read so far, and gives the suite's questions. */
  settle(answers?: ReadonlyMap<string, Iterable<Written>>): Questions {
    const questions = this.questions.settle(this.remarks, answers);
    hideStatesInGroups(this.files.flat());
    for (const cases of this.files) for (const item of cases) if (!item.candidate) item.questions = questions;
    for (const { set, members } of this.ownSets.values()) {
      const settled = set.settle({ assumptions: [], warnings: [] });
      for (const item of members) item.questions = settled;
    }
    for (const restriction of this.restrictions) applyRestriction(restriction);
    return questions;
  }

  /** A mapping that names no question is wrong even if its column is empty. */
  private requireMapped(records: Records, columns: CaseColumns): void {
    if (records.has(columns.questions)) return;
    for (const field of [columns.labels, columns.acceptable, columns.eligible]) {
      if (!(field instanceof Map)) continue;
      for (const [id, column] of field) this.questions.require(id, () => records.place(undefined, column));
    }
  }

  private ownSet(records: Records, row: Row, column: Column | undefined) {
    const cell = column?.read(row);
    if (isBlank(cell)) return undefined;
    const key = typeof cell === "string" ? cell : JSON.stringify(cell);
    if (!this.ownSets.has(key)) {
      const written = embeddedJson(key);
      const place = records.placer(row, column);
      const ids = namedIds(written);
      this.declaresQuestions ||= !ids;
      this.ownSets.set(key, {
        set: ids ? this.questions.subset(ids, place) : declaredSet(written, place),
        members: [],
      });
    }
    return this.ownSets.get(key);
  }

  private stateOf(records: Records, row: Row, columns: CaseColumns): State | undefined {
    const column = columns.state;
    const state = Array.isArray(column) ? joinedState(row, column, records.isTable) : column?.read(row);
    const where = Array.isArray(column) ? undefined : column;
    if (isBlank(state)) {
      // A case may be all image.
      if (!isEmpty(columns.images?.read(row))) return "";
      if (!this.needsState) return undefined;
      throw records.error(row, where, "this case has no state.", "Give it the text to read, or remove the row.");
    }
    if (typeof state === "string") return state;
    const problem = jsonProblem(state);
    if (problem) throw records.error(row, where, `the state ${problem}.`, "Use plain JSON values.");
    return isScalar(state) ? String(state) : (state as State);
  }

  /** Kinds that differ only in case or spacing are one slice, spelled the first way. */
  private kindOf(written: string): string {
    let kind = this.kinds.get(written);
    if (kind === undefined) {
      kind = this.kinds.get(fold(written)) ?? written;
      this.kinds.set(written, kind).set(fold(written), kind);
    }
    return kind;
  }
}

/** The ids in `["a", "b"]` or `a|b`. Undefined for anything else. */
function namedIds(written: unknown): string[] | undefined {
  const ids = typeof written === "string" && /^[^[{]{1,200}$/.test(written) ? written.split("|") : written;
  const areIds = Array.isArray(ids) && ids.length > 0 && ids.every((id) => typeof id === "string");
  return areIds ? ids.map((id) => id.trim()) : undefined;
}

function rankingFor({ rankings }: QuestionSet, hasCandidates: boolean, place: () => string): Ranking {
  if (!hasCandidates) {
    throw inputError(
      place(),
      "this case has no candidates to rank.",
      "List them in `candidates`, or map `cases.candidate`.",
    );
  }
  if (rankings.length === 1) return rankings[0]!;
  const remedy = `Name one in the case, as in "questions": [${quoted(rankings[0]!.id)}].`;
  throw inputError(place(), `the suite has ${rankings.length} rankings that these candidates could be for.`, remedy);
}

function declaredSet(declared: unknown, place: () => string): QuestionSet {
  if (!isRecord(declared) || Object.keys(declared).length === 0) {
    throw inputError(place(), "these are not questions.", "Give an object of questions by id, or leave it out.");
  }
  const locate = (id?: string): string => (id === undefined ? place() : `${place()}, question ${quoted(id)}`);
  const set = new QuestionSet(declared as Record<string, QuestionInput>, locate);
  const [ranking] = set.rankings;
  if (ranking)
    throw inputError(locate(ranking.id), "a case cannot define a ranking.", "Move it to the suite's `questions`.");
  const [bare] = set.inferred;
  if (bare !== undefined) throw inputError(locate(bare), "it has no options.", "List them in `criteria`.");
  return set;
}

/** Over all files at once, so that a group has one name in the cases and in the training rows. */
function hideStatesInGroups(cases: readonly Draft[]): void {
  const grouped = cases.filter(({ group }) => group !== undefined);
  const states = new Set(grouped.map(({ state }) => (typeof state === "string" ? state.trim() : undefined)));
  for (const item of grouped) if (states.has(item.group)) item.group = hashOf(item.group);
}

function applyRestriction({ item, entries, place }: Restriction): void {
  const eligible: Record<string, readonly string[]> = {};
  for (const { questionId: id, label } of entries) {
    if (labelReaders(item.questions).get(id)?.question.type !== "choice") {
      throw inputError(place(), `${quoted(id)} is not a choice, so it has no eligible options.`, "Leave them out.");
    }
    const stray = own(item.labels, id)?.acceptable.find(
      (outcome) => outcome !== NO_OPTION && !label.acceptable.includes(outcome),
    );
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

function isEmpty(value: unknown): boolean {
  return isBlank(value) || (Array.isArray(value) && value.length === 0);
}
