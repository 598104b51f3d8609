import { Command } from "commander";
import { VERSION } from "../core/version.js";

type Entry = readonly [summary: string, load: () => Promise<{ define(command: Command): void }>];

/** The commands, under the question that each answers. */
const GROUPS: Readonly<Record<string, Readonly<Record<string, Entry>>>> = {
  "Which engine, on my own cases?": {
    init: ["write a suite file for a file of cases", () => import("./commands/init.js")],
    bench: ["compare engines on your own labelled cases", () => import("./commands/bench.js")],
    report: ["write a run's report, charts, CSV or decision record", () => import("./commands/report.js")],
    ab: ["measure a whole application with decisions off and on", () => import("./commands/ab.js")],
    ask: ["send one state to one engine", () => import("./commands/ask.js")],
    providers: ["list the providers, with their keys, limits and prices", () => import("./commands/providers.js")],
  },
  "When may I act on its answer?": {
    calibrate: ["find the thresholds at which answers are safe to act on", () => import("./commands/calibrate.js")],
  },
  "Is the upgrade safe?": {
    contract: ["check a model against pinned cases", () => import("./commands/contract.js")],
    upgrade: ["test whether one engine can replace another", () => import("./commands/upgrade.js")],
  },
  "What happened in production?": {
    serve: ["put an engine, a journal and a gate behind a URL", () => import("./commands/serve.js")],
    summary: ["volume, latency, cost, actions and accuracy from journals", () => import("./commands/summary.js")],
    view: ["browse and label a journal or a run in a local page", () => import("./commands/view.js")],
    audit: ["check that a lock's promises still hold on live traffic", () => import("./commands/audit.js")],
    replay: ["send recorded requests to another engine", () => import("./commands/replay.js")],
    export: ["turn journals into labelled cases, or into Parquet", () => import("./commands/export.js")],
    demo: ["write a made-up journal to try summary on", () => import("./commands/demo.js")],
  },
};

/** Defines only the commands that these arguments name, which keeps start-up quick. Without arguments, all of them. */
export async function createProgram(args?: readonly string[]): Promise<Command> {
  const program = new Command("sureline")
    .description("Benchmark, calibrate, upgrade and audit decision models.")
    .version(VERSION)
    .helpCommand(false)
    .exitOverride();
  for (const [question, entries] of Object.entries(GROUPS)) {
    program.commandsGroup(question);
    for (const [name, [summary, load]] of Object.entries(entries)) {
      const command = program.command(name).summary(summary);
      if (!args || args.includes(name)) (await load()).define(command);
    }
  }
  return program.configureHelp({ subcommandTerm: (command) => command.name() });
}
