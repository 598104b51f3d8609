import type { Command } from "commander";
import { shellWord } from "../../core/shell.js";
import type { JournalAuditOptions } from "../../policy/audit/results.js";
import { example, withAuditSettings } from "../arguments.js";
import { EXIT } from "../exit.js";
import { print, printJson, warn } from "../output.js";

interface Flags extends Omit<JournalAuditOptions, "paths"> {
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description(
      "Judge a lock by the labelled random sample in a journal: holds (exit 0), broken (1) or too early (4).",
    )
    .argument("<journals...>", "journal files, or folders of them")
    .option("--lock <file>", "the deployed lock (default: sureline.lock.json)");
  withAuditSettings(command)
    .option("--json", "print one JSON document")
    .addHelpText("after", example("audit journal --lock sureline.lock.json", "audit journal --since 2027-03-01 --json"))
    .action(run);
}

async function run(paths: string[], { json, ...options }: Flags): Promise<void> {
  const report = await (await import("../../policy/audit/audit.js")).auditJournals({ ...options, paths });
  const view = ["sureline", "view", ...paths, ...(options.lock ? ["--lock", options.lock] : [])].map(shellWord);
  if (json) printJson(report);
  else print((await import("../../report/terminal/audit.js")).auditText(report, view.join(" ")));
  for (const warning of report.warnings) warn(warning);
  process.exitCode = { holds: EXIT.done, broken: EXIT.failed, "too early": EXIT.inconclusive }[report.verdict];
}
