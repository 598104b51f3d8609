import type { Series } from "../theme.js";

/** A chart that has not been drawn yet, so that a report without pictures pays nothing for it. */
export interface Chart {
  /** The parts of its file's name. */
  readonly name: readonly string[];
  /** Stands above it when it is a file of its own, and is read out in its place. */
  readonly title: string;
  readonly subtitle?: string;
  /** Makes it one of a grid of small charts, each under the name of its engine. */
  readonly panel?: { readonly engine: string; readonly series: Series };
  draw(width: number): Drawing;
}

export interface Drawing {
  readonly width: number;
  readonly height: number;
  /** What goes inside the `svg` element. */
  readonly content: string;
}

/** Text does not survive scaling, so a chart is drawn once for a desk and once for a phone. */
export const WIDTHS = { wide: 860, narrow: 360, panel: 300 } as const;

export const FONT_SIZE = 12;
