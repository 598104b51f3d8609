import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Engine } from "../src/index.js";
import { inRounds, median, PYTHON, workFolder } from "./support/measure.js";

const { defineEngine, recorder }: typeof import("../src/index.js") = await import(
  join(import.meta.dirname, "../dist/index.js")
);

const DECISIONS = 20_000;
const OPTIONS = ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"];
const INSTRUCTIONS = "Choose the move that keeps the most room.";

// Each side's engine hands back a finished answer, so that all the time measured is the recording's.
const PEER = `import sys, time
from decision_metrics import *
path, count, keep, options = sys.argv[1], int(sys.argv[2]), sys.argv[3] == "true", sys.argv[4].split(",")
result = DecisionResult(options[0], {name: 0.3 if name == options[0] else 0.1 for name in options}, 0.5, "m-1", Usage(300, 0))
class Backend:
    info = BackendInfo("local", "m", "desk", None, Pricing(0.042))
    def choose(self, request): return result
described = {name: "Move " + name for name in options}
requests = [ChoiceRequest({"frame": n, "health": 4, "enemies": [[3, 4], [9, 1]], "note": "x" * 200}, described, sys.argv[5]) for n in range(count)]
with JsonlSink(path) as sink:
    harness = Harness(Backend(), sink, record_inputs=keep)
    wall, cpu = time.perf_counter(), time.process_time()
    for request in requests:
        harness.record_action(harness.choose(request, deadline_ms=100), "applied")
    print((time.perf_counter() - wall) / count * 1e6, (time.process_time() - cpu) / count * 1e6)`;

const folder = workFolder();
const questions = {
  move: {
    type: "choice",
    instructions: INSTRUCTIONS,
    criteria: OPTIONS.map((name) => [name, `Move ${name}`] as const),
  },
} as const;
const requestOf = (frame: number) => ({
  state: {
    frame,
    health: 4,
    enemies: [
      [3, 4],
      [9, 1],
    ],
    note: "x".repeat(200),
  },
  questions,
});
const answers = { move: { probabilities: OPTIONS.map((_, at) => (at === 0 ? 0.3 : 0.1)), confidence: 0.5 } };
const info = { model: "m", price: { inputPerMillionUsd: 0.042, outputPerMillionUsd: 0 } };
const model = defineEngine({ name: "local", info, answer: () => ({ answers, model: "m-1", inputTokens: 300 }) });
const finished = await model.decide(requestOf(0));
const engine = { ...model, decide: async () => finished } as Engine;

async function ours(recordInputs: boolean, decisions = DECISIONS): Promise<number[]> {
  const journal = join(folder, randomUUID());
  const recording = recorder(engine, { journal, recordInputs });
  const [wall, cpu] = [performance.now(), process.cpuUsage()];
  for (let frame = 0; frame < decisions; frame++) {
    recording.action(await recording.decide(requestOf(frame), { deadlineMs: 100 }), "applied");
  }
  const [elapsed, { user, system }] = [performance.now() - wall, process.cpuUsage(cpu)];
  await recording.close();
  rmSync(journal, { recursive: true });
  return [(elapsed * 1000) / decisions, (user + system) / decisions];
}

async function theirs(python: string, recordInputs: boolean): Promise<number[]> {
  const args = [join(folder, randomUUID()), DECISIONS / 4, recordInputs, OPTIONS, INSTRUCTIONS].map(String);
  return execFileSync(python, ["-c", PEER, ...args], { encoding: "utf8" })
    .split(" ")
    .map(Number);
}

const rows = [];
for (const inputs of [false, true]) {
  const samples = await inRounds(3, {
    sureline: () => ours(inputs),
    ...(PYTHON && { "decision-metrics": () => theirs(PYTHON!, inputs) }),
  });
  const figure = (tool: string, at: number): number => median(samples[tool]!.map((sample) => sample[at]!));
  for (const tool of Object.keys(samples)) {
    const ratio = `${(figure(tool, 1) / figure("sureline", 1)).toFixed(1)}x`;
    rows.push({
      inputs,
      tool,
      µs: Math.round(figure(tool, 0)),
      "CPU µs": Math.round(figure(tool, 1)),
      "CPU, of ours": ratio,
    });
  }
}
console.log("One decision over eight options, and its action");
console.table(rows);

for (const decisions of [50_000, 500_000]) {
  await ours(false, decisions);
  console.log(
    `Peak after ${decisions.toLocaleString("en")} more: ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB`,
  );
}
