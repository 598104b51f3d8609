import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { scratch } from "./scratch.js";

export const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

interface Options {
  cwd?: string;
  env?: Record<string, string>;
}

/** Starts the built command. It sees none of the developer's keys, so no test can reach a vendor with one. */
export function startSureline(args: string[], { cwd, env }: Options = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], {
    cwd,
    env: { PATH: process.env.PATH, XDG_CACHE_HOME: scratch(), ...env },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const finished = once(child, "close").then(([code]) => ({ code, ...output, json: () => JSON.parse(output.stdout) }));
  return { child, output, finished };
}

export function sureline(args: string[], options?: Options) {
  return startSureline(args, options).finished;
}
