import type { Question, State } from "../../core/question.js";
import type { Database } from "../../journal/sql/database.js";
import type { AuditReport } from "../../policy/audit/results.js";

/** One question about one subject: a live decision with its shadows, or a run's case. */
export interface Item {
  readonly subject: string;
  readonly question: string;
}

const keyOf = ({ subject, question }: Item): string => JSON.stringify([subject, question]);

/** What a model was given, as far as it is known. It holds nothing of any answer. */
export interface Inputs {
  /** The application's or the case file's name for it. */
  readonly name: string;
  readonly state: State | undefined;
  /** The model read more: the state was redacted, or came with images. */
  readonly partial: boolean;
  readonly questions: readonly Asked[];
}

export interface Asked {
  readonly id: string;
  readonly type: Question["type"];
  /** Those offered, in order. */
  readonly outcomes: readonly string[];
  readonly narrowed: boolean;
  readonly definition: Question | undefined;
}

/** A journal or a run, loaded into the tables `events`, `answers` and `labels`. */
export interface Source {
  readonly kind: "journal" | "run";
  readonly warnings: readonly string[];
  readonly queue: Queue;
  /** Where labels are saved. */
  readonly labelPath: string;
  inputs(subject: string): Promise<Inputs | undefined>;
  canLabel(item: Item): boolean;
  /** Resolves once the label is on the disk. */
  save(item: Item, expected: string, isCorrection: boolean): Promise<void>;
  audit(): Promise<AuditReport | undefined>;
  close(): Promise<void>;
}

/** What wants a label, in the order to give them. */
export class Queue {
  private readonly places: ReadonlyMap<string, number>;
  private readonly open: boolean[];
  waiting: number;

  constructor(private readonly items: readonly (Item & { readonly labelled: boolean })[]) {
    this.places = new Map(items.map((item, at) => [keyOf(item), at]));
    this.open = items.map(({ labelled }) => !labelled);
    this.waiting = this.open.filter(Boolean).length;
  }

  get length(): number {
    return this.items.length;
  }

  has(item: Item): boolean {
    return this.places.has(keyOf(item));
  }

  awaits(item: Item): boolean {
    return this.open[this.places.get(keyOf(item)) ?? -1] === true;
  }

  next(after?: Item): Item | undefined {
    return this.items[this.open.indexOf(true, ((after && this.places.get(keyOf(after))) ?? -1) + 1)];
  }

  settle(item: Item): void {
    if (!this.awaits(item)) return;
    this.open[this.places.get(keyOf(item))!] = false;
    this.waiting--;
  }
}

export interface LabelRow {
  readonly question: string;
  readonly expected: string;
  readonly acceptable: readonly string[];
  readonly source: string | null;
  readonly labeler: string | null;
}

export function labelsOf(database: Database, subject: string): Promise<LabelRow[]> {
  return database.rows<LabelRow>("SELECT * FROM labels WHERE decision_id = $subject", { subject });
}

export async function replaceLabel(database: Database, item: Item, expected: string, source: string): Promise<void> {
  const { subject, question } = item;
  await database.rows("DELETE FROM labels WHERE decision_id = $subject AND question = $question", {
    subject,
    question,
  });
  const row = "$subject, $question, $expected, [$expected], $source, NULL";
  await database.rows(`INSERT INTO labels VALUES (${row})`, { subject, question, expected, source });
}
