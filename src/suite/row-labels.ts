import { isRecord } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import { type Column, isName, type Records, type Row } from "../formats/records/records.js";
import { embeddedJson, isBlank, isScalar } from "../formats/records/values.js";
import { type ByQuestion, type CaseColumns, columnsIn } from "./case-columns.js";
import { isSlipFor } from "./evident-columns.js";
import type { Written } from "./labels.js";
import type { Entry, QuestionSet } from "./question-set.js";

/** What a row holds in one field for one question. */
interface Found {
  readonly id: string;
  readonly value: unknown;
  readonly column: Column;
}

const NOTHING: readonly never[] = [];

/** Finds the labels and eligible options in a file's rows, and enters them with their questions. */
export class RowLabels {
  /** Keys that are not slips, since they are mapped or stand beside a label. */
  private readonly harmless: Set<unknown>;
  private readonly labelKeys: readonly string[];

  constructor(
    private readonly records: Records,
    private readonly columns: CaseColumns,
  ) {
    this.labelKeys = columnsIn(columns.labels).map(({ ref }) => String(ref));
    const labelled = records.sample
      .map(({ value }) => (isRecord(value) ? Object.keys(value) : []))
      .filter((keys) => keys.some((key) => this.labelKeys.includes(key)));
    const mapped = Object.values(columns).flatMap(columnsIn);
    this.harmless = new Set([...mapped.map(({ ref }) => ref), ...labelled.flat()]);
  }

  labels(row: Row, set: QuestionSet): readonly Entry[] {
    const expected = this.found(this.columns.labels, row, set);
    const acceptable = this.found(this.columns.acceptable, row, set);
    if (expected.length === 0) this.refuseSlips(row);
    if (acceptable.length === 0) return expected.map((label) => this.enter(row, set, label, undefined)!);
    const labels = new Map(expected.map((label) => [label.id, label]));
    const lists = new Map(acceptable.map((list) => [list.id, list]));
    const ids = [...new Set([...labels.keys(), ...lists.keys()])];
    return ids.flatMap((id) => this.enter(row, set, labels.get(id), lists.get(id)) ?? []);
  }

  eligible(row: Row, set: QuestionSet): readonly Entry[] {
    const lists = this.found(this.columns.eligible, row, set);
    if (lists.length === 0) return NOTHING;
    return lists.map((list) => {
      const entry = this.enter(row, set, undefined, list);
      if (entry) return entry;
      throw this.records.error(row, list.column, "no option is eligible.", "List at least one.");
    });
  }

  private enter(row: Row, set: QuestionSet, label: Found | undefined, list: Found | undefined): Entry | undefined {
    if (label && !isScalar(label.value)) {
      const remedy = "Give one label, and list any others under `acceptable`.";
      throw this.records.error(row, label.column, `the label of ${quoted(label.id)} is a list or an object.`, remedy);
    }
    const expected = label?.value as Written | undefined;
    const listed = list && this.listed(row, list);
    if (expected === undefined && listed === undefined) return undefined;
    const { id } = (label ?? list)!;
    const entry =
      set.entry(id, expected, listed) ??
      set.addEntry(id, expected, listed, [
        this.records.placer(row, (label ?? list)!.column),
        this.records.placer(row, list?.column),
      ]);
    entry.count++;
    return entry;
  }

  private listed(row: Row, { value, column }: Found): Entry["listed"] {
    const list = embeddedJson(value);
    if (isScalar(list)) return list;
    const items = Array.isArray(list) ? list.filter((item) => !isBlank(item)) : [list];
    if (items.every(isScalar)) return items.length > 0 ? items : undefined;
    throw this.records.error(row, column, "this is not a list of labels.", 'Write it as ["a", "b"] or as a|b.');
  }

  private found(field: ByQuestion | undefined, row: Row, set: QuestionSet): readonly Found[] {
    if (field === undefined) return NOTHING;
    if (field instanceof Map) {
      const found: Found[] = [];
      for (const [id, column] of field) {
        const value = column.read(row);
        if (!isBlank(value)) found.push({ id, value, column });
      }
      return found;
    }
    const cell = field.read(row);
    if (isBlank(cell)) return NOTHING;
    const value = this.records.isTable && (cell as string)[0] === "{" ? embeddedJson(cell) : cell;
    if (!isRecord(value)) return [{ id: set.sole ?? this.newQuestionId(row, set, field), value, column: field }];
    const found: Found[] = [];
    for (const id of Object.keys(value)) if (!isBlank(value[id])) found.push({ id, value: value[id], column: field });
    return found;
  }

  /** A bare label in a suite without questions is for a question named after its column. */
  private newQuestionId(row: Row, set: QuestionSet, column: Column): string {
    const { ids } = set;
    if (ids.length > 0) {
      const remedy = `Say which one it is for, as in {${quoted(ids[0]!)}: …}, or map a column to each question.`;
      throw this.records.error(row, column, `this value is bare, and there are ${ids.length} questions.`, remedy);
    }
    const { ref } = column;
    const id = isName(ref) && !/^(expected|acceptable|eligible)$/i.test(ref) ? ref : "label";
    set.require(id, this.records.placer(row, column));
    return id;
  }

  /** In JSON, one row can misspell a key. That must not pass for a case without a label. */
  private refuseSlips(row: Row): void {
    if (!isRecord(row.value)) return;
    for (const key of Object.keys(row.value)) {
      if (this.harmless.has(key)) continue;
      const meant = this.labelKeys.find((name) => isSlipFor(key, name));
      if (meant !== undefined) {
        const problem = `${quoted(key)} looks like a slip for ${quoted(meant)}.`;
        throw this.records.error(row, undefined, problem, "Rename it.");
      }
      this.harmless.add(key);
    }
  }
}
