import { Command } from "commander";
import { VERSION } from "../core/version.js";
import { abCommand } from "./commands/ab.js";
import { askCommand } from "./commands/ask.js";
import { auditCommand } from "./commands/audit.js";
import { benchCommand } from "./commands/bench.js";
import { calibrateCommand } from "./commands/calibrate.js";
import { contractCommand } from "./commands/contract.js";
import { demoCommand } from "./commands/demo.js";
import { exportCommand } from "./commands/export.js";
import { initCommand } from "./commands/init.js";
import { providersCommand } from "./commands/providers.js";
import { replayCommand } from "./commands/replay.js";
import { reportCommand } from "./commands/report.js";
import { serveCommand } from "./commands/serve.js";
import { summaryCommand } from "./commands/summary.js";
import { upgradeCommand } from "./commands/upgrade.js";
import { viewCommand } from "./commands/view.js";

// A command's file loads its library only when it runs, which keeps --help and --version quick.
const GROUPS: Readonly<Record<string, readonly ((program: Command) => void)[]>> = {
  "Which engine, on my own cases?": [initCommand, benchCommand, reportCommand, abCommand, askCommand, providersCommand],
  "When may I act on its answer?": [calibrateCommand],
  "Is the upgrade safe?": [contractCommand, upgradeCommand],
  "What happened in production?": [
    serveCommand,
    summaryCommand,
    viewCommand,
    auditCommand,
    replayCommand,
    exportCommand,
    demoCommand,
  ],
};

export function createProgram(): Command {
  const program = new Command("sureline")
    .description("Benchmark, calibrate, upgrade and audit decision models.")
    .version(VERSION)
    .helpCommand(false)
    .exitOverride();
  for (const [question, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(question);
    for (const add of commands) add(program);
  }
  return program;
}
