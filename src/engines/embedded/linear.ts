import { type Random, shuffle } from "../../stats/random.js";
import { scoreInto, type Vector, type Weights, WeightsBuilder } from "./weights.js";

export interface Example {
  readonly vector: Vector;
  readonly truth: number;
}

/** An example with its dual variables: the multiple of its vector in the weights of each class listed. */
interface Member extends Example {
  readonly squaredLength: number;
  labels: number[];
  multiples: number[];
}

/** One step's change to the weights. */
interface Move {
  readonly vector: Vector;
  readonly moved: readonly number[];
  readonly changes: readonly number[];
}

/** The value of a column that every vector is taken to have, whose weights are the classes' biases. */
const BIAS = 0.1;
/** The larger it is, the less each label is trusted. */
const RIDGE = 0.25;
/** A step adds at most this many classes to an example, so that early steps, when all tie, stay sparse. */
const MOST_NEW_RIVALS = 6;
/** Smaller changes to a dual variable are not worth a walk over the vector. */
const SMALLEST_CHANGE = 0.02;

/**
 * Crammer and Singer's multiclass SVM with a smoothed hinge, by dual coordinate ascent (as in Shalev-Shwartz
 * and Zhang's SDCA). A step solves for one example exactly, and moves only the few classes that rival
 * its own. Examples can be added between passes.
 */
export class LinearSvm {
  private readonly builder: WeightsBuilder;
  private readonly biases: Float64Array;
  private readonly members: Member[] = [];
  private recent: Move[] = [];
  private readonly scores: Float64Array;
  private readonly held: Float64Array;

  constructor(
    width: number,
    classes: number,
    private readonly random: Random,
  ) {
    this.builder = new WeightsBuilder(width, classes);
    this.biases = new Float64Array(classes);
    this.scores = new Float64Array(classes);
    this.held = new Float64Array(classes);
  }

  /** Takes in examples, with a step for each. */
  include(examples: readonly Example[]): void {
    for (const { vector, truth } of shuffle([...examples], this.random)) {
      let squaredLength = BIAS ** 2;
      for (let at = 0; at < vector.values.length; at++) squaredLength += vector.values[at]! ** 2;
      this.members.push({ vector, truth, squaredLength, labels: [], multiples: [] });
      this.step(this.members.at(-1)!);
    }
  }

  /** A step for every example. */
  pass(): void {
    this.recent = [];
    for (const member of shuffle(this.members, this.random)) this.step(member);
  }

  scoresOf(vector: Vector): Float64Array {
    return addBiases(scoreInto(new Float64Array(this.biases.length), this.builder.weights, vector), this.biases);
  }

  private step(member: Member): void {
    const { vector, truth, squaredLength } = member;
    const { held } = this;
    // The scores as they would be without this example, with the margin that it must win by taken off its own.
    const scores = addBiases(scoreInto(this.scores, this.builder.weights, vector), this.biases);
    scores[truth]! -= 1;
    member.labels.forEach((label, at) => {
      held[label] = member.multiples[at]!;
      scores[label]! -= squaredLength * held[label]!;
    });

    const rivals = strongestRivals(scores, truth, member.labels.length + MOST_NEW_RIVALS);
    // The truth is raised and the rivals are lowered to one level, their mean.
    let level = scores[truth]!;
    let count = 0;
    while (count < rivals.length && scores[rivals[count]!]! > level) {
      level += (scores[rivals[count++]!]! - level) / (count + 1);
    }
    const moved: number[] = [];
    const changes: number[] = [];
    const labels = count === 0 ? [] : [truth, ...rivals.slice(0, count)];
    const multiples = labels.map((label) => {
      const before = held[label]!;
      held[label] = 0;
      const change = (level - scores[label]!) / (squaredLength + RIDGE) - before;
      if (Math.abs(change) < SMALLEST_CHANGE) return before;
      moved.push(label);
      changes.push(change);
      return before + change;
    });
    for (const label of member.labels) {
      if (held[label] === 0) continue;
      moved.push(label);
      changes.push(-held[label]!);
      held[label] = 0;
    }
    member.labels = labels;
    member.multiples = multiples;
    if (moved.length === 0) return;
    this.recent.push({ vector, moved, changes });
    this.move({ vector, moved, changes });
  }

  /** Ends training. The result is the mean of the weights over the last pass, which is less noisy than their end. */
  finish(): { weights: Weights; biases: Float64Array } {
    const { recent } = this;
    recent.forEach(({ vector, moved, changes }, at) => {
      this.move({ vector, moved, changes: changes.map((change) => (-change * at) / recent.length) });
    });
    return { weights: this.builder.finish(), biases: this.biases };
  }

  private move({ vector, moved, changes }: Move): void {
    this.builder.add(vector, moved, changes);
    for (let at = 0; at < moved.length; at++) this.biases[moved[at]!]! += changes[at]! * BIAS ** 2;
  }
}

export function addBiases(scores: Float64Array, biases: Float64Array): Float64Array {
  for (let label = 0; label < scores.length; label++) scores[label]! += biases[label]!;
  return scores;
}

/** The classes that score above the truth, highest first. */
function strongestRivals(scores: Float64Array, truth: number, most: number): number[] {
  const rivals: number[] = [];
  let bar = scores[truth]!;
  for (let label = 0; label < scores.length; label++) {
    if (scores[label]! <= bar) continue;
    let at = Math.min(rivals.length, most - 1);
    for (; at > 0 && scores[rivals[at - 1]!]! < scores[label]!; at--) rivals[at] = rivals[at - 1]!;
    rivals[at] = label;
    if (rivals.length === most) bar = scores[rivals[most - 1]!]!;
  }
  return rivals;
}
