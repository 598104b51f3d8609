import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Pool } from "undici";
import { CLI, inRounds, median, workFolder } from "./support/measure.js";
import { QUESTIONS, startUpstream, stateOf } from "./support/upstream.js";

// The gateway, journal on, against a bare proxy. SURELINE_SOAK=10 runs a ten-minute soak in place of the comparison.

const REPORT_USAGE = `data:text/javascript,process.on("message",()=>process.send({...process.cpuUsage(),rss:process.memoryUsage.rss()}));process.channel.unref()`;
const SOAK_RATE = 100;
const LONGEST_SOAK_MINUTES = 60;

const bodyOf = (state: string): string => JSON.stringify({ model: "jev-latest", state, questions: QUESTIONS });

async function start(args: readonly string[]) {
  const child = spawn(process.execPath, ["--import", REPORT_USAGE, ...args], {
    stdio: ["ignore", "pipe", "ignore", "ipc"],
  });
  process.on("exit", () => child.kill());
  const [line] = await once(child.stdout!, "data");
  return {
    url: String(line).trim(),
    async usage(): Promise<{ cpuMs: number; rssMiB: number }> {
      child.send("usage");
      const [{ user, system, rss }] = await once(child, "message");
      return { cpuMs: (user + system) / 1000, rssMiB: rss / 2 ** 20 };
    },
    async stop(): Promise<number> {
      child.kill();
      return (await once(child, "exit"))[0];
    },
  };
}

function startGateway(endpoint: string, journal: string) {
  const engine = ["--engine", "systemone", "--model", "jev-1.14.0", "--endpoint", endpoint];
  return start([CLI, "serve", ...engine, "--port", "0", "--journal", journal]);
}

async function post(pool: Pool, body: string) {
  const reply = await pool.request({ method: "POST", path: "/v1/systemone", body });
  await reply.body.dump();
  return { status: reply.statusCode, id: reply.headers["x-sureline-decision-id"] as string };
}

async function load(url: string, callers: number, requests: number, padding: string) {
  const pool = new Pool(url);
  const latencies: number[] = [];
  let next = 0;
  const started = performance.now();
  async function caller(): Promise<void> {
    while (next < requests) {
      const body = bodyOf(stateOf(next++) + padding);
      const sent = performance.now();
      const { status } = await post(pool, body);
      if (status !== 200) throw new Error(`${url} answered ${status}`);
      latencies.push(performance.now() - sent);
    }
  }
  await Promise.all(Array.from({ length: callers }, caller));
  const perSecond = (1000 * requests) / (performance.now() - started);
  await pool.close();
  return { perSecond, medianMs: median(latencies) };
}

async function compare(): Promise<void> {
  const upstream = await startUpstream();
  const proxy = await start(["--import", "tsx", join(import.meta.dirname, "support/proxy.ts"), upstream.origin]);
  const gateway = await startGateway(upstream.endpoint, workFolder());
  for (const [size, padding, requests] of [
    ["80 bytes", "", 20_000],
    ["10 kB", " More of the same.".repeat(550), 10_000],
  ] as const) {
    const round = (server: typeof proxy) => async () => {
      const before = await server.usage();
      const { perSecond } = await load(server.url, 32, requests, padding);
      const cpuUs = (1000 * ((await server.usage()).cpuMs - before.cpuMs)) / requests;
      const direct = await load(upstream.origin, 1, 100, padding);
      return { perSecond, cpuUs, addedMs: (await load(server.url, 1, 100, padding)).medianMs - direct.medianMs };
    };
    const samples = await inRounds(5, { "bare proxy": round(proxy), "sureline serve": round(gateway) });
    console.log(`A state of ${size}: throughput with 32 callers, and latency over a direct call with one`);
    const [bare, ours] = Object.entries(samples).map(([name, rounds]) => {
      const [perSecond, cpuUs, addedMs] = (["perSecond", "cpuUs", "addedMs"] as const).map((key) =>
        median(rounds.map((one) => one[key])),
      ) as [number, number, number];
      console.log(
        `  ${name.padEnd(15)} ${perSecond.toFixed(0)} requests/s, ${cpuUs.toFixed(0)} µs of CPU each, ${addedMs.toFixed(2)} ms added`,
      );
      return perSecond;
    });
    console.log(`  ratio ${(ours! / bare!).toFixed(2)} (target: 0.50 or more, and under 1 ms added)`);
  }
  await Promise.all([proxy.stop(), gateway.stop()]);
  upstream.stop();
}

async function soak(minutes: number): Promise<void> {
  if (!(minutes > 0 && minutes <= LONGEST_SOAK_MINUTES)) throw new Error(`Give up to ${LONGEST_SOAK_MINUTES} minutes.`);
  let upstream = await startUpstream(20);
  const { port } = new URL(upstream.origin);
  const journal = workFolder();
  const gateway = await startGateway(upstream.endpoint, journal);
  const pool = new Pool(gateway.url);
  const unjournalled = new Set<string>();
  const statuses: Record<string, number> = {};
  const pending = new Set<Promise<void>>();
  const total = Math.round(minutes * 60 * SOAK_RATE);
  const tenth = Math.ceil(total / 10);

  async function outage(): Promise<void> {
    upstream.stop();
    await sleep(minutes * 500);
    upstream = await startUpstream(20, Number(port));
  }
  async function ask(n: number): Promise<void> {
    const { status, id } = await post(pool, bodyOf(stateOf(n)));
    statuses[status] = (statuses[status] ?? 0) + 1;
    unjournalled.add(id ?? `reply ${n} had no id`);
  }
  function track(work: Promise<void>): void {
    pending.add(work);
    void work.then(() => pending.delete(work));
  }

  const started = performance.now();
  const memory: string[] = [];
  for (let n = 1; n <= total; n++) {
    const early = started + (1000 * n) / SOAK_RATE - performance.now();
    if (early > 0) await sleep(early);
    track(ask(n));
    if (n % tenth === 0) memory.push((await gateway.usage()).rssMiB.toFixed(0));
    if (n % (3 * tenth) === 0) track(outage());
  }
  await Promise.all(pending);
  await pool.close();
  const exit = await gateway.stop();
  upstream.stop();

  let lines = 0;
  for (const file of readdirSync(journal)) {
    for await (const line of createInterface(createReadStream(join(journal, file)))) {
      const { event, id } = JSON.parse(line);
      if (event === "decision") lines++;
      unjournalled.delete(id);
    }
  }
  console.log(`${total} requests at ${SOAK_RATE} a second, with the upstream killed and restarted 3 times`);
  console.log(`  replies by status: ${JSON.stringify(statuses)}`);
  console.log(`  resident MiB after each tenth: ${memory.join(" ")}`);
  console.log(`  ${lines} decisions journalled, ${unjournalled.size} replies without a line, exit status ${exit}`);
  if (unjournalled.size > 0 || exit !== 0) process.exitCode = 1;
}

await (process.env.SURELINE_SOAK ? soak(Number(process.env.SURELINE_SOAK)) : compare());
