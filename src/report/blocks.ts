import { percent, points } from "../core/format.js";
import type { Interval } from "../stats/interval.js";
import type { Chart } from "./charts/chart.js";
import type { Html } from "./page/html.js";
import type { Series } from "./theme.js";

// What a report says, apart from how it is written. Every string is plain text, which each writer escapes.

export interface Cell {
  readonly text: string;
  /** A quieter second line. */
  readonly detail?: string;
  /** Marks the cell with an engine's colour. */
  readonly series?: Series;
  /** Draws a share and its interval, on a scale that the column's cells have in common. */
  readonly range?: { readonly value: number; readonly interval: Interval; readonly scale: Interval };
}

export interface Table {
  readonly kind: "table";
  readonly head: readonly (string | Cell)[];
  readonly rows: readonly (readonly (string | Cell)[])[];
  /** The columns of words, which are set left. The first by default. */
  readonly textColumns?: readonly number[];
}

export type Block =
  | Table
  | { readonly kind: "text" | "note" | "warning" | "headline"; readonly text: string }
  | { readonly kind: "list"; readonly items: readonly string[] }
  | { readonly kind: "facts"; readonly facts: readonly (readonly [term: string, value: string])[] }
  | { readonly kind: "charts"; readonly charts: readonly Chart[] }
  | { readonly kind: "section"; readonly title: string; readonly blocks: Blocks; readonly style?: SectionStyle }
  /** Shown on a page only. */
  | { readonly kind: "control"; readonly markup: Html };

/** A `chapter` is listed in the page's contents, a `card` is boxed, and a `fold` opens on a click. */
export type SectionStyle = "chapter" | "card" | "fold" | "open-fold";

/** Anything false is left out, so that a block can follow a condition. */
export type Blocks = readonly (Block | false | undefined)[];

export const text = (words: string): Block => ({ kind: "text", text: words });
export const note = (words: string): Block => ({ kind: "note", text: words });
export const warning = (words: string): Block => ({ kind: "warning", text: words });
export const headline = (words: string): Block => ({ kind: "headline", text: words });

export function section(title: string, blocks: Blocks, style?: SectionStyle): Block {
  return { kind: "section", title, blocks, style };
}

export function table(head: Table["head"], rows: Table["rows"], textColumns?: readonly number[]): Block {
  return { kind: "table", head, rows, textColumns };
}

export function present(blocks: Blocks): Block[] {
  return blocks.filter((block) => typeof block === "object");
}

export function cellOf(cell: string | Cell): Cell {
  return typeof cell === "string" ? { text: cell } : cell;
}

export function rateCell(value: number | null | undefined, interval: Interval | null | undefined): Cell {
  return { text: percent(value), detail: interval?.map(points).join("–") };
}
