import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

type Row = readonly [text: string, intent: string];
interface Reply {
  readonly sureline: { readonly id: string; readonly sampled: boolean };
}

const [data, folder = "runs/drift"] = process.argv.slice(2);
if (!data || !existsSync(data) || existsSync(folder)) {
  console.error("Give the path of CLINC150's data_full.json, and a new folder if runs/drift exists.");
  process.exit(2);
}
const CLI = fileURLToPath(new URL("cli/main.js", import.meta.resolve("sureline")));
const { test, oos_test: outOfScope }: Record<string, Row[]> = JSON.parse(readFileSync(data, "utf8"));

function sureline(...args: string[]): void {
  console.log(`\n$ sureline ${args.join(" ")}`);
  const { status } = spawnSync(process.execPath, [CLI, ...args], { cwd: folder, stdio: "inherit" });
  if (status !== 0 && args[0] !== "audit") process.exit(status ?? 1);
}

// Train and calibrate on requests that are all in scope.
const suite = {
  cases: { path: resolve(data), key: "val", state: 1, labels: { intent: 2 } },
  train: { key: "train" },
  questions: { intent: { type: "choice", instructions: "What does the user want?" } },
  engines: { tfidf: { provider: "tfidf" } },
};
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, "suite.json"), JSON.stringify(suite, null, 2));
sureline("bench", "suite.json", "--out", "run");
// The margin keeps the true error well inside the target, so that a few thousand labels can show it.
sureline("calibrate", "run", "--max-error", "0.05", "--min-margin", "0.6");

// These labels are free, so every decision is drawn, and each run ends alike.
const serve = "serve --lock sureline.lock.json --journal journal --port 0 --audit-rate 1 --audit-inputs";
console.log(`\n$ sureline ${serve}`);
const gateway = spawn(process.execPath, [CLI, ...serve.split(" ")], {
  cwd: folder,
  stdio: ["ignore", "pipe", "inherit"],
});
process.on("exit", () => gateway.kill());
const url = String((await once(gateway.stdout, "data"))[0]).trim();

async function call<Body>(path: string, body?: object): Promise<Body> {
  const response = await fetch(url + path, body && { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return (await response.json()) as Body;
}
const { questions } = await call<{ questions: object }>("/v1/questions");

/** Plays the application, and also the person who labels what is drawn for audit. */
async function send(rows: readonly Row[]): Promise<void> {
  // The file is sorted by intent. A stride that shares no factor with its length visits every row.
  const mixed = rows.map((_, at) => rows[(at * 1009) % rows.length]!);
  const work = async (): Promise<void> => {
    for (let row = mixed.pop(); row; row = mixed.pop()) {
      const { id, sampled } = (await call<Reply>("/v1/systemone", { state: row[0], questions })).sureline;
      const label = row[1] === "oos" ? { expected: "(none of these)", unlisted: true } : { expected: row[1] };
      if (sampled) await call("/v1/labels", { decision_id: id, ...label });
    }
  };
  await Promise.all([work(), work(), work(), work()]);
}

const later = test!.filter((_, at) => at % 6 === 0);
const usual = test!.filter((_, at) => at % 6 !== 0);
console.log(`\nSending ${usual.length} requests that are in scope.`);
await send(usual);
sureline("audit", "journal");

console.log(`\nSending ${later.length} more, mixed with ${outOfScope!.length} that are out of scope.`);
await send([...later, ...outOfScope!]);
sureline("audit", "journal");
gateway.kill();
