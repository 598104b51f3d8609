import { inputError } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import {
  type Column,
  type ColumnRef,
  isName,
  listColumns,
  type RecordHints,
  type Records,
} from "../formats/records/records.js";
import { nameKey } from "../formats/records/values.js";
import {
  byUsualName,
  initRemedy,
  isSlipFor,
  LABEL_NAMES,
  looksLikeLabels,
  plausible,
  STATE_NAMES,
  textAndLabel,
  unclear,
} from "./evident-columns.js";
import type { Remarks } from "./infer-question.js";
import type { QuestionSet } from "./question-set.js";
import type { CaseMapping } from "./schema.js";

const PLAIN_FIELDS = ["id", "group", "kind", "images", "questions"] as const;
const RANKING_FIELDS = ["candidates", "candidate", "relevance"] as const;
const LISTING_FIELDS = ["acceptable", "eligible"] as const;

/** One column that holds a bare value or an object by question, or else a column for each question. */
export type ByQuestion = Column | Map<string, Column>;

export interface CaseColumns
  extends Partial<Record<(typeof PLAIN_FIELDS | typeof RANKING_FIELDS)[number], Column>>,
    Partial<Record<(typeof LISTING_FIELDS)[number] | "labels", ByQuestion>> {
  state?: Column | Column[];
}

export interface ColumnContext {
  readonly questions: QuestionSet;
  readonly needsState: boolean;
  readonly remarks: Remarks;
  /** The path of a case file that was given with no suite. */
  readonly bareFile?: string;
}

/** What tells a case file's header from its title and its data. */
export function headerHints(mapping: CaseMapping, questions: QuestionSet): Pick<RecordHints, "names" | "mapped"> {
  const fields = [...PLAIN_FIELDS, ...RANKING_FIELDS, ...LISTING_FIELDS, "state", "labels"] as const;
  const mapped = fields.flatMap((field) => refsIn(mapping[field]));
  return { mapped, names: [...fields, "expected", ...STATE_NAMES, ...LABEL_NAMES, ...questions.ids] };
}

export function refsIn(setting: ColumnRef | ColumnRef[] | Record<string, ColumnRef> | false | undefined): ColumnRef[] {
  if (!setting) return [];
  return typeof setting === "object" ? Object.values(setting) : [setting];
}

/** Finds each field's column: the one mapped, else the one of its own name, else the one that is evident. */
export async function caseColumns(
  records: Records,
  mapping: CaseMapping,
  context: ColumnContext,
): Promise<CaseColumns> {
  const columns: CaseColumns = {};
  const { state } = mapping;
  if (Array.isArray(state)) columns.state = await Promise.all(state.map((ref) => records.require(ref, "state")));
  else if (state !== undefined) columns.state = await records.require(state, "state");
  const ranks = context.questions.rankings.length > 0;
  const stray = RANKING_FIELDS.find((field) => mapping[field] && !ranks);
  if (stray) {
    throw inputError(
      records.place(),
      `\`${stray}\` is mapped, and no question is a ranking.`,
      "Give one `type: ranking`.",
    );
  }
  const plain = ranks ? [...PLAIN_FIELDS, ...RANKING_FIELDS] : PLAIN_FIELDS;
  for (const field of plain) {
    if (mapping[field]) columns[field] = await records.require(mapping[field], field);
  }
  for (const field of ["labels", ...LISTING_FIELDS] as const) {
    if (mapping[field]) columns[field] = await requireByQuestion(records, mapping[field], field);
  }
  const free = (): Column[] => {
    const used = new Set(
      Object.values(columns)
        .flatMap(columnsIn)
        .map(({ ref }) => ref),
    );
    return records.columns.filter(({ ref }) => !used.has(ref));
  };
  const named = (name: string): Column | undefined => {
    const found = records.find(name);
    return found ? free().find((column) => column === found) : records.optional(name);
  };

  if (records.find("state")) columns.state ??= named("state");
  if (records.find("expected")) columns.labels ??= named("expected");
  columns.labels ??= columnsOfQuestions(records, free(), context.questions.ids);
  for (const field of [...plain, ...LISTING_FIELDS]) {
    if (mapping[field] === undefined) columns[field] = named(field);
  }
  addEvident(columns, records, free, context);
  columns.state ??= named("state");
  columns.labels ??= named("expected");

  if (ranks && context.questions.ids.length === 0 && !records.has(columns.relevance)) {
    // With nothing else to label, a column of labels holds the relevance.
    columns.relevance = columnsIn(columns.labels).find((column) => records.has(column)) ?? columns.relevance;
  }

  const labelColumns = new Set([columns.labels, columns.relevance].flatMap(columnsIn).map(({ ref }) => ref));
  const leaked = [columns.state, columns.candidate].flatMap(columnsIn).find(({ ref }) => labelColumns.has(ref));
  if (leaked) {
    const problem = `column ${leaked.title} is both state and label, so engines would read the answer.`;
    throw inputError(records.place(), problem, "Map it as only one of them.");
  }
  return columns;
}

