import { inputError, SurelineError } from "../core/errors.js";
import { isRecord, orderedObject, put } from "../core/json.js";
import { LIMITS } from "../core/limits.js";
import { quoted, suggest } from "../core/nearest.js";
import { sealQuestions } from "../core/prepare.js";
import type { Question, Questions } from "../core/question.js";
import { numberOf } from "../formats/records/values.js";
import type { Label } from "./case.js";
import { areYesOrNo, optionsOf, type Remarks, withBothSides } from "./infer-question.js";
import { type LabelReader, nameFinder, setLabelRules, type Written } from "./labels.js";
import { DEFAULT_K, type Ranking } from "./rankings.js";
import type { LabelRules, QuestionInput, RankingInput } from "./schema.js";

/** Labels as written, in a list or in one cell. Every case that writes them this way shares the entry. */
export interface Entry {
  readonly questionId: string;
  readonly serial: number;
  readonly expected: Written | undefined;
  readonly listed: Written | readonly Written[] | undefined;
  /** Where it first stands: that of `expected`, then that of `listed`. */
  readonly places: readonly [() => string, () => string];
  /** Filled in by `settle`, since options may depend on rows yet to come. */
  readonly label: { expected: string; acceptable: readonly string[] };
  count: number;
}

/** A case's labels are shared with others like it, up to this many combinations. */
const SHARED_COMBINATIONS = 20_000;
const NO_LABELS: Readonly<Record<string, Label>> = Object.freeze({});

/** Questions and the labels written for them. Once every row is in, `settle` completes the one and reads the other. */
export class QuestionSet {
  /** With none declared, the labels name the questions. */
  readonly isOpen: boolean;
  /** The id of the only question. */
  sole: string | undefined;
  /** Kept apart from the others, since they are asked of candidates and not of rows. */
  readonly rankings: Ranking[] = [];
  private readonly drafts: Map<string, QuestionInput | undefined>;
  private readonly entries = new Map<string, { bare: Map<Written, Entry>; listed: Map<string, Entry> }>();
  private readonly combinations = new Map<number | string, Readonly<Record<string, Label>>>();
  private serial = 0;

  constructor(
    declared: Readonly<Record<string, QuestionInput | RankingInput>>,
    private readonly locate: (id?: string) => string,
  ) {
    this.drafts = new Map();
    this.isOpen = Object.keys(declared).length === 0;
    for (const [id, draft] of Object.entries(declared)) {
      checkRules(draft, () => locate(id));
      if (draft.type === "ranking") this.rankings.push(this.ranking(id, draft));
      else this.drafts.set(id, draft);
    }
    this.recount();
  }

  /** The questions with these ids, for a case that is not asked them all. */
  subset(ids: readonly string[], place: () => string): QuestionSet {
    const known = [...this.ids, ...this.rankings.map(({ id }) => id)];
    const stray = ids.find((id) => !known.includes(id));
    if (stray !== undefined) {
      const remedy = known.length > 0 ? suggest(stray, known) : "Write it under `questions` in a suite file.";
      throw inputError(place(), `there is no question ${quoted(stray)}.`, remedy);
    }
    const drafts = [...this.drafts].filter(([id]) => ids.includes(id));
    const [bare] = drafts.find(([, draft]) => lacksOptions(draft)) ?? [];
    if (bare !== undefined) {
      throw inputError(this.locate(bare), "only some cases ask it, and it has no options.", "List them in `criteria`.");
    }
    const set = new QuestionSet(orderedObject(drafts as [string, QuestionInput][]), this.locate);
    set.rankings.push(...this.rankings.filter(({ id }) => ids.includes(id)));
    return set;
  }

  get ids(): string[] {
    return [...this.drafts.keys()];
  }

  /** Questions whose options, or whole definition, must come from the labels. */
  get inferred(): string[] {
    return this.ids.filter((id) => lacksOptions(this.drafts.get(id)));
  }

  /** Makes sure that a question exists. */
  require(id: string, place: () => string): void {
    if (this.drafts.has(id)) return;
    if (!this.isOpen) throw inputError(place(), `there is no question ${quoted(id)}.`, suggest(id, this.ids));
    this.drafts.set(id, undefined);
    this.recount();
  }

