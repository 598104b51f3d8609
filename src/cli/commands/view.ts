import { once } from "node:events";
import type { Command } from "commander";
import { DEFAULT_CASES, DEFAULT_CONTRACT, DEFAULT_PORT, type ViewOptions } from "../../server/viewer/options.js";
import { example, number, withAuditSettings } from "../arguments.js";
import { reportError } from "../exit.js";
import { interruptible } from "../interrupt.js";
import { note, print, warn } from "../output.js";

export function define(command: Command): void {
  command
    .description("Serve a local page that charts, filters and explains decisions, and labels them from the keyboard.")
    .argument("<paths...>", "journal files or folders, or the folder that `bench` wrote")
    .option("--lock <file>", "show this lock's audit (default: sureline.lock.json, if there is one)")
    .option("--labels <path>", "where labels go (default: the journal's folder, or the run's disagreements.jsonl)")
    .option("--labeler <name>", "recorded with each label in a journal")
    .option("--cases <file>", `the .jsonl file that decisions are added to (default: ${DEFAULT_CASES})`)
    .option("--contract <file>", `the contract that decisions are added to (default: ${DEFAULT_CONTRACT})`)
    .option("--port <port>", `0 takes any free one (default: ${DEFAULT_PORT})`, number)
    .option("--host <address>", "any but loopback needs SURELINE_TOKEN (default: 127.0.0.1)");
  withAuditSettings(command)
    .addHelpText("after", example("view journal --lock sureline.lock.json", "view runs/first"))
    .action(run);
}

async function run(paths: string[], options: Omit<ViewOptions, "paths">): Promise<void> {
  const { startViewer } = await import("../../server/viewer/viewer.js");
  const slow = setTimeout(() => note("Still reading. A large journal can take a minute."), 3000).unref();
  const viewer = await startViewer({ ...options, paths, onFault: reportError }).finally(() => clearTimeout(slow));
  const { source, files } = viewer.session;
  await interruptible(async (signal) => {
    for (const warning of source.warnings) warn(warning);
    print(viewer.url);
    note(
      `Open that in a browser. It writes only to ${source.labelPath}, ${files.cases} and ${files.contract}. Ctrl-C stops it.`,
    );
    await once(signal, "abort");
    await viewer.close();
  });
}
