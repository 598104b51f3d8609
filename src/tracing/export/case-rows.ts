import { isRecord, orderedObject, own } from "../../core/json.js";
import type { PreparedQuestion } from "../../core/prepare.js";
import { NO_OPTION } from "../../core/question.js";
import { labelReader, labelReaders, type Written } from "../../suite/labels.js";
import type { Recorded } from "../recorded.js";

export interface Truth {
  readonly question: PreparedQuestion;
  /** Every outcome that counts as right, the expected one first. */
  readonly outcomes: readonly string[];
  readonly source: string;
}

export interface Labelling {
  readonly teacher?: string;
  readonly allowSelfLabels?: boolean;
}

/** The labels of a decision that a case can carry. `onUnusable` is told why each of the others is left out. */
export function truthsOf(
  { decision, request, labels }: Recorded,
  { teacher, allowSelfLabels }: Labelling,
  onUnusable: (reason: string) => void,
): Truth[] {
  const readers = labelReaders(request.questions);
  return decision.answers.flatMap((answer) => {
    const reader = readers.get(answer.question)!;
    const { question } = reader;
    const label = labels.get(answer.question);
    if (!label) {
      const taught = decision.engine === teacher && answer.status === "ok" && !answer.forced;
      return taught ? [{ question, outcomes: [answer.value!], source: "teacher" }] : [];
    }
    const offered = own(request.eligible, question.id) ?? question.outcomes;
    const outcomes = outcomesOf(question, offered, label);
    if (label.source === "self" && !allowSelfLabels) onUnusable("self_label");
    else if (outcomes.length === 0) onUnusable("label_not_offered");
    else return [{ question, outcomes, source: label.source ?? "unspecified" }];
    return [];
  });
}

/** An audit counts a label outside a choice's options as an error. Without it, a new lock would ignore what broke the old. */
export function outcomesOf(
  { type }: PreparedQuestion,
  offered: readonly string[],
  { expected, acceptable = [] }: { readonly expected: string; readonly acceptable?: readonly string[] },
): string[] {
  const fitting = [...new Set([expected, ...acceptable])].filter((outcome) => offered.includes(outcome));
  return fitting.length === 0 && type === "choice" ? [NO_OPTION] : fitting;
}

/** A line of a case file. It carries its own questions, so that no suite file is needed. */
export function caseRow({ decision, request }: Recorded, truths: readonly Truth[], group: string | undefined): object {
  const byQuestion = <T>(some: readonly Truth[], value: (labels: Written[]) => T): Readonly<Record<string, T>> =>
    orderedObject(
      some.map(({ question, outcomes }) => [question.id, value(outcomes.map((one) => written(question, one)))]),
    );
  const lenient = truths.filter(({ outcomes }) => outcomes.length > 1);
  return {
    id: decision.id,
    state: request.state,
    questions: request.questions,
    eligible: request.eligible,
    expected: byQuestion(truths, ([expected]) => expected),
    acceptable: lenient.length > 0 ? byQuestion(lenient, (all) => all) : undefined,
    kind: truths.some(({ source }) => source === "teacher") ? "teacher" : undefined,
    group,
  };
}

/** A row for each question that still wants a label. The model's answer is left out, so that it sways nobody. */
export function reviewRows({ decision, request }: Recorded, truths: readonly Truth[]): object[] {
  return decision.answers
    .filter((answer) => !answer.forced && !truths.some(({ question }) => question.id === answer.question))
    .map(({ question, eligible }) => ({
      decision_id: decision.id,
      question,
      state: request.state,
      asked: own(request.questions, question),
      eligible,
      label: null,
    }));
}

/** An outcome as a case file writes it. Where a score's levels are named "1" to "5", a number means the name. */
function written(question: PreparedQuestion, outcome: string): Written {
  if (question.type !== "score") return question.type === "noul" ? outcome === "true" : outcome;
  const level = Number(outcome);
  if (labelReader(question).read(level) === outcome) return level;
  const name = question.descriptions[level];
  return String(isRecord(name) ? name.what : name);
}
