import { fixed } from "../../core/format.js";
import { groupBy } from "../../core/group.js";
import { isJudgeable } from "../../run/metrics.js";
import { evidenceUnits, type Observation } from "../../run/observation.js";
import { eceFloor, reliabilityBins } from "../../stats/calibration.js";
import { rateInterval } from "../../stats/interval.js";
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
  const probability = ({ answer }: Observation): number => answer.probability!;
  const hit = ({ correct }: Observation): number => Number(correct);
  // Repeats are no new cases, and must not lower what chance is allowed.
  const floor = eceFloor(rated.filter((row, at) => row.case !== rated[at - 1]?.case).map(probability));
  const all = reliabilityBins(rated.map(probability), rated.map(hit));
  const members = groupBy(rated, (row) => all.findLast(({ low }) => probability(row) >= low));
  const bins = all.flatMap((bin) => {
    const inBin = members.get(bin);
    return inBin ? [{ ...bin, interval: rateInterval(inBin.map(hit), evidenceUnits(inBin))! }] : [];
  });
  return {
    name: [question, "reliability", engine],
    title: `Reliability of ${engine}: ${question}`,
    subtitle: `ECE ${fixed(result.ece)} · perfectly calibrated: ${fixed(floor)}`,
    panel: { engine, series },
    draw: (width) => drawReliability(bins, series, width),
  };
}
