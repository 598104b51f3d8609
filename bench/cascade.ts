import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { dataPath } from "../checks/data.js";
import { bench, calibrate, loadGate } from "../dist/index.js";
import { calibrateText } from "../src/report/terminal/calibrate.js";
import { seededRandom, shuffle } from "../src/stats/random.js";
import { workFolder } from "./support/measure.js";

// Banking77: train on its training file, calibrate on half of its test file, and gate the other half.
const embeddings = join(import.meta.dirname, "../interop/embedding");
if (!existsSync(join(embeddings, "node_modules"))) {
  console.log("Left out: it needs Transformers.js, which interop/embedding/run.sh installs.");
  process.exit();
}
function read(name: string): { state: string; expected: string }[] {
  const rows: string[][] = parse(readFileSync(dataPath(`labelled/banking77/${name}.csv`)), { from: 2 });
  return rows.map(([state, expected]) => ({ state: state!, expected: expected! }));
}
const [train, test] = [read("train"), shuffle(read("test"), seededRandom(0))];
const [cases, rest] = [test.slice(0, test.length / 2), test.slice(test.length / 2)];
const seen = new Set([...train, ...cases].map(({ state }) => state));
const unseen = rest.filter(({ state }) => !seen.has(state));
const criteria = [...new Set(train.map(({ expected }) => expected))];
const questions = { intent: { type: "choice", instructions: "What does the customer want?", criteria } } as const;

const run = join(workFolder(), "run");
const out = join(workFolder(), "sureline.lock.json");
process.chdir(embeddings);
await bench({ cases, train, questions, engines: ["tfidf", "embedding"], out: run, concurrency: 1 });
const calibration = await calibrate({ run, out, maxError: 0.05 });
console.log(`${calibrateText(calibration)}\n\nThrough the gate, on ${unseen.length} other cases:`);

const rows = [];
for (const { engine: use } of calibration.policies) {
  const engine = await loadGate(out, { use });
  let [accepted, wrong, calls] = [0, 0, 0];
  const [started, cpu] = [performance.now(), process.cpuUsage()];
  for (const { state, expected } of unseen) {
    const decision = await engine.decide({ state, questions });
    const answer = decision.answers.intent;
    calls += decision.calls.length;
    if (answer.band !== "act") continue;
    accepted++;
    if (answer.value !== expected) wrong++;
  }
  const { user, system } = process.cpuUsage(cpu);
  rows.push({
    engine: use,
    error: `${((100 * wrong) / accepted).toFixed(1)}% (${wrong} of ${accepted})`,
    coverage: `${((100 * accepted) / unseen.length).toFixed(1)}%`,
    "calls a case": Number((calls / unseen.length).toFixed(2)),
    "ms a case": Number(((performance.now() - started) / unseen.length).toFixed(2)),
    "CPU ms a case": Number(((user + system) / 1000 / unseen.length).toFixed(2)),
  });
  await engine.close?.();
}
console.table(rows);
