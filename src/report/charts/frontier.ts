import { dollars, milliseconds } from "../../core/format.js";
import { colour, type Series } from "../theme.js";
import { shortName } from "../words.js";
import { type Drawing, WIDTHS } from "./chart.js";
import { labelMarks } from "./labels.js";
import { type Axis, drawPlot, frameOf, Plot, positions, roundStep, shareAxis } from "./plot.js";

export interface Option {
  readonly stages: readonly { readonly engine: string; readonly series: Series }[];
  readonly coverage: number;
  /** In the unit of the chart's axis. */
  readonly price: number;
  readonly chosen: boolean;
}

export interface PriceAxis {
  readonly label: string;
  readonly unit: "usd" | "ms";
}

/** Price against coverage. A cascade is a dot in its first engine's colour, ringed with its last one's. */
export function drawFrontier(options: readonly Option[], { label, unit }: PriceAxis, width: number): Drawing {
  const roomy = width > WIDTHS.narrow;
  const frame = frameOf(width, 300 + Math.max(0, options.length - 5) * 24, { left: 66, right: 22, top: 44 });
  const dearest = Math.max(...options.map(({ price }) => price)) || 1;
  const step = roundStep(dearest);
  const ticks = Array.from({ length: Math.floor(dearest / step) + 2 }, (_, at) => at * step);
  const x = shareAxis(
    "Coverage at the error target",
    options.flatMap(({ coverage }) => [coverage - 0.01, coverage + 0.01]),
    roomy ? 6 : 3,
  );
  const y: Axis = { label, domain: [0, ticks.at(-1)!], ticks, format: unit === "usd" ? dollars : milliseconds };
  const at = positions(frame, x, y);
  const unbeaten = options
    .filter((one) => !options.some((other) => other.coverage > one.coverage && other.price <= one.price))
    .sort((a, b) => a.coverage - b.coverage);
  const marks = options.map(({ stages, coverage, price, chosen }) => ({
    x: at.x(coverage),
    y: at.y(price),
    radius: 8,
    name: stages.map(({ engine }) => shortName(engine, roomy ? 18 : 9)).join(" → "),
    detail: chosen ? "chosen" : undefined,
  }));
  const place = { x: "coverage", y: "price" };
  return drawPlot(frame, x, y, [
    Plot.line(unbeaten, { ...place, stroke: colour("muted"), strokeWidth: 1, strokeDasharray: "4 3" }),
    labelMarks(marks, frame),
    Plot.dot(options, { ...place, r: 7.5, fill: ({ stages }: Option) => colour(stages.at(-1)!.series) }),
    Plot.dot(
      options.filter(({ stages }) => stages.length > 1),
      {
        ...place,
        r: 4.5,
        fill: ({ stages }: Option) => colour(stages[0]!.series),
        stroke: colour("paper"),
        strokeWidth: 1,
      },
    ),
  ]);
}
