import { type Block, note, section } from "../blocks.js";
import { drawTradeoff } from "../charts/tradeoff.js";
import type { QuestionSubject } from "../subject.js";
import { listed } from "../words.js";

export function tradeoffSection({ id, ranked }: QuestionSubject): Block | undefined {
  // A baseline is far from the rest on both axes, and would crowd them into a corner.
  const readers = ranked.filter(({ isBaseline }) => !isBaseline);
  const timed = readers.filter(({ result }) => result.latency_ms.p95 !== null);
  if (timed.length === 0) return undefined;
  const untimed = readers.filter((entry) => !timed.includes(entry)).map(({ engine }) => engine);
  const key = "Up and to the left is better. Bubble area is the cost per 1,000 cases, and lines are 95% intervals.";
  const chart = {
    name: [id, "accuracy-latency"],
    title: `Accuracy against latency: ${id}`,
    subtitle: key,
    draw: (width: number) => drawTradeoff(timed, width),
  };
  return section("Accuracy, speed and cost", [
    note(untimed.length > 0 ? `${key} Not drawn, since no latency is known: ${listed(untimed)}.` : key),
    { kind: "charts", charts: [chart] },
  ]);
}
