import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "../src/stats/random.js";
import { CLI, inRounds, median, PYTHON, timeNode, timeProcess, workFolder } from "./support/measure.js";
import { OPTIONS, QUESTIONS, stateOf } from "./support/upstream.js";

const LEVELS = ["can wait", "this week", "today"];
const questions = { ...QUESTIONS, refund: { type: "noul" }, urgency: { type: "score", criteria: LEVELS } };
const cwd = workFolder();

function replay(cases: number, model: string, seed: number): object {
  const random = seededRandom(seed);
  const entry = (n: number) => {
    const choice = OPTIONS[(n + Number(random() < 0.01)) % OPTIONS.length];
    const probabilities = Object.fromEntries(OPTIONS.map((name) => [name, name === choice ? 0.86 : 0.02]));
    const confidence = Math.round(78 + 12 * random()) / 100;
    const urgency = { score: 1.9, confidence, legend: { ...LEVELS }, probabilities: { ...[0.02, 0.06, 0.92] } };
    const answers = { desk: { choice, confidence, probabilities }, refund: { noul: 0.95 }, urgency };
    return [`c${n}`, { model, answers }];
  };
  return Object.fromEntries(Array.from({ length: cases }, (_, n) => entry(n)));
}

const COMMANDS = {
  eval: ["--candidate-model", "jev-1.14.0", "--answers", "after.json"],
  compare: ["--from", "before.json", "--to", "jev-1.14.0", "--answers", "after.json"],
};
const rows = [];
for (const size of [10, 10_000]) {
  const cases = Array.from({ length: size }, (_, n) => {
    const expect = { desk: { choice: OPTIONS[n % OPTIONS.length] }, refund: { noul: 0.96 }, urgency: { score: 2 } };
    return { id: `c${n}`, state: stateOf(n), questions, expect };
  });
  const defaults = { min_confidence: 0.7, confidence_tolerance: 0.1 };
  const files = {
    contract: { baseline_model: "jev-1.13.0", defaults, cases },
    before: replay(size, "jev-1.13.0", 1),
    after: replay(size, "jev-1.14.0", 2),
  };
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(cwd, `${name}.json`), JSON.stringify(content, null, 2));
  }
  for (const [command, flags] of Object.entries(COMMANDS)) {
    const args = [command, "contract.json", ...flags];
    const options = { cwd, statuses: [0, 1] };
    const { sureline, jevcheck } = await inRounds(3, {
      sureline: () => timeNode([CLI, "contract", ...args], options),
      ...(PYTHON && { jevcheck: () => timeProcess(PYTHON!, ["-m", "jevcheck", ...args], options) }),
    });
    const [ours, theirs] = [sureline, jevcheck].map((runs) => runs && median(runs.map(({ seconds }) => seconds)));
    const unchanged = (runs: typeof sureline) => /^unchanged: \d+/m.exec(runs![0]!.stdout)![0];
    if (jevcheck) assert.equal(unchanged(sureline), unchanged(jevcheck));
    rows.push({
      command,
      cases: size,
      "sureline s": ours!.toFixed(2),
      "peak MiB": Math.round(sureline![0]!.peakMiB),
      "jevcheck s": theirs?.toFixed(2) ?? "set SURELINE_PYTHON",
      ratio: theirs && `${(theirs / ours!).toFixed(1)}x`,
    });
  }
}
console.table(rows);
