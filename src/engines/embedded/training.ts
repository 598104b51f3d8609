import type { Engine, TrainedOn } from "../../core/engine.js";
import { inputError } from "../../core/errors.js";
import { hashOf, likenessHash } from "../../core/identity.js";
import { own } from "../../core/json.js";
import { quoted, suggest } from "../../core/nearest.js";
import { type PreparedQuestion, prepareRequest, sealQuestions } from "../../core/prepare.js";
import { type Image, NO_OPTION, type Questions, type State } from "../../core/question.js";
import { linkedUnits } from "../../stats/split.js";

export interface TrainingCase {
  readonly state: State;
  /** Models that read only text neither answer a case with images nor learn from it. */
  readonly images?: readonly Image[];
  readonly questions: Questions;
  /** By question id. `expected` is an outcome: "true", "billing", "2". */
  readonly labels: Readonly<Record<string, { readonly expected: string }>>;
  /** Cases of one group are never split between fitting and calibrating. */
  readonly group?: string;
}

export interface TrainingOptions {
  readonly name?: string;
  readonly seed?: number;
  readonly signal?: AbortSignal;
}

export type Learner = (cases: readonly TrainingCase[], options: TrainingOptions & { name: string }) => Promise<Engine>;

export interface TrainedEngine extends Engine {
  readonly trainedOn: TrainedOn;
}

export interface SavableEngine extends TrainedEngine {
  /** Writes the model to one file, replacing any that is there only once it is complete. */
  save(path: string): Promise<void>;
}

/** The labels of one question. */
export interface Task {
  readonly key: string;
  readonly question: PreparedQuestion;
  /** Positions in the training set's states. */
  readonly rows: number[];
  /** For each row, the position of its label among the question's outcomes. */
  readonly truths: number[];
}

export interface TrainingSet {
  readonly states: readonly State[];
  readonly hashes: readonly string[];
  /** For each state, a number that it shares with its copies and its group. */
  readonly units: Int32Array;
  readonly tasks: readonly Task[];
  readonly trainedOn: TrainedOn;
}

/** Checks cases and sorts their labels by question. Cases without a label are left out. */
export function trainingSet(cases: readonly TrainingCase[]): TrainingSet {
  const tasks = new Map<string, Task>();
  const kept: TrainingCase[] = [];
  // Sealing a copy checks questions that many cases share only once, and leaves the caller free to edit them later.
  const sealed = new Map<Questions, Questions>();
  cases.forEach((item, position) => {
    if (!sealed.has(item.questions)) sealed.set(item.questions, sealQuestions({ ...item.questions }));
    const questions = prepareRequest({ state: item.state, questions: sealed.get(item.questions)! });
    const keys = keysOf(questions);
    let labelled = false;
    questions.forEach((question, at) => {
      const label = own(item.labels, question.id);
      if (label === undefined || (label?.expected === NO_OPTION && !question.positions.has(NO_OPTION))) return;
      const key = keys[at]!;
      if (!tasks.has(key)) tasks.set(key, { key, question, rows: [], truths: [] });
      tasks.get(key)!.rows.push(kept.length);
      tasks.get(key)!.truths.push(truthOf(question, label?.expected, position));
      labelled = true;
    });
    if (labelled) kept.push(item);
  });
  const hashes = kept.map(({ state, images }) => likenessHash(state, images));
  const groups = kept.map(({ group }) => (group === undefined ? undefined : hashOf(group)));
  return {
    states: kept.map(({ state }) => state),
    hashes,
    units: linkedUnits(hashes, groups),
    tasks: [...tasks.values()],
    trainedOn: { states: new Set(hashes), groups: new Set(groups.filter((group) => group !== undefined)) },
  };
}

function truthOf({ id, positions, outcomes }: PreparedQuestion, expected: unknown, position: number): number {
  const truth = typeof expected === "string" ? positions.get(expected) : undefined;
  if (truth !== undefined) return truth;
  const place = `training case ${position + 1}, question ${quoted(id)}`;
  if (typeof expected !== "string") {
    throw inputError(
      place,
      "its label has no outcome.",
      `Write it as text, as in { expected: ${quoted(positions.has(String(expected)) ? String(expected) : outcomes[0]!)} }.`,
    );
  }
  throw inputError(place, `${quoted(expected)} is not an outcome.`, suggest(expected, outcomes));
}

const knownKeys = new WeakMap<readonly PreparedQuestion[], string[]>();

/** A question is known by its hash. Only the id tells apart two that are asked together in the same words. */
function keysOf(questions: readonly PreparedQuestion[]): string[] {
  let keys = knownKeys.get(questions);
  if (!keys) {
    const hashes = questions.map(({ hash }) => hash);
    keys = questions.map(({ id, hash }) =>
      hashes.indexOf(hash) === hashes.lastIndexOf(hash) ? hash : `${hash} ${id}`,
    );
    knownKeys.set(questions, keys);
  }
  return keys;
}

/** The share of each outcome by Laplace's rule: each counts as seen once more than it was. */
export function frequencies({ question, truths }: Task): Float64Array {
  const counts = new Float64Array(question.outcomes.length).fill(1);
  for (const truth of truths) counts[truth]!++;
  return counts.map((count) => count / (truths.length + counts.length));
}

export function withoutImages(cases: readonly TrainingCase[]): TrainingCase[] {
  return cases.map((item) => (item.images?.length ? { ...item, labels: {} } : item));
}
