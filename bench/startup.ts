import { join } from "node:path";
import { CLI, inRounds, median, timeProcess } from "./support/measure.js";

// Without the environment, whose extra certificates can triple the start-up of Node itself and flatter the ratio.
const node =
  (...args: string[]) =>
  () =>
    timeProcess(process.execPath, args, { env: {} });
const samples = await inRounds(21, {
  "node -e 0": node("-e", "0"),
  "sureline --version": node(CLI, "--version"),
  "sureline --help": node(CLI, "--help"),
  'import "sureline"': node(join(CLI, "../../index.js")),
});
const ms = (name: string) => median(samples[name]!.map(({ seconds }) => seconds * 1000));
console.table(
  Object.keys(samples).map((name) => ({
    command: name,
    ms: Math.round(ms(name)),
    "of node -e 0": `${(ms(name) / ms("node -e 0")).toFixed(2)}x`,
  })),
);
