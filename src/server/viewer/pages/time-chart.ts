import { groupBy } from "../../../core/group.js";
import { DAY_MS } from "../../../core/units.js";
import type { Drawing } from "../../../report/charts/chart.js";
import {
  type Axis,
  drawPlot,
  frameOf,
  HALO,
  latencyAxis,
  Plot,
  positions,
  roundStep,
  SHORTEST_MS,
  wordsAt,
} from "../../../report/charts/plot.js";
import { colour, type Series } from "../../../report/theme.js";
import { STEPS_MS, type Timeline } from "../timeline.js";

export interface Point {
  readonly ms: number;
  readonly value: number;
  readonly series: Series;
  readonly dashed: boolean;
}

/** Lines over time, broken where there was no traffic, with a numbered rule at each model change. */
export function drawOverTime(
  points: readonly Point[],
  { first, last, step, changes }: Timeline,
  format: (value: number) => string,
  width: number,
  isLatency: boolean,
): Drawing {
  const values = points.map(({ value }) => value);
  const y = isLatency ? latencyAxis("", values, 6 * 62) : valueAxis(Math.max(...values), format);
  const left = 12 + 7 * Math.max(...y.ticks.map((tick) => y.format(tick).length));
  const frame = frameOf(width, 180, { left, right: 24, top: 18, bottom: 24 });
  const x = timeAxis(Math.floor(first / step) * step, (Math.floor(last / step) + 1) * step);
  let stretch = 0;
  const lines = [...groupBy(points, ({ series, dashed }) => `${series} ${dashed}`).values()].flatMap((line) =>
    line.map((point, at) => {
      if (point.ms - step !== line[at - 1]?.ms) stretch++;
      const value = isLatency ? Math.max(point.value, SHORTEST_MS) : point.value;
      return { ...point, value, x: point.ms + step / 2, stroke: colour(point.series), stretch };
    }),
  );
  const [dashed, solid] = [true, false].map((kind) => lines.filter((point) => point.dashed === kind));
  const channels = { x: "x", y: "value", z: "stretch", stroke: "stroke" };
  const place = positions(frame, x, y).x;
  const numbers = changes
    .map(({ ms }, at) => ({ x: place(ms), y: 7, text: String(at + 1), anchor: "middle" as const }))
    .filter((mark, at, all) => at === 0 || mark.x - all[at - 1]!.x > 14);
  return drawPlot(frame, x, y, [
    Plot.ruleX(changes, { x: "ms", stroke: colour("caution"), strokeDasharray: "2 3" }),
    Plot.line(dashed!, { ...channels, strokeWidth: 1, strokeDasharray: "3 3" }),
    Plot.dot(dashed!, { x: "x", y: "value", stroke: "stroke", strokeWidth: 0.8, fill: colour("paper"), r: 1.4 }),
    Plot.line(solid!, { ...channels, strokeWidth: 1.6 }),
    Plot.dot(solid!, { x: "x", y: "value", fill: "stroke", r: 1.7 }),
    wordsAt(numbers, { ...HALO, fill: colour("caution"), fontWeight: 700 }),
  ]);
}

function valueAxis(most: number, format: Axis["format"]): Axis {
  if (most === 0) return { domain: [0, 1], ticks: [0], format };
  const step = roundStep(most);
  const ticks = Array.from({ length: Math.ceil(most / step - 1e-9) + 1 }, (_, at) =>
    Number((at * step).toPrecision(6)),
  );
  return { domain: [0, ticks.at(-1)!], ticks, format };
}

function timeAxis(start: number, end: number): Axis {
  const every = STEPS_MS.find((length) => end - start <= length * 5) ?? end - start;
  const ticks: number[] = [];
  for (let tick = Math.ceil(start / every) * every; tick <= end; tick += every) ticks.push(tick);
  const format = (ms: number): string => {
    const time = new Date(ms).toISOString();
    if (every >= DAY_MS || ms % DAY_MS === 0) return new Date(ms).toUTCString().slice(5, 11).replace(/^0/, "");
    return every < 1000 ? time.slice(14, 22) : time.slice(11, every < 60_000 ? 19 : 16);
  };
  return { domain: [start, end], ticks, format };
}
