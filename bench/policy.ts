import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { simulateChoice } from "../checks/cascades.js";
import { readPopulation } from "../checks/population.js";
import { bench, calibrate, type Engine, gate, systemOne } from "../dist/index.js";
import { CLI, inRounds, median, timeNode, workFolder } from "./support/measure.js";
import { OPTIONS, QUESTIONS, startUpstream, stateOf } from "./support/upstream.js";

const folder = workFolder();
const FILES = ["efficientnet_b1", "resnet101", "gluon_senet154"];
const CASES = 100_000;

// The ImageNet answers twice over, each recast as right or wrong.
for (const file of FILES) {
  const { scores, correct } = readPopulation(file);
  const rows = scores.map((score, row) => `${correct[row] ? "right" : "wrong"},${score}\n`).join("");
  writeFileSync(join(folder, `${file}.csv`), `answer,probability\n${rows}${rows}`);
}
writeFileSync(join(folder, "cases.jsonl"), '{"expected":"right"}\n'.repeat(CASES));
const columns = { answer: "answer", probability: "probability" };
const suite = {
  cases: "cases.jsonl",
  questions: { label: { type: "choice", criteria: ["right", "wrong"] } },
  engines: Object.fromEntries(FILES.map((file) => [file, { provider: "predictions", path: `${file}.csv`, columns }])),
};
writeFileSync(join(folder, "sureline.yaml"), JSON.stringify(suite));
const searches = { "one engine": FILES.slice(0, 1), "three engines and their cascades": FILES };
for (const [search, engines] of Object.entries(searches)) {
  await timeNode([CLI, "bench", "--engines", engines.join(), "--out", "run", "--json"], { cwd: folder });
  rmSync(join(folder, "sureline.lock.json"), { force: true });
  const { seconds, peakMiB } = await timeNode([CLI, "calibrate", "run"], { cwd: folder });
  console.log(`calibrate, ${CASES} cases, ${search}: ${seconds.toFixed(1)} s, ${Math.round(peakMiB)} MiB`);
}

const { endpoint, stop } = await startUpstream();
const bare = systemOne({ endpoint, model: "jev-1.14.0" });
const cases = Array.from({ length: 100 }, (_, n) => ({ state: stateOf(n), expected: OPTIONS[0]! }));
const { run } = await bench({ cases, questions: QUESTIONS, engines: [bare], out: join(folder, "gate") });
const gated = gate(bare, (await calibrate({ run, out: join(folder, "gate.json") })).lock);
const request = { state: stateOf(0), questions: QUESTIONS };
if ((await gated.decide(request)).answers.desk.band !== "act") throw new Error("The gate accepts nothing.");
const timeCall = (engine: Engine) => async (): Promise<number> => {
  const started = performance.now();
  await engine.decide(request);
  return (performance.now() - started) * 1000;
};
const calls = await inRounds(30_000, { bare: timeCall(bare), gated: timeCall(gated) });
const [without, withGate] = [median(calls.bare!), median(calls.gated!)];
const added = `${((100 * (withGate - without)) / without).toFixed(1)}%`;
console.log(`a loopback call, median: ${without.toFixed(1)} µs bare, ${withGate.toFixed(1)} µs gated, ${added} more`);
await bare.close?.();
stop();

const draws = Number(process.env.SURELINE_TRIALS ?? 300);
console.log(`Shares of ${draws} draws, choosing among three ImageNet models and their cascades:`);
for (const design of draws === 0 ? [] : [0.05, 0.1].map((maxError) => ({ maxError, cases: 1000, reviewCost: 0.2 }))) {
  console.log(design, simulateChoice({ ...design, draws }));
}
