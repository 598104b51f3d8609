import type { Command } from "commander";
import type { UpgradeOptions, UpgradeReport } from "../../contracts/upgrade/results.js";
import { example, list, share } from "../arguments.js";
import { EXIT } from "../exit.js";
import { print, printJson, warn } from "../output.js";

interface Flags extends Omit<UpgradeOptions, "run"> {
  readonly json?: boolean;
  readonly junit?: string;
  readonly markdown?: string;
}

export function define(command: Command): void {
  command
    .description("Test whether a candidate is as accurate as the baseline, within a margin. It calls no engine.")
    .argument("<run>", "the folder that `bench` wrote")
    .argument("[candidate-run]", "a second run on the same cases, which holds the candidate")
    .option("--from <engine>", "the baseline")
    .option("--to <engine>", "the candidate")
    .option("--margin <share>", "the loss of accuracy that can be borne (default: 0.02, or 2 points)", share)
    .option("--questions <ids>", "judge only these, separated by commas", list)
    .option("--lock <file>", "the deployed lock: count changed actions and certify the candidate")
    .option("--new-lock <file>", "for the candidate's lock (default: upgraded.lock.json in the run)")
    .option("--out <file>", "for the disagreements that lack a label (default: disagreements.jsonl in the run)")
    .option("--include-text", "put each case's text in that file")
    .option("--labels <file>", "that file, once its labels are filled in")
    .option("--json", "print one JSON document")
    .option("--junit <file>", "also write JUnit XML")
    .option("--markdown <file>", "also append Markdown, such as to $GITHUB_STEP_SUMMARY")
    .addHelpText("after", example("upgrade runs/first --from old --to new", "upgrade runs/march runs/june"))
    .action(run);
}

async function run(first: string, second: string | undefined, flags: Flags): Promise<void> {
  const { runUpgrade } = await import("../../contracts/upgrade/upgrade.js");
  const files = await import("../../report/ci/files.js");
  files.checkCiPaths(flags, [flags.labels, flags.out, flags.lock, flags.newLock]);
  const report = await runUpgrade({ ...flags, run: [first, second ?? first] }).catch((error) => {
    files.writeCiError(flags, first, error);
    throw error;
  });
  if (flags.json) printJson(report);
  else print((await import("../../report/terminal/upgrade.js")).upgradeText(report));
  for (const warning of report.warnings) warn(warning);
  files.writeCi(flags, (await import("../../report/ci/upgrade.js")).upgradeCi(report));
  process.exitCode = exitStatus(report);
}

function exitStatus({ verdict, from, to }: UpgradeReport): number {
  if (from.incomplete || to.incomplete) return EXIT.service;
  return { pass: EXIT.done, fail: EXIT.failed, inconclusive: EXIT.inconclusive }[verdict];
}
