import { type Command, Option } from "commander";
import { usageError } from "../../core/errors.js";
import { count, printable, whole } from "../../core/format.js";
import type { CaseExportOptions, Manifest } from "../../tracing/export/cases.js";
import { example, list, outAlias } from "../arguments.js";
import { exitOnSignal } from "../interrupt.js";
import { print, printJson, warn } from "../output.js";

interface Flags extends Omit<CaseExportOptions, "paths"> {
  readonly format: "cases" | "parquet";
  readonly teacherBackend?: string;
  readonly includeText?: boolean;
  readonly json?: boolean;
}

const ONLY_FOR = {
  cases: ["labels", "teacher", "teacherBackend", "splits", "keep", "requireApplied", "allowSelfLabels", "allowSkew"],
  parquet: ["includeText"],
} as const;

export function define(command: Command): void {
  command
    .description(
      "Write the labelled decisions of journals as cases, or all their events as Parquet partitioned by day.",
    )
    .argument("<paths...>", "journal files or folders, Sureline's or DecisionMetrics'")
    .requiredOption("--out <path>", "for cases, a new .jsonl file or a new folder; for Parquet, a folder")
    .addOption(outAlias("--output"))
    .addOption(new Option("--format <format>", "what to write").choices(["cases", "parquet"]).default("cases"))
    .option("--labels <file>", "more labels: a review.jsonl filled in, or DecisionMetrics' label rows")
    .option("--teacher <engine>", "take this engine's answers as labels where there is none")
    .addOption(new Option("--teacher-backend <engine>").hideHelp())
    .option("--splits <file>", "a JSON map from each episode or run to train, validation or test")
    .option("--keep <reasons>", "exclusions to waive, separated by commas, or all", list)
    .option("--require-applied", "also exclude decisions whose action was skipped")
    .option("--allow-self-labels", "use labels whose source is self")
    .option("--allow-skew", "write cases that lack those handed over, to train on")
    .option("--include-text", "copy states and questions into Parquet too")
    .option("--json", "print one JSON document")
    .addHelpText("after", example("export journal --out cases.jsonl", "export journal --format parquet --out events"))
    .action(run);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const other = flags.format === "cases" ? "parquet" : "cases";
  const stray = ONLY_FOR[other].find((name) => flags[name] !== undefined);
  if (stray) {
    const flag = `--${stray.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
    throw usageError(flag, `it is for --format ${other}.`, "Leave it out, or change the format.");
  }
  if (flags.format === "parquet") exitOnSignal();
  const options = { ...flags, paths, teacher: flags.teacher ?? flags.teacherBackend };
  const result =
    flags.format === "cases"
      ? await (await import("../../tracing/export/cases.js")).exportCases(options)
      : await (await import("../../tracing/export/parquet.js")).exportParquet(options);
  const output = printable(flags.out);
  if (flags.json) printJson(result);
  else if ("cases" in result) print(manifestText(result, output));
  else print(`Wrote ${count(result.events, "event")} to ${count(result.files.length, "file")} under ${output}.`);
  for (const warning of result.warnings) warn(warning);
}

function manifestText({ cases, decisions, unlabelled, repeats, excluded, files }: Manifest, output: string): string {
  const passedOver = Object.entries({ unlabelled, repeats, ...excluded }).filter(([, amount]) => amount > 0);
  const written = Object.entries(files).map(([name, { rows }]) => `${name} ${whole(rows)}`);
  return [
    `Wrote ${count(cases, "case")} from ${count(decisions, "decision")} to ${output}.`,
    written.length > 1 && `  rows      ${written.join(", ")}`,
    passedOver.length > 0 &&
      `  left out  ${passedOver.map(([reason, amount]) => `${whole(amount)} ${reason}`).join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n");
}
