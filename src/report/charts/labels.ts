import { colour } from "../theme.js";
import { FONT_SIZE } from "./chart.js";
import { type Frame, HALO, Plot, pixels, wordsAt } from "./plot.js";

const LINE = FONT_SIZE + 2;

/** A mark to be named, in pixels. */
export interface Labelled {
  readonly x: number;
  readonly y: number;
  readonly radius: number;
  readonly name: string;
  readonly detail?: string;
}

export interface Box {
  readonly left: number;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;
}

/** There is no font to measure on the server. This is enough for the widest of the common ones. */
export function textWidth(text: string): number {
  let ems = 0;
  for (const character of text) ems += character > "\u2e7f" ? 1.1 : 0.66;
  return ems * FONT_SIZE;
}

function overlap(a: Box, b: Box): number {
  const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
  return Math.max(0, across) * Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
}

function distance({ left, right, top, bottom }: Box, { x, y, radius }: Labelled): number {
  return Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom)) - radius;
}

const DIRECTIONS = [
  [1, 0],
  [-1, 0],
  [1, -1],
  [1, 1],
  [-1, -1],
  [-1, 1],
  [0, -1],
  [0, 1],
] as const;
const GAPS = [5, 16, 30, 46, 64, 84, 110, 140, 180];

/** For each mark, the nearest place for its label that is inside the frame and covers nothing else. */
export function placeLabels(marks: readonly Labelled[], frame: Box, obstacles: readonly Box[] = []): Box[] {
  const taken = marks
    .map(({ x, y, radius }): Box => ({ left: x - radius, right: x + radius, top: y - radius, bottom: y + radius }))
    .concat(obstacles);
  return marks.map(({ x, y, radius, name, detail = "" }) => {
    const width = Math.max(textWidth(name), textWidth(detail) * 0.82);
    const height = (detail ? 2 : 1) * LINE + 2;
    let best: { box: Box; cost: number } | undefined;
    for (const gap of GAPS) {
      for (const [across, down] of DIRECTIONS) {
        const reach = (radius + gap) / Math.hypot(across, down);
        const left = x + across * reach + ((across - 1) * width) / 2;
        const top = y + down * reach + ((down - 1) * height) / 2;
        const box = { left, right: left + width, top, bottom: top + height };
        const outside = width * height - overlap(box, frame);
        // A label that sits nearer another mark is read as that mark's.
        const strays = marks.filter((other) => distance(box, other) < gap + 4).length - 1;
        const cost = gap + 25 * strays + taken.reduce((sum, other) => sum + overlap(box, other), 3 * outside) * 2;
        if (!best || cost < best.cost - 1e-6) best = { box, cost };
      }
    }
    taken.push(best!.box);
    return best!.box;
  });
}

/** Names marks without overlap, with a thin line to each whose label had to move away. */
export function labelMarks(marks: readonly Labelled[], frame: Frame, obstacles?: readonly Box[]): Plot.Markish {
  const room = { ...frame, right: frame.width, top: frame.top - 12 };
  const placed = placeLabels(marks, room, obstacles).map((box, at) => {
    const { x, y, radius, name, detail = "" } = marks[at]!;
    const anchor = box.left >= x ? "start" : box.right <= x ? "end" : "middle";
    const edge = Math.min(Math.max(x, box.left), box.right);
    const end = Math.min(Math.max(y, box.top + 2), box.bottom - 2);
    const leader = Math.hypot(edge - x, end - y) > radius + 12 ? [{ x1: x, y1: y, x2: edge, y2: end }] : [];
    const line = (text: string, row: number) =>
      ({ x: edge, y: box.top + 1 + LINE * (row + 0.5), text, anchor }) as const;
    return { leader, name: line(name, 0), detail: line(detail, 1) };
  });
  return [
    leaders(placed.flatMap(({ leader }) => leader)),
    wordsAt(
      placed.map(({ name }) => name),
      { ...HALO, fontWeight: 600 },
    ),
    wordsAt(
      placed.map(({ detail }) => detail),
      { ...HALO, fill: colour("muted"), fontSize: FONT_SIZE - 1 },
    ),
  ];
}

/** Names lines in the margin to the right of their ends, moving the names apart where the ends are close. */
export function labelEnds(
  ends: readonly { x: number; y: number; name: string; stroke: string }[],
  frame: Frame,
): Plot.Markish {
  const rows = ends.map((end) => ({ ...end, row: end.y })).sort((a, b) => a.y - b.y);
  for (let at = 1; at < rows.length; at++) rows[at]!.row = Math.max(rows[at]!.row, rows[at - 1]!.row + LINE);
  for (let at = rows.length - 1; at >= 0; at--) {
    rows[at]!.row = Math.min(rows[at]!.row, rows[at + 1] ? rows[at + 1]!.row - LINE : frame.bottom);
  }
  const x = frame.right + 14;
  return [
    leaders(rows.map((end) => ({ x1: end.x, y1: end.y, x2: x, y2: end.row }))),
    Plot.dot(
      rows.map((end) => ({ ...end, x })),
      { x: pixels("x"), y: pixels("row"), r: 3.5, fill: "stroke" },
    ),
    wordsAt(
      rows.map(({ row, name }) => ({ x: x + 8, y: row, text: name })),
      { fontWeight: 600 },
    ),
  ];
}

function leaders(lines: readonly { x1: number; y1: number; x2: number; y2: number }[]): Plot.Markish {
  const ends = { x1: pixels("x1"), y1: pixels("y1"), x2: pixels("x2"), y2: pixels("y2") };
  return lines.length > 0 ? Plot.link(lines, { ...ends, stroke: colour("muted"), strokeWidth: 0.6 }) : null;
}
