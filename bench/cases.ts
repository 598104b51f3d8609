import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inRounds, median, timeNode, workFolder } from "./support/measure.js";
import { OPTIONS, stateOf } from "./support/upstream.js";

const label = (n: number) => OPTIONS[n % OPTIONS.length];
const FORMATS = {
  csv: {
    header: "text,label\n",
    row: (n: number) => `"${stateOf(n)}",${label(n)}\n`,
    parse: '(await import("papaparse")).default.parse(text, { header: true })',
  },
  jsonl: {
    header: "",
    row: (n: number) => `${JSON.stringify({ id: `c${n}`, state: stateOf(n), expected: { desk: label(n) } })}\n`,
    parse: 'text.trimEnd().split("\\n").map((line) => JSON.parse(line))',
  },
};
// The bundle does not export the loader.
const loader = JSON.stringify(new URL("../src/suite/load.ts", import.meta.url));
const folder = workFolder();

/** Times `work` in a fresh process, after `setup`. */
function timed(setup: string, work: string, path: string) {
  const script = `${setup}; const path = process.argv[1]; const started = performance.now(); ${work};
    console.log(performance.now() - started)`;
  return () => timeNode(["--import", "tsx", "--input-type=module", "-e", script, path]);
}

const rows = [];
for (const cases of [100, 50_000, 1_000_000]) {
  for (const [format, { header, row, parse }] of Object.entries(FORMATS)) {
    const path = join(folder, `cases.${format}`);
    writeFileSync(path, header + Array.from({ length: cases }, (_, n) => row(n)).join(""));
    const samples = await inRounds(cases > 50_000 ? 1 : 5, {
      load: timed(`import { loadSuite } from ${loader}`, "await loadSuite(path)", path),
      parse: timed('import fs from "node:fs"', `const text = fs.readFileSync(path, "utf8"); ${parse}`, path),
    });
    const ms = (name: string) => Math.round(median(samples[name]!.map(({ stdout }) => Number(stdout))));
    const peak = (name: string) => Math.round(samples[name]![0]!.peakMiB);
    rows.push({
      ...{ format, cases, ms: ms("load"), "peak MiB": peak("load") },
      ...{ "parsing alone, ms": ms("parse"), "parsing alone, MiB": peak("parse") },
    });
  }
}
console.table(rows);
