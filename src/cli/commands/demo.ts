import type { Command } from "commander";
import { example } from "../arguments.js";
import { note, shellWord } from "../output.js";
import { printSummary } from "./summary.js";

export function demoCommand(program: Command): void {
  program
    .command("demo")
    .summary("write a made-up journal to try summary on")
    .description("Write three hours of made-up decisions, actions and labels to a new journal, and summarise it.")
    .option("--output <file>", "the new journal", "output/demo.jsonl")
    .option("--json", "print one JSON document")
    .addHelpText("after", example("demo --output demo.jsonl"))
    .action(run);
}

async function run({ output, json }: { output: string; json?: boolean }): Promise<void> {
  (await import("../../tracing/demo.js")).writeDemo(output);
  const { summarize } = await import("../../tracing/summary/summarize.js");
  await printSummary(await summarize({ paths: [output] }), json);
  note(`No model was asked. Next, try: sureline summary ${shellWord(output)} --every 1h`);
}
