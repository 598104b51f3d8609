import { own } from "../../core/json.js";
import { tidy } from "../../core/rounding.js";
import { numberOf } from "../../formats/records/values.js";
import { type Observation, offeredOutcomes } from "../../run/observation.js";
import type { Plan, RunCase, RunQuestion } from "../../run/plan.js";
import { totalOf } from "../../stats/quantile.js";
import type { Entry, Subject } from "../subject.js";
import { failureName } from "../words.js";

type Value = string | number | boolean | null | undefined;

const BYTE_ORDER_MARK = "\ufeff";
/** A spreadsheet runs a cell that starts so, even after spaces or in full-width form. Plain numbers are harmless. */
const FORMULA = /^(?![+-]?\d+(?:\.\d+)?$)(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

export function csvCell(value: Value): string {
  if (typeof value !== "string") return String(value ?? "");
  const inert = FORMULA.test(value) ? `'${value}` : value;
  // Semicolons and tabs are quoted too, since they divide cells in some locales.
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

interface ColumnGroup {
  readonly titles: readonly string[];
  cells(runCase: RunCase, repeat: number): readonly Value[];
}

/** A row for each case and repeat, with a column for each probability of each engine. An empty cell is unknown. */
export function* casesCsv(subject: Subject): Generator<string> {
  const { plan } = subject.run;
  const groups = [
    caseColumns(subject),
    ...subject.questions.flatMap(({ id, wordings, entries }) => {
      const outcomes = [...new Set(wordings.flatMap((one) => one.outcomes.map((outcome) => asLabel(one, outcome))))];
      const inPlanOrder = plan.engines.map(({ name }) => entries.find(({ engine }) => engine === name)!);
      return [labelColumns(id, plan), ...inPlanOrder.map((entry) => answerColumns(id, outcomes, entry))];
    }),
  ];
  const line = (values: (group: ColumnGroup) => readonly Value[]): string =>
    `${groups.map((group) => values(group).map(csvCell).join(",")).join(",")}\r\n`;
  // Without the mark, Excel reads UTF-8 as a legacy code page.
  yield BYTE_ORDER_MARK + line(({ titles }) => titles);
  for (const runCase of plan.cases) {
    for (let repeat = 0; repeat < plan.repeats; repeat++) yield line((group) => group.cells(runCase, repeat));
  }
}

function caseColumns({ textOf }: Subject): ColumnGroup {
  return {
    titles: ["id", "repeat", "kind", "group", ...(textOf ? ["text"] : [])],
    cells: (runCase, repeat) => [runCase.id, repeat, runCase.kind, runCase.group, ...(textOf ? [textOf(runCase)] : [])],
  };
}

/** An outcome as the user's labels write it. A run counts levels from 0, and their scale may not. */
function asLabel({ type, first_level, descriptions }: RunQuestion, outcome: string): string {
  if (type !== "score") return outcome;
  if (first_level !== undefined) return String(Number(outcome) + first_level);
  const isNumbered = descriptions?.every((level) => numberOf(level) !== undefined);
  return isNumbered ? String(descriptions![Number(outcome)]) : outcome;
}

function labelColumns(id: string, plan: Plan): ColumnGroup {
  return {
    titles: [`${id}.expected`],
    cells({ labels, questions }) {
      const label = own(labels, id);
      const question = label && questions.map((at) => plan.questions[at]!).find((one) => one.id === id);
      return [label && question && asLabel(question, label.expected)];
    },
  };
}

function answerColumns(question: string, outcomes: readonly string[], { engine, rows }: Entry): ColumnGroup {
  const spread = rows.some(({ answer }) => answer.probabilities) ? outcomes : [];
  const positions = new Map(spread.map((outcome, at) => [outcome, at]));
  const fields = ["status", "answer", "correct", "probability", "vendor_confidence", "latency_ms", "cost_usd"];
  const titles = [...fields, ...spread.map((outcome) => `p(${outcome})`)].map(
    (field) => `${question}.${engine}.${field}`,
  );
  const distribution = (row: Observation): Value[] => {
    const cells = new Array<Value>(spread.length).fill(null);
    const { probabilities = [] } = row.answer;
    const [offered, total] = [offeredOutcomes(row), totalOf(probabilities)];
    for (const [at, given] of probabilities.entries())
      cells[positions.get(asLabel(row.question, offered[at]!))!] = tidy(given / total);
    return cells;
  };
  // Observations come in the order of the rows, so each is looked at once.
  let next = 0;
  return {
    titles,
    cells(runCase, repeat) {
      const row = rows[next];
      if (row?.case !== runCase || row.repeat !== repeat) return titles.map(() => null);
      next++;
      const { value, probability, confidence, code } = row.answer;
      const status = failureName({ kind: row.answer.status, code });
      const correct = row.correct === null ? null : Number(row.correct);
      const answer = value === undefined ? null : asLabel(row.question, value);
      return [status, answer, correct, probability, confidence, row.latencyMs, row.costUsd, ...distribution(row)];
    },
  };
}
