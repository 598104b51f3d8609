import type { Summary } from "../tracing/summary/types.js";
import { print, printJson, warn } from "./output.js";

export async function printSummary(summary: Summary, json: boolean | undefined): Promise<void> {
  if (json) printJson(summary);
  else print(`\n${(await import("../report/terminal/summary.js")).summaryText(summary)}\n`);
  for (const warning of summary.warnings) warn(warning);
}
