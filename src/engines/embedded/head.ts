import { setImmediate } from "node:timers/promises";
import type { State } from "../../core/question.js";
import { seededRandom } from "../../stats/random.js";
import { firstFailing } from "../../stats/search.js";
import { splitUnits } from "../../stats/split.js";
import { addBiases, type Example, LinearSvm } from "./linear.js";
import { fitLink, type HeldOut, type Link, linkProbabilities } from "./link.js";
import { optionTexts } from "./option-texts.js";
import { frequencies, type Task, type TrainingOptions, type TrainingSet } from "./training.js";
import { scoreInto, type Vector, type Weights } from "./weights.js";

/** A calibrated linear model for one question. */
export interface Head {
  readonly key: string;
  readonly outcomes: readonly string[];
  /** In order, the only columns that it has weights for; null for all. */
  readonly columns: Int32Array | null;
  readonly weights: Weights;
  readonly biases: Float64Array;
  readonly link: Link;
}

/** A training set as vectors. */
export interface Vectorised {
  readonly width: number;
  /** One for each of `textsToLearn`. */
  readonly vectors: readonly Vector[];
  /** The passes that the solver needs on such vectors. */
  readonly passes: number;
}

const FOLDS = 5;
/** Enough held-out cases to calibrate on. Smaller sets have every fold held out in turn. */
const ENOUGH_HELD_OUT = 1500;

/** The states, then what each question says about its outcomes: one more example of each, never held out. */
export function textsToLearn({ states, tasks }: TrainingSet): State[] {
  return [...states, ...tasks.flatMap(({ question }) => optionTexts(question).filter(Boolean))];
}

export async function fitHeads(set: TrainingSet, data: Vectorised, options: TrainingOptions): Promise<Head[]> {
  const heads: Head[] = [];
  let next = set.states.length;
  for (const task of set.tasks) {
    const labelled = task.rows.map((row, at) => ({ vector: data.vectors[row]!, truth: task.truths[at]! }));
    const described = optionTexts(task.question).flatMap((text, truth) =>
      text ? [{ vector: data.vectors[next++]!, truth }] : [],
    );
    // Where cases bring their own questions, weights for every column would grow as questions times cases.
    const columns = 4 * labelled.length < set.states.length ? columnsUsed([...labelled, ...described]) : null;
    const narrow = ({ vector, truth }: Example): Example => ({ vector: narrowed(vector, columns), truth });
    const problem = {
      task,
      labelled: labelled.map(narrow),
      described: described.map(narrow),
      folds: foldsOf(task, set.units, options.seed),
      distinctStates: new Set(task.rows.map((row) => set.hashes[row])).size,
      width: columns?.length ?? data.width,
      passes: data.passes,
    };
    heads.push({ key: task.key, outcomes: task.question.outcomes, columns, ...(await fit(problem, options)) });
  }
  return heads;
}

/** One for each of the head's outcomes. */
export function probabilitiesOf({ columns, weights, biases, link }: Head, vector: Vector): Float64Array {
  const scores = scoreInto(new Float64Array(biases.length), weights, narrowed(vector, columns));
  return linkProbabilities(link, addBiases(scores, biases));
}

interface Problem {
  readonly task: Task;
  readonly labelled: readonly Example[];
  readonly described: readonly Example[];
  /** For each labelled example, the fold that holds it out; `FOLDS` for none. */
  readonly folds: Int32Array;
  readonly distinctStates: number;
  readonly width: number;
  readonly passes: number;
}

function foldsOf({ rows, truths }: Task, units: Int32Array, seed: number | undefined): Int32Array {
  const numbers = new Map<number, number>();
  for (const row of rows) if (!numbers.has(units[row]!)) numbers.set(units[row]!, numbers.size);
  if (numbers.size < 2) return new Int32Array(rows.length).fill(FOLDS);
  const foldSize = Math.min(rows.length / FOLDS, 2 * ENOUGH_HELD_OUT);
  const shares = [...Array<number>(FOLDS).fill(foldSize), Math.max(0, rows.length - FOLDS * foldSize)];
  const own = rows.map((row) => numbers.get(units[row]!)!);
  return splitUnits(own, { shares: shares.filter((share) => share >= foldSize), strata: truths, seed });
}

async function fit(problem: Problem, options: TrainingOptions): Promise<Pick<Head, "weights" | "biases" | "link">> {
  const { task, labelled, described, folds, width, passes } = problem;
  const start = (): LinearSvm => new LinearSvm(width, task.question.outcomes.length, seededRandom(options.seed ?? 0));
  let svm: LinearSvm | undefined;
  let unseen = [...labelled, ...described];
  const heldOut: HeldOut[] = [];
  for (let fold = 0; fold < FOLDS && heldOut.length < ENOUGH_HELD_OUT; fold++) {
    if (!folds.includes(fold)) continue;
    const fitted = labelled.filter((_, at) => folds[at] !== fold);
    unseen = labelled.filter((_, at) => folds[at] === fold);
    svm = start();
    await train(svm, [...fitted, ...described], passes, options);
    const logFrequencies = frequencies({ ...task, truths: fitted.map(({ truth }) => truth) }).map(Math.log);
    for (const { vector, truth } of unseen) heldOut.push({ scores: svm.scoresOf(vector), logFrequencies, truth });
  }
  // The last fold's model needs only its held-out cases to become the model of them all.
  svm ??= start();
  await train(svm, unseen, Math.ceil(passes / 2) + 1, options);
  return { ...svm.finish(), link: fitLink(task, heldOut, problem.distinctStates) };
}

async function train(
  svm: LinearSvm,
  added: readonly Example[],
  passes: number,
  { signal }: TrainingOptions,
): Promise<void> {
  for (let pass = 0; pass < passes; pass++) {
    await setImmediate();
    signal?.throwIfAborted();
    if (pass === 0) svm.include(added);
    else svm.pass();
  }
}

function columnsUsed(examples: readonly Example[]): Int32Array {
  const used = new Set<number>();
  for (const { vector } of examples) for (const column of vector.columns) used.add(column);
  return Int32Array.from(used).sort();
}

/** The vector with each column renumbered to its position in `kept`, or dropped. */
function narrowed(vector: Vector, kept: Int32Array | null): Vector {
  if (kept === null) return vector;
  const positions = vector.columns.map((column) => {
    const position = firstFailing(0, kept.length, (at) => kept[at]! < column);
    return kept[position] === column ? position : -1;
  });
  return {
    columns: positions.filter((position) => position >= 0),
    values: vector.values.filter((_, at) => positions[at]! >= 0),
  };
}
