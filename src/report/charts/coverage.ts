import type { Stop } from "../coverage.js";
import { colour, type Series } from "../theme.js";
import { plainPercent, shortName } from "../words.js";
import { type Drawing, WIDTHS } from "./chart.js";
import { labelEnds, textWidth } from "./labels.js";
import { type Axis, drawPlot, frameOf, HALO, Plot, positions } from "./plot.js";

export interface Curve {
  readonly engine: string;
  readonly series: Series;
  readonly stops: readonly Stop[];
  /** Where the lock's policy lands on these cases. */
  readonly locked?: { readonly coverage: number; readonly error: number; readonly certified: boolean };
}

const ERROR_TICKS = [0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1];

/** Error against coverage. The line `curve-N` and the hidden ring `cursor-N` are what the page's sliders move along. */
export function drawCoverage(curves: readonly Curve[], target: number | undefined, width: number): Drawing {
  const roomy = width > WIDTHS.narrow;
  const name = ({ engine }: Curve): string => shortName(engine, roomy ? 22 : 9);
  const right = 24 + Math.max(...curves.map((curve) => textWidth(name(curve))));
  const frame = frameOf(width, Math.max(roomy ? 340 : 300, 120 + 28 * curves.length), { right });
  const worst = Math.max(target ?? 0, ...curves.flatMap(({ stops }) => stops.map(({ error }) => error)));
  const top = ERROR_TICKS.find((tick) => tick > worst) ?? 1;
  const x: Axis = {
    label: "Coverage: cases acted on",
    domain: [0, 1],
    ticks: roomy ? [0, 0.2, 0.4, 0.6, 0.8, 1] : [0, 0.5, 1],
    format: plainPercent,
  };
  const y: Axis = {
    label: "Error among them (square-root scale)",
    type: "sqrt",
    domain: [0, top],
    ticks: ERROR_TICKS.filter((tick) => tick <= top && !(top > 0.3 && tick === 0.02)),
    format: plainPercent,
  };
  const at = positions(frame, x, y);
  const place = { x: "coverage", y: "error" };
  const ends = curves.map((curve) => {
    const { coverage, error } = curve.stops.at(-1)!;
    return { x: at.x(coverage), y: at.y(error), name: name(curve), stroke: colour(curve.series) };
  });
  const targets = target === undefined ? [] : [target];
  return drawPlot(frame, x, y, [
    Plot.ruleY(targets, { stroke: colour("ink"), strokeDasharray: "4 3" }),
    labelEnds(ends, frame),
    ...curves.map(({ stops, series }, n) =>
      Plot.line(stops, {
        ...place,
        stroke: colour(series),
        strokeWidth: stops.length > 1 ? 2 : 6,
        className: `curve-${n}`,
      }),
    ),
    Plot.text(targets, {
      ...HALO,
      y: Number,
      text: (share) => `target ${plainPercent(share)}`,
      frameAnchor: "left",
      dx: 5,
      dy: -9,
      fill: colour("ink"),
      fontSize: 11,
    }),
    ...curves.map(
      ({ locked, series }) =>
        locked &&
        Plot.dot([locked], {
          ...place,
          symbol: "diamond2",
          r: 6,
          fill: colour(locked.certified ? series : "paper"),
          stroke: colour("ink"),
          strokeWidth: 1.2,
        }),
    ),
    ...curves.map(({ stops, series }, n) =>
      Plot.dot(stops.slice(0, 1), {
        ...place,
        r: 10,
        opacity: 0,
        stroke: colour(series),
        strokeWidth: 2,
        className: `cursor-${n}`,
      }),
    ),
  ]);
}
