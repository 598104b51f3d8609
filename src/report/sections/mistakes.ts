import { count, percent, whole } from "../../core/format.js";
import { groupBy } from "../../core/group.js";
import { countCases, isAnswered, isJudgeable } from "../../run/metrics.js";
import type { Observation } from "../../run/observation.js";
import { type Block, note, section, table } from "../blocks.js";
import { type Entry, outcomeName, type QuestionSubject, type Subject } from "../subject.js";
import { clipped, LONGEST_NAME, probabilityText } from "../words.js";

const MOST_ROWS = 10;
const CONFIDENT = 0.9;
const LONGEST_TEXT = 400;

const isMistake = (row: Observation): boolean => row.correct === false && isAnswered(row);
const named = (row: Observation, outcome: string): string => clipped(outcomeName(row.question, outcome), LONGEST_NAME);
const foldStyle = (place: number) => (place === 0 ? "open-fold" : "fold");

/** A list and not a matrix, so that it reads the same with 4 options or 1,000. */
export function confusionsSection({ ranked }: QuestionSubject): Block | undefined {
  const folds = ranked.filter(({ isBaseline }) => !isBaseline).map(confusionsOf);
  return folds.length > 0 ? section("Commonest confusions", folds) : undefined;
}

function confusionsOf({ engine, rows }: Entry, place: number): Block {
  const mistakes = rows.filter(isMistake);
  if (mistakes.length === 0) return note(`${engine} gave no wrong answer.`);
  const pairs = [...groupBy(mistakes, ({ label }) => label!.expected).values()]
    .flatMap((ofLabel) => [...groupBy(ofLabel, ({ answer }) => answer.value).values()])
    .sort((a, b) => b.length - a.length);
  const shown = pairs.slice(0, MOST_ROWS);
  const asked = new Map<string | undefined, number>();
  for (const { label } of rows) asked.set(label?.expected, (asked.get(label?.expected) ?? 0) + 1);
  const lines = shown.map((pair) => {
    const { label, answer } = pair[0]!;
    const total = asked.get(label!.expected)!;
    return [
      named(pair[0]!, label!.expected),
      named(pair[0]!, answer.value!),
      whole(pair.length),
      `${percent(pair.length / total)} of ${whole(total)}`,
    ];
  });
  const rest = mistakes.length - shown.reduce((sum, { length }) => sum + length, 0);
  return section(
    `${engine}: ${count(mistakes.length, "wrong answer")}`,
    [
      table(["Label", "Answered", "Times", "Share of that label"], lines, [0, 1]),
      rest > 0 && note(`And ${whole(rest)} more, in ${count(pairs.length - shown.length, "other pair")}.`),
    ],
    foldStyle(place),
  );
}

export function confidentSection({ ranked }: QuestionSubject, subject: Subject): Block | undefined {
  const rated = ranked.filter(({ isBaseline, result }) => !isBaseline && result.ece !== null);
  if (rated.length === 0) return undefined;
  const hint = subject.textOf ? "" : " The text of cases is left out; sureline report --include-text adds it.";
  return section("Confident and wrong", [
    note(`A threshold lets these through. Check their labels first, since some may be the label's mistake.${hint}`),
    ...rated.map((entry, place) => confidentOf(entry, place, subject)),
  ]);
}

function confidentOf({ engine, rows }: Entry, place: number, subject: Subject): Block {
  const sure = rows.filter((row) => isJudgeable(row) && (row.answer.probability ?? 0) >= CONFIDENT);
  const wrong = sure.filter(isMistake);
  if (sure.length === 0) return note(`${engine} gave no answer with a probability of ${CONFIDENT} or more.`);
  const summary = `${engine}: ${whole(wrong.length)} wrong of ${count(sure.length, "answer")} at ${CONFIDENT} or more`;
  if (wrong.length === 0) return note(`${summary}.`);
  const surest = wrong.toSorted((a, b) => b.answer.probability! - a.answer.probability!);
  const shown = [...groupBy(surest, (row) => row.case).values()].slice(0, MOST_ROWS).map(([row]) => row!);
  const lines = shown.map((row) => [
    {
      text: clipped(row.case.id, LONGEST_NAME),
      detail:
        subject.textOf &&
        clipped(subject.textOf(row.case) ?? "(no text: the case has none, or has changed)", LONGEST_TEXT).replace(
          /\s+/g,
          " ",
        ),
    },
    named(row, row.label!.expected),
    named(row, row.answer.value!),
    probabilityText(row.answer.probability!),
  ]);
  const rest = countCases(wrong) - shown.length;
  return section(
    summary,
    [
      table(["Case", "Label", "Answered", "Probability"], lines, [0, 1, 2]),
      rest > 0 && note(`And ${count(rest, "more case")}. The CSV of cases has them all.`),
    ],
    foldStyle(place),
  );
}
