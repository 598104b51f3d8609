import { dollars, fixed } from "../../core/format.js";
import type { Entry } from "../subject.js";
import { colour } from "../theme.js";
import { shortName } from "../words.js";
import { type Drawing, WIDTHS } from "./chart.js";
import { labelMarks } from "./labels.js";
import { drawPlot, frameOf, latencyAxis, Plot, positions, SHORTEST_MS, shareAxis } from "./plot.js";

const SMALLEST_RADIUS = 4.5;

/** Accuracy against p95 latency, for entries that have both. A bubble's area is its cost. */
export function drawTradeoff(entries: readonly Entry[], width: number): Drawing {
  const roomy = width > WIDTHS.narrow;
  const dearest = Math.max(...entries.map(({ result }) => result.usd_per_1k ?? 0));
  const bubbles = entries.map(({ engine, series, result }) => {
    const cost = result.usd_per_1k;
    const price = cost === null ? "cost unknown" : dollars(cost);
    return {
      ms: Math.max(result.latency_ms.p95!, SHORTEST_MS),
      accuracy: result.accuracy!,
      low: result.accuracy_interval![0],
      high: result.accuracy_interval![1],
      radius: Math.max(SMALLEST_RADIUS, cost ? (roomy ? 20 : 14) * Math.sqrt(cost / dearest) : 0),
      stroke: colour(series),
      fill: colour(cost === null ? "paper" : series),
      name: shortName(engine, roomy ? 28 : 16),
      detail: `ECE ${fixed(result.ece)}${roomy || entries.length < 7 ? ` · ${price}` : ""}`,
    };
  });
  const frame = frameOf(width, (roomy ? 360 : 320) + Math.max(0, entries.length - 5) * (roomy ? 16 : 30), { top: 44 });
  const x = latencyAxis(
    "p95 latency (log scale)",
    bubbles.map(({ ms }) => ms),
    width,
    0.2,
  );
  const y = shareAxis(
    "Accuracy",
    bubbles.flatMap(({ low, high }) => [low, high]),
  );
  const at = positions(frame, x, y);
  const marks = bubbles.map((bubble) => ({ ...bubble, x: at.x(bubble.ms), y: at.y(bubble.accuracy) }));
  const whiskers = marks.map(({ x, low, high }) => ({ left: x - 1, right: x + 1, top: at.y(high), bottom: at.y(low) }));
  return drawPlot(frame, x, y, [
    labelMarks(marks, frame, whiskers),
    Plot.ruleX(bubbles, { x: "ms", y1: "low", y2: "high", stroke: "stroke", strokeWidth: 1.5 }),
    Plot.dot(bubbles, { x: "ms", y: "accuracy", r: "radius", fill: "fill", fillOpacity: 0.75, stroke: "stroke" }),
  ]);
}
