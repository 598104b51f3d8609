import { createReadStream, createWriteStream, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { finished } from "node:stream/promises";
import { certifyThreshold, lexical, type Questions, recorder } from "../dist/index.js";
import { writeAtomically } from "../src/core/files.js";
import { seededRandom } from "../src/stats/random.js";
import { CLI, timeNode, workFolder } from "./support/measure.js";

// Each command as a whole process, on inputs that grow along one axis at a time. The engine is `lexical`, which is
// quick enough to leave Sureline's own work showing. SURELINE_SHAPES=0,3 runs only those rows.

interface Shape {
  cases: number;
  stateBytes: number;
  options: number;
  questions: number;
}

const BASE = { cases: 10_000, stateBytes: 80, options: 2, questions: 1 };
const SHAPES: Shape[] = [
  { ...BASE, cases: 100 },
  BASE,
  { ...BASE, cases: 100_000 },
  { ...BASE, cases: 1_000_000 },
  { ...BASE, stateBytes: 20_000 },
  { ...BASE, options: 255 },
  { ...BASE, questions: 40 },
];

const COMMANDS: Record<string, string[]> = {
  init: ["init", "cases.jsonl", "--out", "drafted.yaml"],
  bench: ["bench", "--out", "run"],
  resume: ["bench", "--out", "run"],
  report: ["report", "run"],
  calibrate: ["calibrate", "run", "--max-error", "0.2", "--engines", "old"],
  upgrade: ["upgrade", "run", "--from", "old", "--to", "new"],
  summary: ["summary", "run"],
  parquet: ["export", "run", "--format", "parquet", "--out", "events"],
  replay: ["replay", "live.jsonl", "--engine", "lexical", "--out", "replayed.jsonl"],
  export: ["export", "live.jsonl", "--out", "exported.jsonl"],
  ab: ["ab", "prompts.jsonl", "--app", "./app.mjs", "--repeats", "1", "--out", "turns.jsonl"],
};

const random = seededRandom(1);
const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)]!;
const word = () => Array.from({ length: 7 }, () => pick([..."abcdefghijklmnopqrstuvwxyz"])).join("");
const FILLER = Array.from({ length: 5_000 }, word);

function* casesOf({ cases, stateBytes }: Shape, options: string[], ids: string[]): Generator<string> {
  for (let n = 0; n < cases; n++) {
    const truth = pick(options);
    const words = Array.from({ length: stateBytes / 8 - 2 }, () => pick(FILLER));
    const state = `${random() < 0.9 ? truth : pick(options)} ${words.join(" ")} ${n}`;
    yield `${JSON.stringify({ state, expected: Object.fromEntries(ids.map((id) => [id, truth])) })}\n`;
  }
}

/** The cases as an application would have journalled and labelled them, and as prompts for one that echoes them. */
async function writeTraffic(cwd: string, questions: Questions): Promise<void> {
  const engine = recorder(lexical(), { journal: join(cwd, "live.jsonl"), recordInputs: true });
  const prompts = createWriteStream(join(cwd, "prompts.jsonl"));
  for await (const line of createInterface(createReadStream(join(cwd, "cases.jsonl")))) {
    const { state, expected } = JSON.parse(line);
    engine.label(await engine.decide({ state, questions }), expected.q0, { question: "q0" });
    prompts.write(`${JSON.stringify({ prompt: state, keywords: [expected.q0] })}\n`);
  }
  await Promise.all([engine.close(), finished(prompts.end())]);
  writeFileSync(join(cwd, "app.mjs"), "export const run = ({ prompt }) => prompt;");
}

async function timeCommands(shape: Shape): Promise<Record<string, string>> {
  const cwd = join(workFolder(), "project");
  mkdirSync(cwd);
  const options = Array.from({ length: shape.options }, word);
  const ids = Array.from({ length: shape.questions }, (_, at) => `q${at}`);
  const questions = Object.fromEntries(ids.map((id) => [id, { type: "choice", instructions: id, criteria: options }]));
  const engines = { old: { provider: "lexical" }, new: { provider: "lexical" } };
  writeAtomically(join(cwd, "cases.jsonl"), casesOf(shape, options, ids));
  writeFileSync(join(cwd, "sureline.yaml"), JSON.stringify({ cases: "cases.jsonl", questions, engines }));

  await writeTraffic(cwd, questions as Questions);

  const row: Record<string, string> = {};
  for (const [name, args] of Object.entries(COMMANDS)) {
    const { seconds, peakMiB } = await timeNode([CLI, ...args], { cwd, statuses: [0, 4] });
    row[name] = `${seconds.toFixed(seconds < 1 ? 2 : 1)}, ${Math.round(peakMiB)}`;
  }

  rmSync(cwd, { recursive: true });
  return row;
}

const wanted = process.env.SURELINE_SHAPES?.split(",").map((at) => SHAPES[Number(at)]!) ?? SHAPES;
const rows = [];
for (const shape of wanted) rows.push({ ...shape, ...(await timeCommands(shape)) });
console.log("Seconds, then peak MiB");
console.table(rows);

const calls = [];
for (const size of [100, 10_000, 1_000_000]) {
  const scores = Array.from({ length: size }, random);
  const correct = scores.map((score) => random() < 0.8 + score / 5);
  let started = performance.now();
  certifyThreshold({ scores, correct, maxError: 0.05 });
  const certifyMs = performance.now() - started;

  const engine = lexical();
  const questions = { q: { type: "choice", criteria: FILLER.slice(0, 2) } } as const;
  started = performance.now();
  for (let n = 0; n < size; n++) await engine.decide({ state: `${pick(FILLER)} ${n}`, questions });
  calls.push({
    size,
    "certifyThreshold ms": certifyMs.toFixed(1),
    "decide, all, ms": (performance.now() - started).toFixed(1),
  });
}
console.table(calls);
