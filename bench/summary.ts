import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "../src/stats/random.js";
import { madeUpEvents } from "../src/tracing/demo.js";
import { CLI, inRounds, type Measured, median, PYTHON, timeNode, timeProcess, workFolder } from "./support/measure.js";

// SURELINE_EVENTS=10000000 shows memory at scale, and needs 15 GB of disk.
const EVENTS = Number(process.env.SURELINE_EVENTS ?? 1_000_000);
const ROUNDS = Number(process.env.SURELINE_ROUNDS ?? 3);
/** DecisionMetrics holds every event in memory. */
const PEER_LIMIT = 2_000_000;
const PEER = `import os, resource, sys
from decision_metrics.__main__ import main
main(sys.argv[1:])
os.write(3, str(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss).encode())`;

const folder = workFolder();
const random = seededRandom(1);

function writeLines(name: string, more: () => readonly string[]): string {
  const path = join(folder, name);
  const file = openSync(path, "w");
  for (let written = 0; written < EVENTS; ) {
    const lines: string[] = [];
    while (lines.length < 2_000) lines.push(...more());
    writeFileSync(file, `${lines.join("\n")}\n`);
    written += lines.length;
  }
  closeSync(file);
  return path;
}

/** Lines that the real tool wrote, over and over, with new ids and latencies. */
function theirJournal(python: string): string {
  const sample = join(folder, "sample.jsonl");
  execFileSync(python, [join(import.meta.dirname, "../interop/decision-metrics/traffic.py"), sample, "3000", "1"]);
  const lines = readFileSync(sample, "utf8").trimEnd().split("\n");
  const latency = (): string => (20 - 60 * Math.log(1 - random())).toFixed(3);
  return writeLines("theirs.jsonl", () => {
    const prefix = randomUUID().slice(0, 13);
    return lines.map((line) =>
      line
        .replace(/("decision_id": ").{13}/, `$1${prefix}`)
        .replace(/("latency_ms": )[\d.]+/, (_, key) => key + latency()),
    );
  });
}

async function compare(journal: string, path: string, peer?: string): Promise<object[]> {
  const contestants: Record<string, () => Promise<Measured>> = {
    sureline: () => timeNode([CLI, "summary", path, "--json"]),
  };
  if (peer) contestants["decision-metrics"] = () => timeProcess(peer, ["-c", PEER, "summary", path]);
  const samples = await inRounds(ROUNDS, contestants);
  const seconds = (name: string): number => median(samples[name]!.map((sample) => sample.seconds));
  const rows = Object.keys(samples).map((tool) => ({
    journal,
    MB: Math.round(statSync(path).size / 1e6),
    tool,
    decisions: JSON.parse(samples[tool]![0]!.stdout).entries.reduce(
      (sum: number, entry: { decisions: number }) => sum + entry.decisions,
      0,
    ),
    seconds: Number(seconds(tool).toFixed(2)),
    "of ours": `${(seconds(tool) / seconds("sureline")).toFixed(1)}x`,
    "peak MiB": Math.round(Math.max(...samples[tool]!.map(({ peakMiB }) => peakMiB))),
  }));
  rmSync(path);
  return rows;
}

const ours = writeLines("ours.jsonl", () => madeUpEvents("bench", random).map((event) => JSON.stringify(event)));
const rows = await compare("Sureline's, with verdicts and labels", ours);
if (PYTHON)
  rows.push(...(await compare("DecisionMetrics'", theirJournal(PYTHON), EVENTS <= PEER_LIMIT ? PYTHON : undefined)));
else console.log("Set SURELINE_PYTHON to compare with DecisionMetrics.");
console.log(`${EVENTS.toLocaleString("en")} events, whole process`);
console.table(rows);