  /** The entry for labels that were written this way before. */
  entry(id: string, expected: Entry["expected"], listed: Entry["listed"]): Entry | undefined {
    const known = this.entries.get(id);
    return listed === undefined ? known?.bare.get(expected!) : known?.listed.get(JSON.stringify([expected, listed]));
  }

  addEntry(id: string, expected: Entry["expected"], listed: Entry["listed"], places: Entry["places"]): Entry {
    this.require(id, places[0]);
    const known = this.entries.get(id) ?? { bare: new Map(), listed: new Map() };
    this.entries.set(id, known);
    const label = { expected: "", acceptable: [] };
    const entry = { questionId: id, serial: this.serial++, expected, listed, places, label, count: 0 };
    if (listed === undefined) known.bare.set(expected, entry);
    else known.listed.set(JSON.stringify([expected, listed]), entry);
    // Leaves room for each option to be spelled in a few ways.
    if (known.bare.size > 3 * LIMITS.options) throw tooManyOptions(places[0](), id);
    return entry;
  }

  labelsOf(entries: readonly Entry[]): Readonly<Record<string, Label>> {
    if (entries.length === 0) return NO_LABELS;
    const key = entries.length === 1 ? entries[0]!.serial : entries.map(({ serial }) => serial).join();
    const known = this.combinations.get(key);
    if (known) return known;
    const labels: Record<string, Label> = {};
    // In the order of the questions, so that a row's key order changes neither a split nor the data set's hash.
    const given = new Map(entries.map(({ questionId, label }) => [questionId, label]));
    for (const id of this.drafts.keys()) if (given.has(id)) put(labels, id, given.get(id)!);
    if (this.combinations.size < SHARED_COMBINATIONS) this.combinations.set(key, labels);
    return labels;
  }

  /** `answers` are further options for the questions that take theirs from the data. */
  settle(remarks: Remarks, answers?: ReadonlyMap<string, Iterable<Written>>): Questions {
    const rules = new Map<string, LabelRules>();
    const completed = this.ids.map((id) => {
      const { first_level, yes_label, no_label, ...question } = this.completed(id, answers?.get(id) ?? [], remarks);
      const given = { first_level, yes_label, no_label };
      rules.set(id, question.type === "noul" ? withBothSides(given, this.counts(id)) : given);
      return [id, question as Question] as const;
    });
    const questions = orderedObject(completed);
    if (completed.length > 0) this.seal(questions);
    for (const [id, reader] of setLabelRules(questions, rules)) {
      const entries = this.entriesOf(id);
      for (const entry of entries) readEntry(entry, reader);
      if (
        reader.rules.yes_label !== undefined &&
        entries.length > 0 &&
        entries.every(({ label }) => label.expected === "false")
      ) {
        remarks.warnings.push(`No label of ${quoted(id)} is its \`yes_label\`, so every case counts as a no.`);
      }
      if (mayCountFromOne(entries, reader)) {
        remarks.warnings.push(
          `No label of ${quoted(id)} is 0, its lowest level. If the scale starts at 1, set \`first_level: 1\`; if not, \`first_level: 0\`.`,
        );
      }
    }
    return questions;
  }

  private completed(id: string, answers: Iterable<Written>, remarks: Remarks): QuestionInput {
    const draft = this.drafts.get(id);
    if (!lacksOptions(draft)) return draft!;
    const counts = this.counts(id);
    if (draft === undefined && areYesOrNo(counts)) {
      remarks.assumptions.push(`${quoted(id)} is a yes-or-no question, since its labels are.`);
      return { type: "noul" };
    }
    const criteria = optionsOf(id, counts, answers, remarks);
    if (criteria.length > LIMITS.options) throw tooManyOptions(this.locate(id), id);
    if (criteria.length < 2) {
      const problem = `the data holds ${criteria.length === 0 ? "no label" : "only one label"} for ${quoted(id)}, so its options are unknown.`;
      throw inputError(this.locate(id), problem, "List them as the question's `criteria` in a suite file.");
    }
    remarks.assumptions.push(`${quoted(id)} is a choice among the ${criteria.length} labels in the data.`);
    return { ...draft, type: "choice", criteria };
  }

