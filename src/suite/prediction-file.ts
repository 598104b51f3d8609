import { inputError } from "../core/errors.js";
import { fold } from "../core/fold.js";
import { isRecord, orderedObject, own } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import { type Column, type ColumnRef, type Records, type Row, readRecords } from "../formats/records/index.js";
import { listColumns, member } from "../formats/records/records.js";
import { embeddedJson, isBlank, isScalar } from "../formats/records/values.js";
import { refsIn } from "./case-columns.js";
import type { EngineSettings } from "./engine-settings.js";
import { byUsualName } from "./evident-columns.js";
import type { Written } from "./labels.js";
import type { PredictionColumns } from "./prediction-columns.js";
import { inFolder, type Settings } from "./settings.js";

/** `label` is not among these, since it usually holds the truth. Nor is `confidence`, which may be no probability. */
const USUAL_NAMES = {
  answer: ["answer", "answers", "prediction", "predicted", "pred", "pred_label", "predicted_label"],
  probability: ["probability", "prob"],
  noul: ["noul", "p_yes"],
  probabilities: ["probabilities", "probs"],
  id: ["id", "case_id"],
  latency_ms: ["latency_ms"],
  cost_usd: ["cost_usd"],
  model: ["model"],
} as const;
const ANSWER_FIELDS = ["answer", "probability", "noul", "probabilities"] as const;
const ROW_FIELDS = ["id", "latency_ms", "cost_usd", "model"] as const;

type AnswerField = (typeof ANSWER_FIELDS)[number];
type RowColumns = Partial<Record<(typeof ROW_FIELDS)[number], Column>>;
export type AnswerColumns = Partial<Record<AnswerField, Column>>;

export interface PredictionFile extends RowColumns {
  readonly path: string;
  readonly records: Records;
  /** By question id. A question that the file does not answer is absent. */
  readonly answers: ReadonlyMap<string, AnswerColumns>;
}

/** Opens an engine's predictions and finds their columns. `bare` says that no case has more than one question. */
export async function openPredictions(
  name: string,
  settings: EngineSettings,
  folder: string,
  ids: readonly string[],
  bare = ids.length === 1,
): Promise<PredictionFile> {
  const place = `engine ${quoted(name)}`;
  if (settings.path === undefined) throw inputError(place, "it has no `path`.", "Name its file of predictions.");
  const path = inFolder(folder, settings.path);
  const mapping: PredictionColumns = settings.columns ?? {};
  for (const field of ANSWER_FIELDS) {
    const stray = isRecord(mapping[field]) ? Object.keys(mapping[field]).find((id) => !ids.includes(id)) : undefined;
    if (stray === undefined) continue;
    throw inputError(`${place}, columns.${field}`, `there is no question ${quoted(stray)}.`, suggest(stray, ids));
  }
  const mapped = [...ANSWER_FIELDS, ...ROW_FIELDS].flatMap((field) => refsIn(mapping[field]));
  const records = await readRecords(path, { ...mapping, mapped, names: Object.values(USUAL_NAMES).flat() });
  if (records.sample.length === 0) throw inputError(path, "it holds no predictions.", "Add a row for each case.");
  const taken = new Set(mapped.map((ref) => records.find(ref)));
  const finder = { records, mapping, free: records.columns.filter((column) => !taken.has(column)) };

  const answers = new Map<string, AnswerColumns>();
  for (const id of ids) {
    const columns: AnswerColumns = {};
    for (const field of ANSWER_FIELDS) columns[field] = await answerColumn(finder, field, id, bare);
    if (columns.answer || columns.noul || columns.probabilities) answers.set(id, columns);
  }
  if (answers.size === 0) {
    const problem = `it is not evident which column holds the answers, among ${listColumns(records.columns)}.`;
    throw inputError(records.place(), problem, `Name it as \`columns.answer\` of ${place}.`);
  }
  const rest: RowColumns = {};
  for (const field of ROW_FIELDS) {
    const ref = mapping[field];
    if (ref !== false) rest[field] = ref ? await records.require(ref, `columns.${field}`) : usualColumn(finder, field);
  }
  return { path, records, answers, ...rest };
}

interface Finder {
  readonly records: Records;
  readonly mapping: PredictionColumns;
  /** The columns that are not mapped. */
  readonly free: readonly Column[];
}

function usualColumn({ records, free }: Finder, field: keyof typeof USUAL_NAMES, prefix = ""): Column | undefined {
  const names = USUAL_NAMES[field].map((name) => prefix + name);
  return byUsualName(records, free, names, `columns.${field}`);
}

/** A question's own column, or else its part of a column of objects by question, or else the one column there is. */
async function answerColumn(
  finder: Finder,
  field: AnswerField,
  id: string,
  bare: boolean,
): Promise<Column | undefined> {
  const { records } = finder;
  const setting = finder.mapping[field];
  if (isRecord(setting)) {
    const ref = own(setting, id);
    return ref === undefined ? undefined : mappedColumn(records, field, ref);
  }
  const specific = setting === undefined ? usualColumn(finder, field, `${id}_`) : undefined;
  if (specific) return specific;
  const shared = setting === undefined ? usualColumn(finder, field) : await mappedColumn(records, field, setting);
  if (!shared) return undefined;

  const valueIn = (row: Row): unknown => embeddedJson(shared.read(row));
  // A distribution is an object already, so one by question is an object of objects.
  const isByQuestion = (value: unknown): boolean =>
    isRecord(value) && (field !== "probabilities" || Object.values(value).some((inner) => inner instanceof Object));
  if (records.sample.map(valueIn).some(isByQuestion)) return { ...shared, read: (row) => member(valueIn(row), id) };
  if (bare) return shared;
  const remedy = `Map it by question, as in \`${field}: { ${id}: ${shared.ref} }\`.`;
  throw inputError(records.place(undefined, shared), "it is not clear which question this is for.", remedy);
}

/** Every answer that the engines' files give to the questions in `wanted`. */
export async function predictedAnswers(
  { engines, folder }: Settings,
  ids: readonly string[],
  wanted: readonly string[],
): Promise<Map<string, Set<Written>>> {
  const found = new Map(wanted.map((id) => [id, new Set<Written>()]));
  for (const [name, settings] of engines) {
    const { records, answers } = await openPredictions(name, settings, folder, ids);
    await records.each((row) => {
      for (const [id, seen] of found) {
        const columns = answers.get(id);
        const answer = columns?.answer?.read(row);
        if (isScalar(answer) && !isBlank(answer)) seen.add(answer);
        const distribution = embeddedJson(columns?.probabilities?.read(row));
        if (isRecord(distribution)) for (const option of Object.keys(distribution)) seen.add(option);
      }
    });
  }
  return found;
}

/** A distribution may be spread over the columns that share a prefix. They then read as one object. */
async function mappedColumn(records: Records, field: AnswerField, ref: ColumnRef): Promise<Column> {
  const prefix = field === "probabilities" && typeof ref === "string" && !records.find(ref) ? ref : undefined;
  const parts = records.columns.flatMap((column) => {
    const name = String(column.ref);
    const matches =
      prefix !== undefined && name.length > prefix.length && fold(name.slice(0, prefix.length)) === fold(prefix);
    return matches ? [[name.slice(prefix.length), column] as const] : [];
  });
  if (parts.length === 0) return records.require(ref, `columns.${field}`);
  const read = (row: Row): unknown => {
    const filled = parts
      .map(([option, column]) => [option, column.read(row)] as const)
      .filter(([, value]) => !isBlank(value));
    return filled.length > 0 ? orderedObject(filled) : undefined;
  };
  return { ref, title: quoted(`${ref}…`), read };
}
