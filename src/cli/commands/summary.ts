import type { Command } from "commander";
import { usageError } from "../../core/errors.js";
import type { SummaryOptions } from "../../tracing/summary/types.js";
import { example, number } from "../arguments.js";
import { exitOnSignal } from "../interrupt.js";
import { printSummary } from "../print-summary.js";

interface Flags extends Pick<SummaryOptions, "since" | "until" | "every" | "memory"> {
  readonly trino?: string;
  readonly table?: string;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description("Summarise Sureline's or DecisionMetrics' journals by engine, deployment and phase.")
    .argument("[paths...]", "journal files (.jsonl or .jsonl.gz), folders of them, runs, or exported Parquet")
    .option("--since <time>", "only decisions from this time (2027-01-31T09:00Z) or age (24h) on")
    .option("--until <time>", "only decisions before this time or age")
    .option("--every <length>", "add figures for each window of this length, such as 15m, 1h or 1d")
    .option("--trino <url>", "run on this Trino server, as TRINO_USER with TRINO_PASSWORD")
    .option("--table <name>", "with --trino, the table of exported events, as catalog.schema.table")
    .option("--memory <mib>", "memory for queries; the rest goes to the temporary folder", number)
    .option("--json", "print one JSON document")
    .addHelpText("after", example("summary journal", "summary journal --since 7d --every 1d"))
    .action(run);
}

async function run(paths: string[], { trino: url, table, json, ...options }: Flags): Promise<void> {
  if ((url === undefined) !== (table === undefined)) {
    throw usageError("--trino", "it goes together with --table.", "Give both, or neither.");
  }
  const { summarize } = await import("../../tracing/summary/summarize.js");
  exitOnSignal();
  const trino = url === undefined ? undefined : { url, table: table! };
  await printSummary(await summarize({ ...options, paths, trino }), json);
}
