/** The columns of a vector that are not zero, and their values. */
export interface Vector {
  readonly columns: Int32Array;
  readonly values: Float32Array;
}

/**
 * A weight for each column and class. Most features speak for few classes, so a column lists only those, in `labels`.
 * A column whose size is `classes` is full, in class order, and its labels are not used.
 */
export interface Weights {
  readonly classes: number;
  readonly starts: Int32Array;
  readonly sizes: Uint16Array;
  readonly labels: Uint16Array;
  readonly values: Float32Array;
}

/** Writes each class's dot product with the vector into `scores`. This is where training and answering spend. */
export function scoreInto(scores: Float64Array, weights: Weights, vector: Vector): Float64Array {
  const { classes, starts, sizes, labels, values } = weights;
  const { columns, values: amounts } = vector;
  scores.fill(0);
  // Full columns are added four at a time, which saves most reads and writes of `scores`.
  let waiting = 0;
  let a = 0;
  let b = 0;
  let c = 0;
  for (let at = 0; at < columns.length; at++) {
    const size = sizes[columns[at]!]!;
    const start = starts[columns[at]!]!;
    const amount = amounts[at]!;
    if (size !== classes) {
      for (let entry = start; entry < start + size; entry++) scores[labels[entry]!]! += amount * values[entry]!;
    } else if (++waiting < 4) {
      c = b;
      b = a;
      a = at;
    } else {
      const startA = starts[columns[a]!]!;
      const startB = starts[columns[b]!]!;
      const startC = starts[columns[c]!]!;
      const amountA = amounts[a]!;
      const amountB = amounts[b]!;
      const amountC = amounts[c]!;
      for (let label = 0; label < classes; label++) {
        scores[label]! +=
          amount * values[(start + label) | 0]! +
          amountA * values[(startA + label) | 0]! +
          (amountB * values[(startB + label) | 0]! + amountC * values[(startC + label) | 0]!);
      }
      waiting = 0;
    }
  }
  for (; waiting > 0; waiting--, a = b, b = c) {
    const start = starts[columns[a]!]!;
    for (let label = 0; label < classes; label++) scores[label]! += amounts[a]! * values[start + label]!;
  }
  return scores;
}

const FIRST_ROOM = 4;
/** The more entries there are, the larger a change must be to get a new one. This bounds memory at any size. */
const CROWDED = 2 ** 25;
const LEAST_WHEN_CROWDED = 0.01;
/** Saved weights are multiples of about this share of a typical one. */
const PRECISION = 1 / 8;

/** Weights that start at zero, and take memory only as they leave it. */
export class WeightsBuilder {
  weights: Weights;
  private used = 0;
  /** By size, the starts of the rooms that columns have moved out of. */
  private readonly vacated: number[][] = [];

  constructor(width: number, classes: number) {
    const [starts, sizes] = [new Int32Array(width), new Uint16Array(width)];
    this.weights = { classes, starts, sizes, labels: new Uint16Array(4 * width), values: new Float32Array(4 * width) };
  }

  /** Adds to the weights of each class in `moved` its multiple of the vector. */
  add({ columns, values: amounts }: Vector, moved: readonly number[], multiples: readonly number[]): void {
    const { classes, starts, sizes } = this.weights;
    let { labels, values } = this.weights;
    const leastNew = LEAST_WHEN_CROWDED * (this.used / CROWDED) ** 2;
    for (let at = 0; at < columns.length; at++) {
      const column = columns[at]!;
      const amount = amounts[at]!;
      if (sizes[column] === classes) {
        const start = starts[column]!;
        for (let which = 0; which < moved.length; which++) values[start + moved[which]!]! += multiples[which]! * amount;
        continue;
      }
      for (let which = 0; which < moved.length; which++) {
        const label = moved[which]!;
        let entry = starts[column]!;
        const end = entry + sizes[column]!;
        if (end - entry === classes) entry += label;
        else while (entry < end && labels[entry] !== label) entry++;
        if (entry === end) {
          if (Math.abs(multiples[which]! * amount) < leastNew) continue;
          entry = this.newEntry(column, label);
          labels = this.weights.labels;
          values = this.weights.values;
        }
        values[entry]! += multiples[which]! * amount;
      }
    }
  }

