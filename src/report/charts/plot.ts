import * as Plot from "@observablehq/plot";
// One prebuilt file, which loads several times faster than the package's main entry.
import { parseHTML } from "linkedom/worker";
import { whole } from "../../core/format.js";
import { colour } from "../theme.js";
import { plainPercent } from "../words.js";
import { type Drawing, FONT_SIZE } from "./chart.js";

export { Plot };

const { document } = parseHTML("<html><body></body></html>");

/** The edges of a chart's plotting area, in pixels from its top left corner. */
export interface Frame {
  readonly width: number;
  readonly height: number;
  readonly left: number;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;
}

export interface Axis {
  readonly label?: string;
  readonly type?: "linear" | "log" | "sqrt";
  readonly domain: readonly [number, number];
  readonly ticks: readonly number[];
  readonly format: (value: number) => string;
}

/** Turns a figure into pixels. */
export type Position = (value: number) => number;

export function frameOf(width: number, height: number, margins: Partial<Frame> = {}): Frame {
  const { left = 44, right = 14, top = 30, bottom = 44 } = margins;
  return { width, height, left, right: width - right, top, bottom: height - bottom };
}

export function positions(frame: Frame, x: Axis, y: Axis): { x: Position; y: Position } {
  return { x: Plot.scale({ x: xScale(frame, x) }).apply, y: Plot.scale({ y: yScale(frame, y) }).apply };
}

const xScale = ({ left, right }: Frame, { type = "linear", domain }: Axis) => ({ type, domain, range: [left, right] });
const yScale = ({ top, bottom }: Frame, { type = "linear", domain }: Axis) => ({ type, domain, range: [bottom, top] });

/** Draws marks over a grid and two axes in the report's style. */
export function drawPlot(frame: Frame, x: Axis, y: Axis, marks: Plot.Markish[]): Drawing {
  const { width, height, left, right, top, bottom } = frame;
  const quiet = { fill: colour("muted"), fontSize: FONT_SIZE - 1 };
  const svg = Plot.plot({
    document,
    width,
    height,
    marginLeft: left,
    marginRight: width - right,
    marginTop: top,
    marginBottom: height - bottom,
    axis: null,
    x: xScale(frame, x),
    y: yScale(frame, y),
    r: { type: "identity" },
    color: { type: "identity" },
    marks: [
      Plot.ruleY(y.ticks, { stroke: colour("rule") }),
      Plot.ruleX(x.ticks, { stroke: colour("rule"), strokeOpacity: 0.6 }),
      Plot.text(y.ticks, { ...quiet, y: Number, text: y.format, frameAnchor: "left", textAnchor: "end", dx: -7 }),
      Plot.text(x.ticks, { ...quiet, x: Number, text: x.format, frameAnchor: "bottom", lineAnchor: "top", dy: 7 }),
      wordsAt(
        [
          { x: 0, y: 9, text: y.label ?? "" },
          { x: (left + right) / 2, y: height - 10, text: x.label ?? "", anchor: "middle" },
        ],
        { fill: colour("muted") },
      ),
      ...marks,
    ],
  });
  // The page's own style sheet covers the charts, and its security policy allows no other.
  svg.querySelector("style")?.remove();
  const content = svg.innerHTML.replace(/<[^>]+>/g, (tag: string) => tag.replace(/(\.\d\d)\d+/g, "$1"));
  return { width, height, content };
}

export interface Words {
  readonly x: number;
  readonly y: number;
  readonly text: string;
  readonly anchor?: "start" | "middle" | "end";
}

/** A channel that is in pixels already. */
export const pixels = (value: string) => ({ value, scale: null });

/** Keeps text readable where it crosses a line. */
export const HALO = { stroke: colour("paper"), strokeWidth: 3 };

/** Text at places given in pixels. */
export function wordsAt(words: readonly Words[], style: Plot.TextOptions = {}): Plot.Markish {
  return (["start", "middle", "end"] as const).map((textAnchor) => {
    const anchored = words.filter(({ text, anchor = "start" }) => text && anchor === textAnchor);
    const channels = { x: pixels("x"), y: pixels("y"), text: "text" };
    return anchored.length > 0 ? Plot.text(anchored, { fill: colour("ink"), ...channels, textAnchor, ...style }) : null;
  });
}

/** The least of 1, 2 and 5 times a power of ten that reaches `most` in five steps. */
export function roundStep(most: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(most / 5));
  return [1, 2, 5, 10].map((times) => times * magnitude).find((size) => size * 5 >= most * 0.999)!;
}

/** An axis of shares that covers these, with round ends. */
export function shareAxis(label: string, shares: readonly number[], mostTicks = 6): Axis {
  const [low, high] = [Math.min(...shares), Math.max(...shares)];
  const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2].find((size) => high - low <= size * mostTicks) ?? 0.25;
  const first = Math.max(0, Math.ceil(low / step - 1.001));
  const last = Math.min(Math.round(1 / step), Math.floor(high / step + 1.001));
  const ticks = Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step);
  return { label, domain: [ticks[0]!, ticks.at(-1)!], ticks, format: plainPercent };
}

/** Clocks cannot tell less than this from nothing, and a log scale has no place for nothing. */
export const SHORTEST_MS = 0.001;

/** A log axis that covers these times, with `margin` times their range to spare at each end. */
export function latencyAxis(label: string, times: readonly number[], width: number, margin = 0.1): Axis {
  const [low, high] = [Math.min(...times), Math.max(...times)].map((ms) => Math.log10(Math.max(ms, SHORTEST_MS)));
  const spare = Math.max((high! - low!) * margin, (0.8 - (high! - low!)) / 2);
  const domain = [10 ** (low! - spare), 10 ** (high! + spare)] as const;
  const ticksAt = (steps: readonly number[], every = 1): number[] =>
    Array.from({ length: 12 / every }, (_, at) => steps.map((step) => step * 10 ** (at * every - 3)))
      .flat()
      .filter((tick) => tick >= domain[0] && tick <= domain[1]);
  const ticks = [ticksAt([1, 2, 5]), ticksAt([1, 3]), ticksAt([1])].find(({ length }) => length <= width / 62);
  const format = (ms: number): string => (ms >= 1000 ? `${whole(ms / 1000)} s` : `${Number(ms.toPrecision(1))} ms`);
  return { label, type: "log", domain, ticks: ticks ?? ticksAt([1], 2), format };
}
