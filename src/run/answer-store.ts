import type { AnswerRecord } from "../journal/schema.js";
import type { Measured } from "./observation.js";

/** The fields of an answer that differ from one to the next. */
const FIGURES = ["probability", "score", "confidence"];
const [PATTERN, LATENCY, COST, UNPRICED, PROBABILITY, SCORE, CONFIDENCE] = [0, 1, 2, 3, 4, 5, 6];
const HEAD = 7;
/** Numbers in a block: room for the longest distribution that a question can have. */
const BLOCK = 2 ** 15;

type Pattern = Pick<Measured, "answer" | "replaced">;

/**
 * One engine's answers, packed. As objects they take ten times the memory, and lie scattered in the shuffled order that
 * they arrived in, so that every pass over them waits on memory. Answers that differ only in their figures share a
 * pattern, and the figures go in blocks of numbers.
 */
export class AnswerStore {
  /** For each cell, where its numbers start. 0 is an empty cell. */
  private readonly starts: Uint32Array;
  private readonly blocks: Float64Array[] = [];
  private end = 1;
  private readonly patterns: Pattern[] = [];
  /** The latest pattern for each question and value. */
  private readonly latest = new Map<string, Map<string | undefined, number>>();

  constructor(cells: number) {
    this.starts = new Uint32Array(cells);
  }

  /** All but the figures of the answer in a cell, which is cheaper than `get`. */
  peek(cell: number): Pattern | undefined {
    const start = this.starts[cell]!;
    return start === 0 ? undefined : this.patterns[this.blockAt(start)[(start % BLOCK) + PATTERN]!];
  }

  set(cell: number, measured: Measured): void {
    const { answer } = measured;
    const distribution = answer.probabilities ?? [];
    const start = this.reserve(HEAD + distribution.length);
    const [block, at] = [this.blockAt(start), start % BLOCK];
    block[at + PATTERN] = this.patternFor(measured);
    block[at + LATENCY] = measured.latencyMs ?? Number.NaN;
    block[at + COST] = measured.costUsd ?? Number.NaN;
    block[at + UNPRICED] = measured.unpricedAttempts;
    block[at + PROBABILITY] = answer.probability ?? 0;
    block[at + SCORE] = answer.score ?? 0;
    block[at + CONFIDENCE] = answer.confidence ?? 0;
    for (let n = 0; n < distribution.length; n++) block[at + HEAD + n] = distribution[n]!;
    this.starts[cell] = start;
  }

  get(cell: number): Measured | undefined {
    const start = this.starts[cell]!;
    if (start === 0) return undefined;
    const [block, at] = [this.blockAt(start), start % BLOCK];
    const pattern = this.patterns[block[at + PATTERN]!]!;
    const answer = { ...pattern.answer };
    // By name, since a computed key makes each of these several times as slow.
    if (typeof answer.probability === "number") answer.probability = block[at + PROBABILITY]!;
    if (typeof answer.score === "number") answer.score = block[at + SCORE]!;
    if (typeof answer.confidence === "number") answer.confidence = block[at + CONFIDENCE]!;
    answer.probabilities &&= answer.probabilities.map((_, n) => block[at + HEAD + n]!);
    return {
      answer,
      latencyMs: known(block[at + LATENCY]!),
      costUsd: known(block[at + COST]!),
      unpricedAttempts: block[at + UNPRICED]!,
      replaced: pattern.replaced,
    };
  }

  private blockAt(start: number): Float64Array {
    return this.blocks[Math.floor(start / BLOCK)]!;
  }

  private reserve(length: number): number {
    if (this.end + length > this.blocks.length * BLOCK) {
      this.end = Math.max(1, this.blocks.length * BLOCK);
      this.blocks.push(new Float64Array(BLOCK));
    }
    this.end += length;
    return this.end - length;
  }

  private patternFor({ answer, replaced }: Measured): number {
    if (!this.latest.has(answer.question)) this.latest.set(answer.question, new Map());
    const byValue = this.latest.get(answer.question)!;
    const position = byValue.get(answer.value) ?? -1;
    const pattern = this.patterns[position];
    if (pattern && pattern.replaced === replaced && covers(pattern.answer, answer) && covers(answer, pattern.answer)) {
      return position;
    }
    byValue.set(answer.value, this.patterns.length);
    return this.patterns.push({ answer, replaced }) - 1;
  }
}

/** Whether each field of `a` is in `b`, apart from the values of the figures. */
function covers(a: AnswerRecord, b: AnswerRecord): boolean {
  let key: keyof AnswerRecord;
  for (key in a) {
    if (a[key] === b[key]) continue;
    const alike =
      key === "probabilities"
        ? a.probabilities?.length === b.probabilities?.length
        : typeof a[key] === "number" && typeof b[key] === "number" && FIGURES.includes(key);
    if (!alike) return false;
  }
  return true;
}

function known(value: number): number | null {
  return Number.isNaN(value) ? null : value;
}
