import { milliseconds } from "../../core/format.js";
import { colour, type Series } from "../theme.js";
import { shortName } from "../words.js";
import { type Drawing, WIDTHS } from "./chart.js";
import { type Axis, drawPlot, frameOf, HALO, latencyAxis, Plot, positions, SHORTEST_MS, wordsAt } from "./plot.js";

export interface Timings {
  readonly engine: string;
  readonly series: Series;
  /** Ascending, and not empty. */
  readonly times: Float64Array;
  readonly p50: number | null;
  readonly p95: number | null;
}

const ROW_HEIGHT = 62;
const BIN_WIDTH = 6;

/** A histogram for each engine on one log scale, over a line from its quickest answer to its slowest. */
export function drawLatencies(timings: readonly Timings[], width: number): Drawing {
  const frame = frameOf(width, timings.length * ROW_HEIGHT + 54, { left: 4, right: 4, top: 0, bottom: 44 });
  const x = latencyAxis(
    "Latency (log scale)",
    timings.flatMap(({ times }) => [times[0]!, times.at(-1)!]),
    width,
    0.08,
  );
  const y: Axis = { domain: [frame.bottom, 0], ticks: [], format: String };
  const [start, end] = [Math.log(x.domain[0]), Math.log(x.domain[1])];
  const bins = Math.round(width / BIN_WIDTH);
  const edge = (bin: number): number => Math.exp(start + ((end - start) * bin) / bins);
  const clamped = (ms: number): number => Math.max(ms, SHORTEST_MS);
  const rows = timings.map(({ engine, series, times, p50, p95 }, row) => {
    const counts = new Int32Array(bins);
    for (const ms of times) counts[Math.floor(((Math.log(clamped(ms)) - start) / (end - start)) * bins)]!++;
    const most = Math.max(...counts);
    const base = (row + 1) * ROW_HEIGHT - 6;
    const fill = colour(series);
    // A lone slow answer must still show.
    const steps = Array.from(counts, (count, bin) => ({
      row,
      base,
      fill,
      ms: edge(bin),
      top: base - (count && Math.max(1.5, (32 * count) / most)),
    }));
    const used = steps.slice(counts.findIndex(Boolean), counts.findLastIndex(Boolean) + 2);
    return { engine, base, fill, used, p50: p50!, p95: p95!, low: clamped(times[0]!), high: clamped(times.at(-1)!) };
  });
  const caption = (row: (typeof rows)[number]): number => positions(frame, x, y).y(row.base - 44);
  const roomy = width > WIDTHS.narrow;
  return drawPlot(frame, x, y, [
    Plot.areaY(
      rows.flatMap(({ used }) => used),
      { x: "ms", y1: "base", y2: "top", z: "row", fill: "fill", fillOpacity: 0.7, curve: "step-after" },
    ),
    Plot.ruleY(rows, { y: "base", stroke: colour("rule") }),
    Plot.ruleY(rows, { y: "base", x1: "low", x2: "high", stroke: "fill" }),
    Plot.dot(rows, {
      x: ({ p50 }) => clamped(p50),
      y: "base",
      r: 3.5,
      fill: colour("ink"),
      stroke: colour("paper"),
      strokeWidth: 1,
    }),
    Plot.dot(rows, { x: ({ p95 }) => clamped(p95), y: "base", r: 3, fill: colour("paper"), stroke: colour("ink") }),
    wordsAt(
      rows.map((row) => ({ x: 0, y: caption(row), text: shortName(row.engine, roomy ? 60 : 18) })),
      { ...HALO, fontWeight: 600 },
    ),
    wordsAt(
      rows.map((row) => ({
        x: width,
        y: caption(row),
        anchor: "end",
        text: `● p50 ${milliseconds(row.p50)} ○ p95 ${milliseconds(row.p95)}`,
      })),
      { ...HALO, fill: colour("muted"), fontSize: 11 },
    ),
  ]);
}