async function requireByQuestion(
  records: Records,
  setting: ColumnRef | Readonly<Record<string, ColumnRef>>,
  name: string,
): Promise<ByQuestion> {
  if (!isRecord(setting)) return records.require(setting, name);
  const columns = new Map<string, Column>();
  for (const [id, ref] of Object.entries(setting)) columns.set(id, await records.require(ref, `${name}.${id}`));
  return columns;
}

export function columnsIn(field: ByQuestion | Column[] | undefined): Column[] {
  return field instanceof Map ? [...field.values()] : [field ?? []].flat();
}

/** Columns named after questions: `intent`, or `expected.intent` as a flattened JSON case has it. */
function columnsOfQuestions(records: Records, free: readonly Column[], ids: readonly string[]): ByQuestion | undefined {
  const flattened = free.flatMap((column) => {
    const id = /^expected\.(.+)/i.exec(String(column.ref))?.[1];
    return id === undefined ? [] : [[ids.find((known) => nameKey(known) === nameKey(id)) ?? id, column] as const];
  });
  const named = ids.flatMap((id) => {
    const column = records.find(id);
    return column && free.includes(column) ? [[id, column] as const] : [];
  });
  const found = flattened.length > 0 ? flattened : named;
  return found.length > 0 ? new Map(found) : undefined;
}

function addEvident(columns: CaseColumns, records: Records, free: () => Column[], context: ColumnContext): void {
  const { questions, needsState, remarks, bareFile } = context;
  const byInit = (): string | undefined =>
    bareFile &&
    initRemedy(records, bareFile, { state: columnsIn(columns.state)[0], labels: columnsIn(columns.labels) });
  const given = { ...columns };
  const hasOwnQuestions = records.has(columns.questions);
  const onlyAcceptable = columnsIn(columns.acceptable).some((column) => records.has(column));
  const wantsLabels = (): boolean => !columns.labels && questions.ids.length <= 1;
  const mustHaveLabels = questions.isOpen && !hasOwnQuestions && !onlyAcceptable;

  if (needsState) columns.state ??= byUsualName(records, free(), STATE_NAMES, "cases.state", byInit);
  else columns.state ??= sole(free().filter(({ ref }) => STATE_NAMES.includes(nameKey(String(ref)))));
  if (wantsLabels()) columns.labels = byUsualName(records, free(), LABEL_NAMES, "cases.labels", byInit);
  refuseSlips(records, free(), columns, questions.ids);

  const left = plausible(records, free());
  const lacksState = needsState && !columns.state;
  // A file in our own shape says what it means: a spare key in it is no label.
  const mayGuessLabels = wantsLabels() && (mustHaveLabels || !records.find("state"));
  if (lacksState && mayGuessLabels && left.length === 2)
    [columns.state, columns.labels] = textAndLabel(records, left) ?? [];
  else if (lacksState) columns.state = sole(left);
  else if (mayGuessLabels && sole(left) && looksLikeLabels(records, left[0]!)) columns.labels = left[0];

  if (needsState && !columns.state)
    throw unclear(records, "cases.state", left.length > 0 ? left : records.columns, byInit());
  if (!columns.labels && mustHaveLabels) {
    const others = plausible(records, free());
    if (others.length > 0) throw unclear(records, "cases.labels", others, byInit());
    const problem = `it has no column of labels, only ${listColumns(records.columns)}.`;
    throw inputError(records.place(), problem, "Add a column named `label`, or write the `questions` in a suite file.");
  }
  const guessed = (["state", "labels"] as const).filter((field) => columns[field] && !given[field]);
  if (guessed.length === 0) return;
  const found = guessed.map((field) => columns[field] as Column);
  if (records.isTable && found.some(({ ref }) => typeof ref === "string" && !isName(ref))) {
    const remedy = "Name its columns in a first row, or map them by position in a suite file: `state: 1, labels: 2`.";
    throw inputError(records.place(), "its first row does not look like a header.", remedy);
  }
  const parts = guessed.map((field, at) => `the ${field === "state" ? "text" : "label"} is column ${found[at]!.title}`);
  remarks.assumptions.push(`In ${records.place()}, ${parts.join(" and ")}.`);
}

function refuseSlips(records: Records, free: readonly Column[], columns: CaseColumns, ids: readonly string[]): void {
  const { labels } = columns;
  const unlabelled =
    labels instanceof Map ? ids.filter((id) => !labels.has(id)) : labels ? [] : ["expected", "label", ...ids];
  const absent = LISTING_FIELDS.filter((field) => !columnsIn(columns[field]).some(({ ref }) => records.find(ref)));
  for (const intended of [...unlabelled, ...absent]) {
    const slip = free.find(({ ref }) => typeof ref === "string" && isSlipFor(ref, intended));
    if (!slip) continue;
    const remedy = "Rename it, or say what it is under `cases` in a suite file.";
    throw inputError(records.place(), `column ${slip.title} looks like a slip for ${quoted(intended)}.`, remedy);
  }
}

function sole<T>(items: readonly T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}
