import { existsSync } from "node:fs";
import type { Command } from "commander";
import type { BenchOptions } from "../../bench/options.js";
import { usageError } from "../../core/errors.js";
import { shellWord } from "../../core/shell.js";
import { spentWords } from "../../report/words.js";
import type { RunResults } from "../../run/results.js";
import { DEFAULT_SUITE, example, list, number, share } from "../arguments.js";
import { EXIT } from "../exit.js";
import { interruptible } from "../interrupt.js";
import { note, print, printJson, warn } from "../output.js";
import { progressDisplay } from "../progress.js";

interface Flags extends BenchOptions {
  readonly dryRun?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description(
      "Ask each engine about each case, keep every answer, and compare accuracy, calibration, speed and cost.",
    )
    .argument("[suite]", `a suite file, or a file of cases (default: ${DEFAULT_SUITE})`)
    .option("--engines <names>", "engines of the suite or providers, separated by commas", list)
    .option("--config <file>", "take engines from a providers.toml or another suite")
    .option("--lock <file>", "also measure this lock's policies as applied")
    .option(
      "--train <file or share>",
      "cases for the engines that learn, or a share of the cases, such as 0.5",
      training,
    )
    .option("--out <run>", "the run's folder; an existing run is resumed (default: a new one under runs/)")
    .option("--repeats <n>", "ask each case this many times (default: 1, or as before in a resumed run)", number)
    .option("--concurrency <n>", "requests in flight to each engine (default: 8)", number)
    .option("--rate <n>", "at most this many requests a second to each engine", number)
    .option("--limit <n>", "ask only this many cases, drawn at random", number)
    .option("--max-cost <usd>", "stop before the run costs more than this", number)
    .option("--seed <n>", "for the order of cases and for training (default: 0, or as before)", number)
    .option("--dry-run", "count the requests, estimate the cost and show one request; send nothing")
    .option("--json", "print one JSON document")
    .addHelpText("after", example("bench cases.csv", "bench sureline.yaml --engines jev,tfidf --out runs/first"))
    .action((suite: string | undefined, flags: Flags) =>
      (flags.dryRun ? dryRun : benchmark)({ ...flags, suite: suite ?? defaultSuite() }),
    );
}

function defaultSuite(): string {
  if (existsSync(DEFAULT_SUITE)) return DEFAULT_SUITE;
  throw usageError(
    "bench",
    `there is no ${DEFAULT_SUITE} in this folder.`,
    "Name a suite or a file of cases, as in `sureline bench cases.csv`, or write one with `sureline init cases.csv`.",
  );
}

function training(text: string): BenchOptions["train"] {
  return /^-?\d*\.?\d+%?$/.test(text) ? { share: share(text) } : text;
}

async function benchmark(flags: Flags): Promise<void> {
  const [{ runBench }, progress] = await Promise.all([import("../../bench/bench.js"), progressDisplay()]);
  const { run, results } = await interruptible((signal) =>
    runBench({ ...flags, signal, onNote: note, onProgress: progress.update }).finally(progress.stop),
  );
  if (flags.json) printJson(results);
  else print(`\n${(await import("../../report/terminal/bench.js")).benchText(results)}\n`);
  for (const warning of results.warnings) warn(warning);
  const report = await (await import("../../report/write.js")).writeReport(run, results, { lock: flags.lock });
  note(closingLine(results));
  note(`Report: ${report}`);
  process.exitCode = exitStatus(results);
}

async function dryRun(flags: Flags): Promise<void> {
  const forecast = await (await import("../../bench/dry-run.js")).forecast(flags);
  for (const assumption of forecast.assumptions) note(assumption);
  for (const warning of forecast.warnings) warn(warning);
  if (flags.json) printJson(forecast);
  else print((await import("../../report/terminal/forecast.js")).forecastText(forecast));
}

const STOPS: Readonly<Record<string, readonly [cause: string, change: string]>> = {
  limit: ["by --limit", " and without --limit"],
  cost_limit: ["by --max-cost", " and a higher cap"],
  unknown_cost: ["because an engine did not say what it used, so --max-cost could not hold", " and without the cap"],
  other_engines: ["for an engine that --engines left out", " and without --engines"],
  interrupted: ["before it finished", ""],
};

function closingLine(results: RunResults): string {
  const spent = results.spent_usd > 0 ? ` It has cost ${spentWords(results)}.` : "";
  const again = `run it again with --out ${shellWord(results.run)}`;
  if (results.stopped !== null) {
    const [cause, change] = STOPS[results.stopped] ?? STOPS.interrupted!;
    return `The run was cut short ${cause}, so these figures cover part of it.${spent} To go on, ${again}${change}.`;
  }
  if (isIncomplete(results))
    return `An engine was unavailable, so it is not ranked.${spent} To ask only what is missing, ${again}.`;
  return `The run is in ${results.run}.${spent}`;
}

function isIncomplete({ results }: RunResults): boolean {
  return results.some(({ status }) => status === "incomplete");
}

function exitStatus(results: RunResults): number {
  if (results.stopped !== "interrupted" && isIncomplete(results)) return EXIT.service;
  return [null, "limit", "other_engines"].includes(results.stopped) ? EXIT.done : EXIT.inconclusive;
}
