import { quoted } from "../../core/nearest.js";
import type { Column, Position, Records } from "./records.js";

/** Refuses a row whose id an earlier row has. */
export class UniqueIds {
  private readonly ids: Set<string>;
  private readonly lines: number[];

  /** `unnamed` are earlier rows that go by their position. */
  constructor(
    private readonly records: Records,
    private readonly column: Column | undefined,
    unnamed: readonly { readonly id: string }[] = [],
  ) {
    this.ids = new Set(unnamed.map(({ id }) => id));
    this.lines = unnamed.map(() => 0);
  }

  claim(id: string, row: Position): void {
    if (this.ids.add(id).size === this.lines.push(row.line)) return;
    const line = this.lines[[...this.ids].indexOf(id)];
    const other = line ? `${this.records.source.unit} ${line}` : "an earlier row, which goes by its position";
    const problem = `the id ${quoted(id)} is also that of ${other}.`;
    throw this.records.error(row, this.column, problem, "Give each row its own id.");
  }
}
