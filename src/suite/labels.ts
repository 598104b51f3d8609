import { fold } from "../core/fold.js";
import { isRecord } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import { type PreparedQuestion, prepareIfAny } from "../core/prepare.js";
import { NO_OPTION, type Questions } from "../core/question.js";
import { numberOf, yesOrNo } from "../formats/records/values.js";
import type { LabelRules } from "./schema.js";

/** A label as a file holds it. */
export type Written = string | number | boolean;

/** Reads the labels of one question. */
export interface LabelReader {
  readonly question: PreparedQuestion;
  readonly rules: LabelRules;
  /** The outcome that a label names; undefined when it names none. */
  read(label: Written): string | undefined;
  /** Why a label names no outcome, and what to do about it. */
  explain(label: Written): { problem: string; remedy: string };
}

const readers = new WeakMap<Questions, ReadonlyMap<string, LabelReader>>();

/** A reader for each question by id. Questions that came from a suite are read by that suite's rules. */
export function labelReaders(questions: Questions): ReadonlyMap<string, LabelReader> {
  return readers.get(questions) ?? setLabelRules(questions, new Map());
}

export function setLabelRules(
  questions: Questions,
  rules: ReadonlyMap<string, LabelRules>,
): ReadonlyMap<string, LabelReader> {
  const prepared = prepareIfAny(questions);
  const byId = new Map(prepared.map((question) => [question.id, labelReader(question, rules.get(question.id))]));
  readers.set(questions, byId);
  return byId;
}

export function labelReader(question: PreparedQuestion, rules: LabelRules = {}): LabelReader {
  const { read, remedy } = { noul: noulLabels, choice: choiceLabels, score: scoreLabels }[question.type](
    question,
    rules,
  );
  const what = { noul: "a yes or a no for", choice: "an option of", score: "a level of" }[question.type];
  return {
    question,
    rules,
    read,
    explain: (label) => ({
      problem: `${shown(label)} is not ${what} ${quoted(question.id)}.`,
      remedy: remedy(String(label)),
    }),
  };
}

/** A sentence in a label's place is probably state text from the wrong column, so it is not quoted. */
export function shown(label: Written): string {
  return String(label).trim().split(/\s+/, 6).length > 5 ? "the text here" : quoted(String(label));
}

interface Reading {
  read(label: Written): string | undefined;
  remedy(label: string): string;
}

function noulLabels(_: PreparedQuestion, { yes_label = [], no_label = [] }: LabelRules): Reading {
  const sides = [no_label, yes_label].flatMap((labels, yes) => [labels].flat().map((name) => [name, yes] as const));
  const names = sides.map(([name]) => name);
  const find = nameFinder(names);
  return {
    read(label) {
      const named = sides[find(label) ?? -1];
      const yes = named ? named[1] === 1 : yesOrNo(String(label));
      return yes === undefined ? undefined : String(yes);
    },
    remedy: (label) =>
      names.length > 0
        ? `${suggest(label, names)} Or add it to the question's \`yes_label\` or \`no_label\`.`
        : "Use yes or no, true or false, or 1 or 0; or name the label that means yes as the question's `yes_label`.",
  };
}

export function fitsNoOption(label: Written): boolean {
  return fold(String(label)) === NO_OPTION;
}

function choiceLabels({ outcomes, positions }: PreparedQuestion): Reading {
  const find = nameFinder(outcomes);
  return {
    read: (label) =>
      outcomes[positions.get(String(label)) ?? find(label) ?? -1] ?? (fitsNoOption(label) ? NO_OPTION : undefined),
    remedy: (label) => suggest(label, outcomes),
  };
}

function scoreLabels({ outcomes, descriptions }: PreparedQuestion, { first_level }: LabelRules): Reading {
  const names = descriptions.map((level) => (isRecord(level) ? level.what : level)).map(textOrEmpty);
  const find = nameFinder(names);
  // Levels named "1" to "5" leave no room for an index from 0: it would give "1" two meanings.
  const first = first_level ?? (names.some((name, at) => (numberOf(name) ?? at) !== at) ? undefined : 0);
  const numbers = first === undefined ? "" : ` Or give its number, from ${first} to ${first + outcomes.length - 1}.`;
  const hint = first_level === undefined ? " For a scale that starts at 1, set `first_level: 1` on the question." : "";
  return {
    read(label) {
      const number = numberOf(label);
      if (number !== undefined && first !== undefined) return outcomes[number - first];
      return outcomes[find(number ?? label) ?? -1];
    },
    remedy: (label) => suggest(label, names) + numbers + (numbers && numberOf(label) !== undefined ? hint : ""),
  };
}

function textOrEmpty(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** Finds a name as written, or else the only one that differs just in case, spacing or the way a number is written. */
export function nameFinder(names: readonly string[]): (label: Written) => number | undefined {
  const indexes: Map<unknown, number | null>[] = [];
  const find = (way: number, keyOf: (name: string) => unknown, key: unknown): number | undefined => {
    indexes[way] ??= uniqueIndex(names.map(keyOf));
    return key === undefined ? undefined : (indexes[way].get(key) ?? undefined);
  };
  return (label) => {
    const text = String(label);
    // A spreadsheet or a data frame writes 3 as "3.0", but "1.10" and "007" are names.
    const isNumber = typeof label === "number" || /^\s*-?\d+(\.0+|,\d+)\s*$/.test(text);
    return (
      find(0, (name) => name, text) ??
      find(1, (name) => name.trim(), text.trim()) ??
      find(2, fold, fold(text)) ??
      (isNumber ? find(3, (name) => numberOf(name), numberOf(label)) : undefined)
    );
  };
}

function uniqueIndex(keys: readonly unknown[]): Map<unknown, number | null> {
  const index = new Map<unknown, number | null>();
  for (const [at, key] of keys.entries()) index.set(key, index.has(key) ? null : at);
  return index;
}
