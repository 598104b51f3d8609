import { fixed } from "../../core/format.js";
import { isJudgeable } from "../../run/metrics.js";
import { evidenceUnits } from "../../run/observation.js";
import { eceFloor, reliabilityBins } from "../../stats/calibration.js";
import { rateInterval, wilson } from "../../stats/interval.js";
import { type Block, note, section } from "../blocks.js";
import type { Chart } from "../charts/chart.js";
import { drawReliability } from "../charts/reliability.js";
import type { Entry, QuestionSubject } from "../subject.js";
import { listed } from "../words.js";

export function calibrationSection({ id, ranked }: QuestionSubject): Block | undefined {
  const readers = ranked.filter(({ isBaseline }) => !isBaseline);
  if (readers.length === 0) return undefined;
  const rated = readers.filter(({ result }) => result.ece !== null);
  const unrated = readers.filter(({ result }) => result.ece === null).map(({ engine }) => engine);
  return section("Can the probabilities be trusted?", [
    rated.length > 0 &&
      note(
        "On the dashed line, answers given with probability 0.8 are right 80% of the time; below it, the engine is too sure. Chance alone gives even a perfectly calibrated engine some ECE on this many cases, so read each ECE against that figure.",
      ),
    { kind: "charts", charts: rated.map((entry) => reliabilityChart(id, entry)) },
    unrated.length > 0 && note(`No probabilities to judge: ${listed(unrated)}.`),
  ]);
}

function reliabilityChart(question: string, { engine, series, result, rows }: Entry): Chart {
  const rated = rows.filter((row) => isJudgeable(row) && typeof row.answer.probability === "number");
  const probabilities = rated.map(({ answer }) => answer.probability!);
  const hits = rated.map(({ correct }) => Number(correct));
  const units = evidenceUnits(rated);
  // Repeats are no new cases, and must not lower what chance is allowed.
  const floor = eceFloor(
    units ? probabilities.filter((_, at) => rated[at]!.case !== rated[at - 1]?.case) : probabilities,
  );
  const bins = reliabilityBins(probabilities, hits).flatMap((bin) => {
    const { low, high, count, accuracy } = bin;
    const isIn = (_: number, at: number): boolean =>
      probabilities[at]! >= low && (probabilities[at]! < high || high === 1);
    const interval = units
      ? rateInterval(hits.filter(isIn), units.filter(isIn))
      : wilson(count * (accuracy ?? 0), count);
    return interval && count > 0 ? [{ ...bin, interval }] : [];
  });
  return {
    name: [question, "reliability", engine],
    title: `Reliability of ${engine}: ${question}`,
    subtitle: `ECE ${fixed(result.ece)} · perfectly calibrated: ${fixed(floor)}`,
    panel: { engine, series },
    draw: (width) => drawReliability(bins, series, width),
  };
}