  private newEntry(column: number, label: number): number {
    const { classes, starts, sizes } = this.weights;
    const size = sizes[column]!;
    // A column's room is a power of two, so its size shows when it has to move.
    if (size === 0 || (size >= FIRST_ROOM && (size & (size - 1)) === 0)) {
      const full = isWorthFilling(Math.max(size, 2), classes);
      const from = starts[column]!;
      const to = this.reserve(full ? classes : Math.max(2 * size, FIRST_ROOM));
      const { labels, values } = this.weights;
      for (let at = 0; at < size; at++) {
        values[to + (full ? labels[from + at]! : at)] = values[from + at]!;
        labels[to + at] = labels[from + at]!;
      }
      values.fill(0, from, from + size);
      this.vacated[size] ??= [];
      if (size > 0) this.vacated[size].push(from);
      starts[column] = to;
      if (full) {
        sizes[column] = classes;
        return to + label;
      }
    }
    sizes[column] = size + 1;
    this.weights.labels[starts[column]! + size] = label;
    return starts[column]! + size;
  }

  private reserve(room: number): number {
    const vacant = this.vacated[room]?.pop();
    if (vacant !== undefined) return vacant;
    this.used += room;
    if (this.used > this.weights.values.length) {
      const length = Math.ceil(1.5 * this.used);
      const [labels, values] = [new Uint16Array(length), new Float32Array(length)];
      labels.set(this.weights.labels);
      values.set(this.weights.values);
      this.weights = { ...this.weights, labels, values };
    }
    return this.used - room;
  }

  /** The weights without spare room, and rounded so that the smallest vanish and the rest compress. */
  finish(): Weights {
    const { classes, starts, sizes, labels, values } = this.weights;
    const unit = 2 ** Math.round(Math.log2(this.typicalWeight() * PRECISION));
    const kept = { starts: new Int32Array(starts.length), sizes: new Uint16Array(sizes.length), length: 0 };
    for (let column = 0; column < starts.length; column++) {
      let count = 0;
      for (let entry = starts[column]!, end = entry + sizes[column]!; entry < end; entry++) {
        values[entry] = Math.round(values[entry]! / unit) * unit;
        if (values[entry] !== 0) count++;
      }
      kept.starts[column] = kept.length;
      kept.sizes[column] = sizes[column] === classes && isWorthFilling(count, classes) ? classes : count;
      kept.length += kept.sizes[column]!;
    }
    const [keptLabels, keptValues] = [new Uint16Array(kept.length), new Float32Array(kept.length)];
    for (let column = 0; column < starts.length; column++) {
      const start = starts[column]!;
      const size = sizes[column]!;
      let to = kept.starts[column]!;
      for (let at = 0; at < size; at++) {
        if (values[start + at] === 0) continue;
        if (kept.sizes[column] === classes) keptValues[to + at] = values[start + at]!;
        else {
          keptLabels[to] = size === classes ? at : labels[start + at]!;
          keptValues[to++] = values[start + at]!;
        }
      }
    }
    return { classes, starts: kept.starts, sizes: kept.sizes, labels: keptLabels, values: keptValues };
  }

  /** The mean size of those that are not zero. */
  private typicalWeight(): number {
    const { starts, sizes, values } = this.weights;
    let [sum, count] = [0, 0];
    for (let column = 0; column < starts.length; column++) {
      for (let entry = starts[column]!, end = entry + sizes[column]!; entry < end; entry++) {
        sum += Math.abs(values[entry]!);
        if (values[entry] !== 0) count++;
      }
    }
    return count === 0 ? 1 : sum / count;
  }
}

/** A full column is read about three times as fast, entry for entry, as a listed one. */
function isWorthFilling(size: number, classes: number): boolean {
  return 3 * size >= classes;
}
