import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, inRounds, median, timeNode, workFolder } from "./support/measure.js";
import { OPTIONS, QUESTIONS, startUpstream, stateOf } from "./support/upstream.js";

const folder = workFolder();
const peers = join(import.meta.dirname, "peers");
const hasSdk = existsSync(join(peers, "node_modules/@typesafe-ai/sdk"));
if (!hasSdk) console.log("The official SDK is left out; bench/peers/install.sh installs it.");

interface Sample {
  perSecond: number;
  p50: number;
  peakMiB?: number;
}

async function race(delayMs: number, cases: number, concurrency: number): Promise<Record<string, Sample[]>> {
  const { origin, endpoint, stop } = await startUpstream(delayMs);
  const rows = Array.from({ length: cases }, (_, n) => JSON.stringify({ state: stateOf(n), expected: OPTIONS[n % 2] }));
  writeFileSync(join(folder, "cases.jsonl"), rows.join("\n"));
  const suite = { cases: "cases.jsonl", questions: QUESTIONS, engines: { jev: { provider: "jev", endpoint } } };
  writeFileSync(join(folder, "sureline.yaml"), JSON.stringify(suite));

  const peer = (client: string, total: number) => async (): Promise<Sample> => {
    const args = ["--import", "tsx", join(peers, "client-loop.ts"), client, origin, `${total}`, `${concurrency}`];
    return JSON.parse((await timeNode(args)).stdout);
  };
  async function sureline(): Promise<Sample> {
    rmSync(join(folder, "run"), { recursive: true, force: true });
    const args = [CLI, "bench", "--out", "run", "--concurrency", `${concurrency}`, "--json"];
    const { seconds, peakMiB, stdout } = await timeNode(args, { cwd: folder });
    return { perSecond: cases / seconds, p50: JSON.parse(stdout).results[0].latency_ms.p50, peakMiB };
  }
  return inRounds(3, {
    "node:http loop": peer("http", cases),
    "undici loop": peer("undici", cases),
    ...(hasSdk && { "official SDK loop": peer("sdk", Math.min(cases, 15_000)) }),
    "sureline bench, whole process": sureline,
  }).finally(stop);
}

const fast = await race(0, 50_000, 32);
const slow = await race(50, 3_000, 64);
const rate = (name: string) => median(fast[name]!.map(({ perSecond }) => perSecond));
console.table(
  Object.entries(fast).map(([name, samples]) => ({
    client: name,
    "cases a second": Math.round(rate(name)),
    "of node:http": `${Math.round((100 * rate(name)) / rate("node:http loop"))}%`,
    "peak MiB": Math.round(median(samples.map(({ peakMiB }) => peakMiB ?? 0))) || "",
    "ms added to 50": Number((median(slow[name]!.map(({ p50 }) => p50)) - 50).toFixed(2)),
  })),
);
