import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newEvent } from "../src/journal/events.js";
import type { DecisionEvent } from "../src/journal/schema.js";
import { calibrate } from "../src/policy/index.js";
import { readLock } from "../src/policy/lock.js";
import { seededRandom } from "../src/stats/random.js";
import { madeUpEvents } from "../src/tracing/demo.js";
import { simulatedEngine, simulatedRun } from "../test/simulated-run.js";
import { CLI, median, timeNode, workFolder } from "./support/measure.js";

const DECISIONS = Number(process.env.SURELINE_DECISIONS ?? 1_000_000);
const MONTH_MS = 30 * 86_400_000;
const OPTIONS = ["billing", "delivery", "account"];
const folder = workFolder();
const [journal, lock] = [join(folder, "journal"), join(folder, "lock.json")];

/** A month of decisions with their actions. One in 50 is drawn for audit, and one in 10 has a shadow. */
function writeJournal(policy: string): number {
  const random = seededRandom(1);
  mkdirSync(journal);
  const path = join(journal, "month.jsonl");
  const file = openSync(path, "w");
  let lines: string[] = [];
  for (let turn = 0; turn < DECISIONS; turn++) {
    const at = new Date(Date.UTC(2027, 0, 1) + (turn * MONTH_MS) / DECISIONS).toISOString();
    const events = madeUpEvents("bench", random).filter(({ event }) => event !== "label");
    const decision = events[0] as DecisionEvent;
    const answer = decision.answers[0]!;
    answer.verdict = { ...answer.verdict!, policy };
    decision.sample_probability = random() < 0.02 ? 0.02 : undefined;
    if (turn === 0)
      events.unshift(newEvent("question", "bench", { hash: answer.question_hash, type: "choice", outcomes: OPTIONS }));
    const other = (): string => (random() < 0.03 ? "account" : (answer.value ?? "billing"));
    if (decision.sample_probability && turn < 0.95 * DECISIONS) {
      events.push(newEvent("label", "bench", { decision_id: decision.id, expected: other() }));
    }
    if (turn % 10 === 0) {
      const answers = [{ ...answer, value: other(), verdict: undefined }];
      events.push({
        ...decision,
        id: randomUUID(),
        engine: "shadow",
        shadow_of: decision.id,
        sample_probability: undefined,
        answers,
      });
    }
    for (const event of events) lines.push(`${JSON.stringify({ ...event, at })}\n`);
    if (lines.length < 2000 && turn < DECISIONS - 1) continue;
    writeFileSync(file, lines.join(""));
    lines = [];
  }
  closeSync(file);
  return statSync(path).size;
}

const { run } = await simulatedRun({
  out: join(folder, "run"),
  cases: 1000,
  options: OPTIONS,
  engines: [simulatedEngine("demo", { skill: 8 })],
});
await calibrate({ run, out: lock });
const bytes = writeJournal((await readLock(lock)).policies[0]!.id);
console.log(`${DECISIONS} decisions, ${Math.round(bytes / 1e6)} MB`);
const audit = await timeNode([CLI, "audit", journal, "--lock", lock], { statuses: [0, 1, 4] });
console.log(`audit, whole process: ${audit.seconds.toFixed(1)} s, ${Math.round(audit.peakMiB)} MiB`);

const started = performance.now();
const viewer = spawn(process.execPath, [CLI, "view", journal, "--lock", lock, "--port", "0"], {
  stdio: ["ignore", "pipe", "inherit"],
});
process.on("exit", () => viewer.kill());
const url = String((await once(viewer.stdout, "data"))[0]).trim();
console.log(`view, until ready: ${((performance.now() - started) / 1000).toFixed(1)} s`);

async function timed(path: string, body?: object): Promise<{ request: string; ms: number }> {
  const samples: number[] = [];
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  for (let round = 0; round < 3; round++) {
    const before = performance.now();
    const response = await fetch(url + path, post);
    const text = await response.text();
    if (!response.ok) throw new Error(`${path}: ${text.slice(0, 200)}`);
    samples.push(performance.now() - before);
  }
  return { request: `${body ? "POST" : "GET"} ${path.slice(0, 50)}`, ms: Math.round(median(samples)) };
}

const [, id] = /decision\?id=([\w-]+)/.exec(await (await fetch(`${url}/decisions`)).text())!;
const filters = ["", "engine=demo&question=team&verdict=hand_over", "only=wrong", "only=disagreeing", "page=200"];
const rows = [];
for (const path of [
  "/",
  ...filters.map((query) => `/decisions?${query}`),
  `/decision?id=${id}`,
  "/label",
  `/label?after=${id}&asked=team`,
]) {
  rows.push(await timed(path));
}
console.table([...rows, await timed("/label", { subject: id, question: "team", choice: 0 })]);
viewer.kill();
