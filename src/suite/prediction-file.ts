import { isAbsolute, join } from "node:path";
import { inputError } from "../core/errors.js";
import { isRecord, orderedObject, own } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import { type Column, type ColumnRef, type Records, type Row, readRecords } from "../formats/records/index.js";
import { listColumns } from "../formats/records/records.js";
import { embeddedJson, fold, isBlank, isScalar } from "../formats/records/values.js";
import type { EngineSettings } from "./engine-settings.js";
import { byUsualName } from "./evident-columns.js";
import type { Written } from "./labels.js";
import type { PredictionColumns } from "./prediction-columns.js";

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
export type AnswerColumns = Partial<Record<AnswerField, Column>>;

export interface PredictionFile extends Partial<Record<(typeof ROW_FIELDS)[number], Column>> {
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
  const path = isAbsolute(settings.path) ? settings.path : join(folder, settings.path);
  const mapping: PredictionColumns = settings.columns ?? {};
  const refs = [...ANSWER_FIELDS, ...ROW_FIELDS].flatMap((field) => {
    const setting = mapping[field] ?? [];
    const stray = isRecord(setting) ? Object.keys(setting).find((id) => !ids.includes(id)) : undefined;
    if (stray !== undefined)
      throw inputError(`${place}, columns.${field}`, `there is no question ${quoted(stray)}.`, suggest(stray, ids));
    return typeof setting === "object" ? Object.values(setting) : [setting];
  });
  const names = [...refs.filter((ref) => typeof ref === "string"), ...Object.values(USUAL_NAMES).flat(), ...ids];
  const header =
    mapping.header ?? (refs.length > 0 && refs.every((ref) => typeof ref === "number") ? false : undefined);
  const records = await readRecords(path, { ...mapping, names, header });
  const mapped = new Set(refs.map((ref) => records.find(ref)));
  const free = records.columns.filter((column) => !mapped.has(column));

  async function answerColumn(field: AnswerField, id: string): Promise<Column | undefined> {
    const setting = mapping[field];
    const ref = isRecord(setting) ? own(setting, id) : setting;
    const usual = (prefixes: readonly string[]) =>
      byUsualName(
        records,
        free,
        prefixes.flatMap((prefix) => USUAL_NAMES[field].map((word) => prefix + word)),
        `columns.${field}`,
      );
    const specific = isRecord(setting)
      ? ref !== undefined && (await mappedColumn(records, field, ref))
      : ref === undefined && usual([`${id}_`, `${id}.`]);
    if (specific || isRecord(setting)) return specific || undefined;
    const shared = ref === undefined ? usual([""]) : await mappedColumn(records, field, ref);
    const keyed = records.sample.some((row) => {
      const value = embeddedJson(shared?.read(row));
      return (
        isRecord(value) &&
        (field !== "probabilities" || Object.values(value).some((inner) => typeof inner === "object" && inner !== null))
      );
    });
    if (shared && keyed) return { ...shared, read: (row) => valueFor(id, embeddedJson(shared.read(row))) };
    if (!shared || bare) return shared;
    const remedy = `Map it by question, as in \`${field}: { ${ids[0]}: ${shared.ref} }\`.`;
    throw inputError(
      records.place(undefined, shared),
      `it is not clear which of the ${ids.length} questions this is for.`,
      remedy,
    );
  }

  const answers = new Map<string, AnswerColumns>();
  for (const id of ids) {
    const columns: AnswerColumns = {};
    for (const field of ANSWER_FIELDS) columns[field] = await answerColumn(field, id);
    if (columns.answer || columns.noul || columns.probabilities) answers.set(id, columns);
  }
  if (answers.size === 0) {
    const problem = `it is not evident which column holds the answers, among ${listColumns(records.columns)}.`;
    throw inputError(records.place(), problem, `Name it as \`columns.answer\` of ${place}.`);
  }
  const file: { -readonly [Key in keyof PredictionFile]: PredictionFile[Key] } = { path, records, answers };
  for (const field of ROW_FIELDS) {
    const ref = mapping[field];
    file[field] =
      ref === undefined
        ? byUsualName(records, free, USUAL_NAMES[field], `columns.${field}`)
        : await records.require(ref, `columns.${field}`);
  }
  return file;
}

/** Every answer that the engines' files give to the questions in `wanted`. */
export async function predictedAnswers(
  { engines, folder }: { readonly engines: ReadonlyMap<string, EngineSettings>; readonly folder: string },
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

function valueFor(id: string, value: unknown): unknown {
  return isRecord(value) ? own(value, id) : undefined;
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
