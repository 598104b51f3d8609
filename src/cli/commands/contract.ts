import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import type { CommonOptions, ContractOptions } from "../../contracts/options.js";
import { usageError } from "../../core/errors.js";
import { shellWord } from "../../core/shell.js";
import { example, number } from "../arguments.js";
import { EXIT } from "../exit.js";
import { print, printJson, warn } from "../output.js";

interface Flags extends Omit<CommonOptions, "contract"> {
  readonly baselineModel?: string;
  readonly answers?: string;
  readonly engine?: string;
  readonly json?: boolean;
}

interface CheckFlags extends Flags {
  readonly junit?: string;
  readonly markdown?: string;
}

interface CompareFlags extends CheckFlags {
  readonly from?: string;
  readonly fromModel?: string;
  readonly fromEngine?: string;
  readonly to?: string;
}

export function define(command: Command): void {
  command
    .description("Check that a model still answers pinned cases as it should. Reads jevcheck's files and flags.")
    .helpCommand(false);

  const evaluate = command
    .command("eval")
    .description("Judge a candidate by the answers that the contract expects.")
    .option("--candidate-model <model>", "the pinned model to judge");
  withReports(withSources(evaluate, "the candidate's"))
    .addHelpText("after", example("contract eval triage.json --candidate-model jev-1.14.0"))
    .action((path: string, flags: CheckFlags & { candidateModel?: string }) =>
      check(path, flags, { model: flags.candidateModel }),
    );

  const recorder = command
    .command("record")
    .description("Save the baseline's answers, for `compare --from`.")
    .requiredOption("--out <file>", "the replay file to write");
  withSources(recorder, "the baseline's")
    .addHelpText("after", example("contract record triage.json --out baseline.json --repeats 5"))
    .action(record);

  const comparer = command
    .command("compare")
    .description("Judge a candidate by the answers that the baseline gives.")
    .addOption(new Option("--from <file>", "the baseline's replay file").conflicts(["fromModel", "fromEngine"]))
    .option("--from-model <model>", "or ask this baseline model")
    .option("--from-engine <name>", "the engine to ask it on (default: --engine)")
    .option("--to <model>", "the pinned model to judge");
  withReports(withSources(comparer, "the candidate's"))
    .addHelpText("after", example("contract compare triage.json --from baseline.json --to jev-1.14.0"))
    .action(compare);
}

function withSources(command: Command, whose: string): Command {
  return command
    .argument("<contract>", "a contract, as JSON or JSONL")
    .option("--answers <file>", `read ${whose} answers from a replay file and call nothing`)
    .option("--baseline-model <model>", "replaces the contract's baseline_model")
    .option("--allow-unpinned", "admit moving names such as jev-latest")
    .option("--engine <name>", "a provider, or an engine of --config (default: jev)")
    .option("--config <file>", "a suite or providers file that defines engines")
    .option("--repeats <n>", "ask each case this many times (default: 1)", number)
    .option("--concurrency <n>", "requests in flight (default: 8)", number)
    .option("--json", "print one JSON document");
}

function withReports(command: Command): Command {
  return command
    .option("--junit <file>", "also write JUnit XML")
    .option("--markdown <file>", "also append Markdown, such as to $GITHUB_STEP_SUMMARY");
}

/** As in jevcheck, a contract's own `allow_unpinned` is not enough on the command line. */
function optionsOf<F extends Flags>(contract: string, flags: F): F & CommonOptions {
  return { ...flags, contract, allowUnpinned: flags.allowUnpinned ?? false };
}

function compare(path: string, flags: CompareFlags): Promise<void> {
  const baseline = { answers: flags.from, model: flags.fromModel, engine: flags.fromEngine };
  if (Object.values(baseline).every((value) => value === undefined)) {
    throw usageError("compare", "it has no baseline.", "Give --from with a replay file, or --from-model.");
  }
  if (flags.from !== undefined && !/[/\\]|\.jsonl?$/i.test(flags.from) && !existsSync(flags.from)) {
    const name = shellWord(flags.from);
    const remedy = `For an engine, use --from-engine ${name}; for a model, --from-model ${name}.`;
    throw usageError("--from", `it takes a replay file, and there is no file ${name}.`, remedy);
  }
  return check(path, flags, { model: flags.to, baseline });
}

async function check(path: string, flags: CompareFlags, sides: Partial<ContractOptions>): Promise<void> {
  const { runCheck } = await import("../../contracts/check.js");
  const files = flags.junit || flags.markdown ? await import("../../report/ci/files.js") : undefined;
  files?.checkCiPaths(flags, [path, flags.answers, flags.from, flags.config]);
  const report = await runCheck({ ...optionsOf(path, flags), ...sides }).catch((error) => {
    files?.writeCiError(flags, path, error);
    throw error;
  });
  if (flags.json) printJson(report);
  else print((await import("../../report/terminal/contract.js")).contractText(report));
  for (const warning of report.warnings) warn(warning);
  files?.writeCi(flags, (await import("../../report/ci/contract.js")).contractCi(report));
  process.exitCode = report.verdict === "breaking" ? EXIT.failed : EXIT.done;
}

async function record(path: string, flags: Flags & { out: string }): Promise<void> {
  const { runRecord } = await import("../../contracts/check.js");
  const recording = await runRecord({ ...optionsOf(path, flags), model: flags.baselineModel });
  if (flags.json) printJson(recording);
  else print((await import("../../report/terminal/contract.js")).recordingText(recording));
  for (const warning of recording.warnings) warn(warning);
}
