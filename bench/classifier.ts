// tfidf beside scikit-learn's LinearSVC on word and character n-grams, with a temperature fitted on held-out cases.
// Arguments choose data sets: `npx tsx bench/classifier.ts banking77`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  amazonSentiment,
  banking77,
  clinc150,
  type Labelled,
  scoreOn,
  smsSpam,
  trainingCases,
} from "../checks/labelled.js";
import { trainTfidf } from "../dist/index.js";
import { ece } from "../src/stats/calibration.js";
import { inRounds, median, PYTHON, timeProcess, workFolder } from "./support/measure.js";

const ROUNDS = Number(process.env.SURELINE_ROUNDS ?? 3);
const DATA_SETS = { banking77, clinc150, smsSpam, amazonSentiment };

interface Sample {
  readonly accuracy: number;
  readonly ece: number;
  readonly fitSeconds: number;
  /** Without calibration. */
  readonly bareFitSeconds?: number;
  readonly decideMs: number;
}

async function ours(data: Labelled): Promise<Sample> {
  const cases = trainingCases(data);
  const started = performance.now();
  const engine = await trainTfidf(cases);
  return { fitSeconds: (performance.now() - started) / 1000, ...(await scoreOn(engine, data)) };
}

async function theirs(python: string, file: string): Promise<Sample> {
  const { stdout } = await timeProcess(python, [join(import.meta.dirname, "peers/sklearn_classifier.py"), file]);
  const { probabilities, hits, ...times } = JSON.parse(stdout);
  return { accuracy: hits.filter(Boolean).length / hits.length, ece: ece(probabilities, hits), ...times };
}

if (!PYTHON) console.error("scikit-learn is left out: set SURELINE_PYTHON to a Python that has it.");
const file = join(workFolder(), "rows.json");
const wanted = process.argv.slice(2);
for (const [name, load] of Object.entries(DATA_SETS)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const data = load();
  writeFileSync(file, JSON.stringify(data));
  const samples = await inRounds(ROUNDS, {
    tfidf: () => ours(data),
    ...(PYTHON && { "scikit-learn": () => theirs(PYTHON, file) }),
  });
  const middle = (who: string, key: keyof Sample): number => median(samples[who]!.map((sample) => sample[key]!));
  console.log(`${name}: ${data.train.length} training and ${data.test.length} test cases`);
  console.table(
    Object.keys(samples).map((who) => ({
      model: who,
      accuracy: `${(100 * middle(who, "accuracy")).toFixed(1)}%`,
      ECE: middle(who, "ece").toFixed(3),
      "fit, s": middle(who, "fitSeconds").toFixed(2),
      "one decision, ms": middle(who, "decideMs").toFixed(3),
    })),
  );
  if (!PYTHON) continue;
  const times = (their: keyof Sample, our = their): string =>
    `${(middle("scikit-learn", their) / middle("tfidf", our)).toFixed(1)}x`;
  console.log(
    `tfidf decides ${times("decideMs")} and fits ${times("fitSeconds")} as fast ` +
      `(${times("bareFitSeconds", "fitSeconds")} if scikit-learn skips calibration).\n`,
  );
}
