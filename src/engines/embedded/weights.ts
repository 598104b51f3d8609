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
/** Saved weights are multiples of about this share of a typical one. */
const PRECISION = 1 / 8;

/** Weights that start at zero, and take memory only as they leave it. */
export class WeightsBuilder {
  weights: Weights;
  private used = 0;

  constructor(width: number, classes: number) {
    const [starts, sizes] = [new Int32Array(width), new Uint16Array(width)];
    this.weights = { classes, starts, sizes, labels: new Uint16Array(4 * width), values: new Float32Array(4 * width) };
  }

  /** Adds to the weights of each class in `moved` its multiple of the vector. */
  add({ columns, values: amounts }: Vector, moved: readonly number[], multiples: readonly number[]): void {
    const { classes, starts, sizes } = this.weights;
    let { labels, values } = this.weights;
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
    this.used += room;
    if (this.used > this.weights.values.length) {
      const length = 2 * this.used;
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
    const kept = {
      classes,
      starts: new Int32Array(starts.length),
      sizes: new Uint16Array(sizes.length),
      labels: new Uint16Array(this.used),
      values: new Float32Array(this.used),
    };
    let end = 0;
    for (let column = 0; column < starts.length; column++) {
      const [start, size] = [starts[column]!, sizes[column]!];
      let count = 0;
      for (let at = 0; at < size; at++) if (Math.abs(values[start + at]!) > unit / 2) count++;
      const full = size === classes && isWorthFilling(count, classes);
      kept.starts[column] = end;
      kept.sizes[column] = full ? classes : count;
      for (let at = 0; at < size; at++) {
        const large = Math.abs(values[start + at]!) > unit / 2;
        if (large) kept.values[end] = Math.round(values[start + at]! / unit) * unit;
        if (large && !full) kept.labels[end] = size === classes ? at : labels[start + at]!;
        if (large || full) end++;
      }
    }
    return { ...kept, labels: kept.labels.slice(0, end), values: kept.values.slice(0, end) };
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
