import type { Command } from "commander";
import type { Decision } from "../../core/engine.js";
import type { AskOptions } from "../../suite/ask.js";
import { example, list, repeated } from "../arguments.js";
import { EXIT } from "../exit.js";
import { note, print, printJson, warn } from "../output.js";

export function define(command: Command): void {
  command
    .description("Ask one engine the suite's questions, or a question of your own, about one state.")
    .argument("[state]", "the text to decide about, or - for standard input")
    .option("--engine <name>", "an engine of the suite, or a provider")
    .option("--config <file>", "a suite file or a providers.toml (default: sureline.yaml, if there is one)")
    .option("--model <name>", "in place of the engine's own")
    .option("--endpoint <url>", "in place of the engine's own")
    .option("--file <path>", "read the state from a text or .json file")
    .option("--image <path>", "add an image; may be repeated", repeated)
    .option("--question <text>", "ask this instead: yes or no, unless it has options or levels")
    .option("--options <names>", "a choice's options, separated by commas", list)
    .option("--levels <texts>", "a score's levels, lowest first, separated by commas", list)
    .option("--dry-run", "show the request and send nothing")
    .option("--json", "print one JSON document")
    .addHelpText(
      "after",
      example(
        'ask "I was charged twice" --engine jev',
        'ask "Where is my card?" --engine kev --question "Is it urgent?"',
      ),
    )
    .action((state: string | undefined, flags: Flags) => run({ ...flags, state }));
}

interface Flags extends AskOptions {
  readonly json?: boolean;
}

async function run(flags: Flags): Promise<void> {
  const asked = await (await import("../../suite/ask.js")).ask({ ...flags, onWarning: warn });
  if ("preview" in asked) {
    const { engine, preview } = asked;
    if (flags.json) printJson({ engine, request: preview });
    else if (preview) print(`POST ${preview.url}\n${preview.body}`);
    note(preview ? "Nothing was sent." : `${engine} has no request to show, and was not asked.`);
    return;
  }
  const { askJson, askText } = await import("../../report/terminal/ask.js");
  if (flags.json) printJson(askJson(asked.engine, asked.decision));
  else print(askText(asked.engine, asked.request, asked.decision));
  process.exitCode = exitStatus(asked.decision);
}

function exitStatus({ answers }: Decision): number {
  const failures = Object.values(answers).filter((result) => !result.ok);
  if (failures.some(({ kind }) => kind === "unavailable")) return EXIT.service;
  return failures.length > 0 ? EXIT.failed : EXIT.done;
}
