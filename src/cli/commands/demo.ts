import type { Command } from "commander";
import { shellWord } from "../../core/shell.js";
import { example, outAlias } from "../arguments.js";
import { note } from "../output.js";
import { printSummary } from "../print-summary.js";

export function define(command: Command): void {
  command
    .description("Write three hours of made-up decisions, actions and labels to a new journal, and summarise it.")
    .option("--out <file>", "the new journal", "output/demo.jsonl")
    .addOption(outAlias("--output"))
    .option("--json", "print one JSON document")
    .addHelpText("after", example("demo --out demo.jsonl"))
    .action(run);
}

async function run({ out, json }: { out: string; json?: boolean }): Promise<void> {
  (await import("../../tracing/demo.js")).writeDemo(out);
  const { summarize } = await import("../../tracing/summary/summarize.js");
  await printSummary(await summarize({ paths: [out] }), json);
  note(`No model was asked. Next, try: sureline summary ${shellWord(out)} --every 1h`);
}
