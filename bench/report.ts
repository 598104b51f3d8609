import { statSync } from "node:fs";
import { join } from "node:path";

import { simulatedEngine, simulatedRun } from "../test/simulated-run.js";
import { CLI, inRounds, median, timeNode, workFolder } from "./support/measure.js";

// The whole command: reading the run, scoring it, and drawing the page.
const rows = [];
for (const [cases, engines] of [
  [400, 3],
  [50_000, 1],
  [100_000, 1],
] as const) {
  const { run } = await simulatedRun({
    out: join(workFolder(), "run"),
    cases,
    options: [..."abcdefgh"],
    engines: Array.from({ length: engines }, (_, n) =>
      simulatedEngine(`e${n}`, { skill: 2 + n, latencyMs: 20, usdPer1k: n }),
    ),
  });
  const { samples = [] } = await inRounds(3, { samples: () => timeNode([CLI, "report", run]) });
  rows.push({
    cases,
    engines,
    seconds: Number(median(samples.map(({ seconds }) => seconds)).toFixed(2)),
    "peak MiB": Math.round(median(samples.map(({ peakMiB }) => peakMiB))),
    "page KiB": Math.round(statSync(join(run, "report.html")).size / 1024),
  });
}
console.table(rows);
