import { type Command, Option } from "commander";
import type { CalibrateOptions } from "../../policy/calibrate.js";
import { example, list, number, outAlias, share } from "../arguments.js";
import { EXIT } from "../exit.js";
import { note, print, printJson, warn } from "../output.js";

interface Flags extends Omit<CalibrateOptions, "run"> {
  readonly out: string;
  readonly strict?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description(
      "Certify a threshold for each engine and question of a run, choose the cheapest engine or cascade that meets " +
        "the target, and write them to a lock file. It calls no engine. Flags override the suite's policies.",
    )
    .argument("<run>", "the folder that bench wrote")
    .option("--max-error <share>", "the most accepted answers that may be wrong (default: 0.05)", share)
    .option("--confidence-level <share>", "how sure the guarantee must be (default: 0.95)", share)
    .option("--confirm-error <share>", "a looser target, which adds a band to confirm first", share)
    .option("--min-coverage <share>", "leave a policy advisory if it accepts less than this", share)
    .option("--min-margin <gap>", "the least lead of an accepted answer over the runner-up", share)
    .option("--review-cost <usd>", "the price of a case left to a person (default: choose by coverage)", number)
    .option("--fallback <word>", "who takes what is not accepted (default: human)")
    .option("--engines <names>", "search only these, separated by commas; fewer get more coverage each", list)
    .option("--questions <ids>", "calibrate only these, separated by commas", list)
    .option("--no-cascades", "leave cascades out of the search")
    .option("--temperature", "fit a temperature, and keep it if held-out log loss improves")
    .option("--looks <n>", "plan for this many calibrations on overlapping cases (default: 1)", number)
    .addOption(new Option("--method <name>", "holdout validates and never certifies").choices(["certify", "holdout"]))
    .option("--out <lock>", "the lock file to write or update", "sureline.lock.json")
    .addOption(outAlias("--lock"))
    .option("--strict", "exit 1 if a question is left with only advisory policies")
    .option("--json", "print one JSON document")
    .addHelpText("after", example("calibrate runs/first --max-error 5%", "calibrate runs/first --review-cost 0.40"))
    .action(run);
}

async function run(folder: string, { strict, json, ...options }: Flags): Promise<void> {
  const { calibrateFolder } = await import("../../policy/calibrate.js");
  const { lock: _, ...results } = await calibrateFolder({ ...options, run: folder });
  if (json) printJson({ v: 1, run: folder, lock: options.out, ...results });
  else print(`\n${(await import("../../report/terminal/calibrate.js")).calibrateText(results)}\n`);
  for (const warning of results.warnings) warn(warning);
  note(`The policies are in ${options.out}.`);
  const unmet = results.choices.some(({ policy }) => policy === null);
  process.exitCode = strict && unmet ? EXIT.failed : EXIT.done;
}
