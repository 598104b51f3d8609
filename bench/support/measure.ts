import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";

export const CLI = join(import.meta.dirname, "../../dist/cli/main.js");

/** Python with the peers installed, as `bench/peers/install.sh` leaves it. */
export const PYTHON = process.env.SURELINE_PYTHON;

const REPORT_PEAK = `data:text/javascript,import{writeSync}from"node:fs";process.on("exit",()=>writeSync(3,String(process.resourceUsage().maxRSS)))`;

export interface Measured {
  readonly seconds: number;
  /** Known for Node processes that were run with `timeNode`. */
  readonly peakMiB: number;
  readonly stdout: string;
}

interface ProcessOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Exit statuses that count as success. */
  readonly statuses?: readonly number[];
}

/** Times a whole process, start-up included. */
export async function timeProcess(
  command: string,
  args: readonly string[],
  options: ProcessOptions = {},
): Promise<Measured> {
  const { statuses = [0], ...rest } = options;
  const started = performance.now();
  const child = spawn(command, args, { ...rest, stdio: ["ignore", "pipe", "pipe", "pipe"] });
  const outputs = Promise.all(child.stdio.slice(1).map((stream) => text(stream as Readable)));
  const [status] = await once(child, "close");
  const seconds = (performance.now() - started) / 1000;
  const [stdout = "", stderr, peak] = await outputs;
  if (!statuses.includes(status)) throw new Error(`${args.slice(-6).join(" ")} exited with ${status}:\n${stderr}`);
  return { seconds, peakMiB: Number(peak) / 1024, stdout };
}

export function timeNode(args: readonly string[], options?: ProcessOptions): Promise<Measured> {
  return timeProcess(process.execPath, ["--import", REPORT_PEAK, ...args], options);
}

export function median(values: readonly number[]): number {
  return [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)]!;
}

/** Runs the contestants in turn, round after round, so that drift in the machine's speed hits them alike. */
export async function inRounds<T>(
  rounds: number,
  contestants: Record<string, () => Promise<T>>,
): Promise<Record<string, T[]>> {
  const samples: Record<string, T[]> = Object.fromEntries(Object.keys(contestants).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of Object.entries(contestants)) samples[name]!.push(await run());
  }
  return samples;
}

/** A folder that is removed when the benchmark ends. */
export function workFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "sureline-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
