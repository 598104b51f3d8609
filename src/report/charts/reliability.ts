import { fixed } from "../../core/format.js";
import type { ReliabilityBin } from "../../stats/calibration.js";
import type { Interval } from "../../stats/interval.js";
import { colour, type Series } from "../theme.js";
import { plainPercent } from "../words.js";
import type { Drawing } from "./chart.js";
import { type Axis, drawPlot, frameOf, Plot } from "./plot.js";

export interface DrawnBin extends ReliabilityBin {
  readonly interval: Interval;
}

// The counts are bars in a band under the diagram, measured on the diagram's own scale.
const BAND = { floor: -0.3, height: 0.17 };

/** Accuracy against probability for the bins that hold answers, over a bar for each bin's count. */
export function drawReliability(bins: readonly DrawnBin[], series: Series, width: number): Drawing {
  const x: Axis = {
    label: "Probability of the answer",
    domain: [0, 1],
    ticks: [0, 0.2, 0.4, 0.6, 0.8, 1],
    format: String,
  };
  const y: Axis = {
    label: "Share right",
    domain: [BAND.floor, 1],
    ticks: [0, 0.25, 0.5, 0.75, 1],
    format: plainPercent,
  };
  const most = Math.max(...bins.map(({ count }) => count));
  const top = ({ count }: DrawnBin): number => BAND.floor + BAND.height * Math.max(count / most, 0.03);
  const stroke = colour(series);
  const centre = { x: "meanProbability", y: "accuracy" };
  const quiet = { fill: colour("muted"), fontSize: 9.5 };
  return drawPlot(frameOf(width, width + 20, { left: 42, right: 8, top: 28 }), x, y, [
    Plot.line(
      [
        [0, 0],
        [1, 1],
      ],
      { stroke: colour("muted"), strokeWidth: 1, strokeDasharray: "4 3" },
    ),
    Plot.rect(bins, {
      x1: "low",
      x2: "high",
      y1: BAND.floor,
      y2: top,
      insetLeft: 1,
      insetRight: 1,
      fill: stroke,
      fillOpacity: 0.4,
    }),
    Plot.text(bins, { ...quiet, x: ({ low }) => low + 0.05, y: top, text: ({ count }) => compact(count), dy: -7 }),
    Plot.text(["count"], { ...quiet, y: BAND.floor, frameAnchor: "left", textAnchor: "end", dx: -7, dy: -6 }),
    Plot.ruleX(bins, {
      x: centre.x,
      y1: ({ interval }) => interval[0],
      y2: ({ interval }) => interval[1],
      stroke,
      strokeOpacity: 0.45,
      strokeWidth: 1.5,
    }),
    Plot.line(bins, { ...centre, stroke, strokeWidth: 1.5 }),
    Plot.dot(bins, { ...centre, r: 3.5, fill: stroke }),
  ]);
}

/** At most four characters, which is what a bin has room for. */
function compact(count: number): string {
  if (count < 1000) return String(count);
  return count < 999_500 ? `${fixed(count / 1000, count < 9950 ? 1 : 0)}k` : `${fixed(count / 1e6, 1)}M`;
}
