// How much traffic a certified threshold accepts, and how often it breaks its error target, beside MAPIE.
// SURELINE_PYTHON names a Python that has mapie.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { COVERAGE_FLOORS, drawSample, measure, readPopulation } from "../checks/population.js";
import { certifyThreshold } from "../dist/index.js";
import { thresholdRules } from "../src/stats/nested-rules.js";
import { ascending } from "../src/stats/quantile.js";
import { seededRandom } from "../src/stats/random.js";

const LABELS = 1000;
const DRAWS = 5000;
const PEER_DRAWS = 1000;

type Sample = { readonly scores: readonly number[]; readonly correct: readonly boolean[] };

interface Fits {
  readonly name: string;
  readonly thresholds: readonly (number | null)[];
  readonly milliseconds: number;
}

/** The usual way, which guarantees nothing. On the whole population it is the best threshold there is. */
function loosestFit({ scores, correct }: Sample, maxError: number): number | null {
  const { thresholds, accepted, errors } = thresholdRules(scores, correct);
  return Array.from(thresholds).findLast((_, rule) => errors[rule]! <= accepted[rule]! * maxError) ?? null;
}

function fitAll(name: string, samples: readonly Sample[], fit: (sample: Sample) => number | null): Fits {
  const start = process.cpuUsage();
  const thresholds = samples.map(fit);
  const { user, system } = process.cpuUsage(start);
  return { name, thresholds, milliseconds: (user + system) / 1000 };
}

function fitMapie(python: string, samples: readonly Sample[], population: Sample, maxError: number): Fits[] {
  const sorted = ascending(population.scores);
  const percentiles = Array.from({ length: 100 }, (_, at) => sorted[Math.floor((at * sorted.length) / 100)]);
  const script = fileURLToPath(new URL("peers/mapie_thresholds.py", import.meta.url));
  const input = JSON.stringify({ samples, percentiles, maxError });
  return JSON.parse(execFileSync(python, [script], { input, encoding: "utf8" }));
}

const python = process.env.SURELINE_PYTHON;
if (!python) console.error("MAPIE is left out: set SURELINE_PYTHON to a Python that has it.");
console.log(`Thresholds fitted on ${LABELS} labels at 95% confidence, then measured on the whole file.`);

for (const { file, maxError, floor } of COVERAGE_FLOORS) {
  const population = readPopulation(file);
  const random = seededRandom(1);
  const samples = Array.from({ length: DRAWS }, () => drawSample(population, LABELS, random));
  const certify = (sample: Sample): number | null => certifyThreshold({ ...sample, maxError }).threshold;
  const ours = fitAll("Sureline", samples, certify);
  const fits = [fitAll("Loosest fit in sample", samples, (sample) => loosestFit(sample, maxError)), ours];
  if (python) {
    const shared = samples.slice(0, PEER_DRAWS);
    fits.push(fitAll("Sureline, on MAPIE's draws", shared, certify), ...fitMapie(python, shared, population, maxError));
  }

  const best = measure(population, maxError, [loosestFit(population, maxError)]).coverage;
  console.log(
    `\n${file}, error target ${maxError * 100}%: best possible coverage ${best.toFixed(3)}, floor ${floor}\n`,
  );
  console.log("| Rule | Draws | Broke the target | Mean coverage | CPU ms a fit |\n|---|---|---|---|---|");
  for (const { name, thresholds, milliseconds } of fits) {
    const { broken, coverage } = measure(population, maxError, thresholds);
    const draws = thresholds.length;
    const cells = [
      name,
      draws,
      `${(100 * broken).toFixed(1)}%`,
      coverage.toFixed(3),
      (milliseconds / draws).toFixed(2),
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
  const { broken, coverage } = measure(population, maxError, ours.thresholds);
  if (broken > 0.05 || coverage < floor) process.exitCode = 1;
}