  private counts(id: string): Map<Written, number> {
    const entries = this.entriesOf(id);
    const counts = new Map<Written, number>();
    const add = (label: Written, count: number) => counts.set(label, (counts.get(label) ?? 0) + count);
    for (const { expected, count } of entries) if (expected !== undefined) add(expected, count);
    const find = nameFinder([...counts.keys()].map(String));
    for (const { listed, count } of entries) {
      for (const label of itemsOf(listed, (whole) => find(whole) !== undefined)) add(label, count);
    }
    return counts;
  }

  private entriesOf(id: string): Entry[] {
    const known = this.entries.get(id);
    return known ? [...known.bare.values(), ...known.listed.values()].sort((a, b) => a.serial - b.serial) : [];
  }

  private ranking(id: string, { k = DEFAULT_K, ...noul }: RankingInput): Ranking {
    const questions = orderedObject<Question>([[id, { ...noul, type: "noul" }]]);
    this.seal(questions);
    return { id, k, questions };
  }

  private seal(questions: Questions): void {
    try {
      sealQuestions(questions);
    } catch (error) {
      if (!(error instanceof SurelineError)) throw error;
      const id = Object.keys(questions).find((name) => error.text.place === `question ${quoted(name)}`);
      throw inputError(this.locate(id), error.text.problem, error.text.remedy);
    }
  }

  private recount(): void {
    this.sole = this.drafts.size === 1 ? this.ids[0] : undefined;
    if (this.drafts.size <= LIMITS.questions) return;
    throw inputError(this.locate(), `there are more than ${LIMITS.questions} questions.`, "Split them over suites.");
  }
}

function lacksOptions(draft: QuestionInput | undefined): boolean {
  return draft === undefined || (draft.type === "choice" && (draft.criteria ?? null) === null);
}

/** A case's own questions do not pass through the suite's schema, so types are checked here too. */
function checkRules(draft: unknown, place: () => string): void {
  if (!isRecord(draft)) throw inputError(place(), "this is not a question.", "Give an object with a `type`.");
  const { type, first_level } = draft;
  if (first_level !== undefined && (type !== "score" || !Number.isInteger(first_level))) {
    throw inputError(place(), "`first_level` must be a whole number, on a score.", "Correct or remove it.");
  }
  if (draft.k !== undefined && type !== "ranking") throw inputError(place(), "only a ranking takes `k`.", "Remove it.");
  const named = [draft.yes_label ?? [], draft.no_label ?? []].flat();
  if (named.some((label) => type !== "noul" || typeof label !== "string") || new Set(named).size < named.length) {
    throw inputError(
      place(),
      "`yes_label` and `no_label` must be distinct texts, on a noul.",
      "Correct or remove them.",
    );
  }
}

/** A cell lists labels with "|", ";" or "," between them, unless it is one label as it stands. */
function itemsOf(listed: Entry["listed"], isLabel: (whole: string) => boolean): readonly Written[] {
  if (typeof listed !== "string") return [listed ?? []].flat();
  const separator = ["|", ";", ","].find((mark) => listed.includes(mark));
  if (separator === undefined || isLabel(listed)) return [listed];
  return listed.split(separator).filter((item) => item.trim() !== "");
}

function readEntry({ expected, listed, places, label }: Entry, reader: LabelReader): void {
  const outcomeOf = (written: Written, place: () => string): string => {
    const outcome = reader.read(written);
    if (outcome !== undefined) return outcome;
    const { problem, remedy } = reader.explain(written);
    throw inputError(place(), problem, remedy);
  };
  const outcomes = [
    ...(expected === undefined ? [] : [outcomeOf(expected, places[0])]),
    ...itemsOf(listed, (whole) => reader.read(whole) !== undefined).map((item) => outcomeOf(item, places[1])),
  ];
  if (outcomes.length === 0) throw inputError(places[1](), "this list holds no label.", "Leave the cell empty.");
  label.expected = outcomes[0]!;
  label.acceptable = [...new Set(outcomes)];
}

function mayCountFromOne(entries: readonly Entry[], { question, rules }: LabelReader): boolean {
  if (question.type !== "score" || rules.first_level !== undefined || entries.length < 2) return false;
  return entries.every(
    ({ expected, label }) => label.expected !== "0" && String(numberOf(expected)) === label.expected,
  );
}

function tooManyOptions(place: string, id: string): SurelineError {
  const problem = `${quoted(id)} has more than ${LIMITS.options} different labels.`;
  return inputError(place, problem, "Check that `labels` names the right column.");
}
