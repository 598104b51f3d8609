import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { simulatedEngine, simulatedRun } from "../test/simulated-run.js";
import { CLI, inRounds, median, timeNode, workFolder } from "./support/measure.js";

// What the page adds to a process that has just scored a run, as `bench` has, with the loading of its libraries.
const built = (path: string) => JSON.stringify(pathToFileURL(join(CLI, "../..", path)));
const WRITE_AFTER_SCORING = `
  const run = await (await import(${built("run/run.js")})).openRun(process.argv[1]);
  const results = (await import(${built("run/score.js")})).scoreRun(run);
  const [started, { user, system }, { maxRSS }] = [performance.now(), process.cpuUsage(), process.resourceUsage()];
  await (await import(${built("report/write.js")})).writeReport(run, results);
  const cpu = process.cpuUsage({ user, system });
  const mib = (process.resourceUsage().maxRSS - maxRSS) / 1024;
  console.log(JSON.stringify({ ms: performance.now() - started, cpuMs: (cpu.user + cpu.system) / 1000, mib }));`;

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
  const { added = [] } = await inRounds(3, {
    added: async () => JSON.parse((await timeNode(["--input-type=module", "-e", WRITE_AFTER_SCORING, run])).stdout),
  });
  const typical = (key: string) => Math.round(median(added.map((sample) => sample[key])));
  rows.push({
    cases,
    engines,
    "ms added": typical("ms"),
    "CPU ms added": typical("cpuMs"),
    "peak MiB added": typical("mib"),
    "page KiB": Math.round(statSync(join(run, "report.html")).size / 1024),
    "report command, s": Number((await timeNode([CLI, "report", run])).seconds.toFixed(2)),
  });
}
console.table(rows);
