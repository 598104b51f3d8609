import { type Command, Option } from "commander";
import { whole } from "../../core/format.js";
import type { ReplayOptions, ReplayResult } from "../../tracing/replay.js";
import { example, number, outAlias } from "../arguments.js";
import { EXIT } from "../exit.js";
import { interruptible } from "../interrupt.js";
import { note, warn } from "../output.js";
import { printSummary } from "../print-summary.js";
import { progressDisplay } from "../progress.js";

interface Flags extends Pick<ReplayOptions, "limit" | "maxCost" | "concurrency" | "recordInputs"> {
  readonly out?: string;
  readonly config?: string;
  readonly engine?: string;
  readonly backend?: string;
  readonly cadence?: number;
  readonly deadline?: number;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description("Send DecisionMetrics' packets, or a journal's inputs, to an engine, and summarise the new journal.")
    .argument("<input>", "a file of packets, or a journal that kept its inputs")
    .option("--engine <name>", "an engine of --config, or a provider")
    .addOption(new Option("--backend <name>", "the same as --engine").conflicts("engine"))
    .option("--config <file>", "a suite file or a providers.toml")
    .option("--out <file>", "the new journal (default: a new file under replays/)")
    .addOption(outAlias("--output"))
    .option("--limit <n>", "send only the first so many (default: all)", number)
    .option("--max-cost <usd>", "stop before the replay costs more than this (default: no cap)", number)
    .option("--concurrency <n>", "requests in flight (default: 1)", number)
    .option("--cadence <ms>", "start a request every so many milliseconds", number)
    .option("--deadline <ms>", "count an answer as late after this long", number)
    .option("--record-inputs", "keep states and questions in the new journal")
    .option("--json", "print one JSON document")
    .addHelpText(
      "after",
      example(
        "replay packets.jsonl --config providers.toml --backend jev --out jev.jsonl",
        "replay journal --engine kev",
      ),
    )
    .action(run);
}

async function run(input: string, flags: Flags): Promise<void> {
  const [{ replay }, { summarize }, { selectEngine }, { loadDuckDb }, progress] = await Promise.all([
    import("../../tracing/replay.js"),
    import("../../tracing/summary/summarize.js"),
    import("../../suite/select-engine.js"),
    import("../../journal/sql/database.js"),
    progressDisplay(),
  ]);
  // If the summary cannot be made, it is better to know before anything is paid for.
  await loadDuckDb();
  const engine = await selectEngine({ engine: flags.engine ?? flags.backend, config: flags.config, onWarning: warn });
  const options = { ...flags, input, engine, cadenceMs: flags.cadence, deadlineMs: flags.deadline };
  const result = await interruptible((signal) =>
    replay({ ...options, signal, onProgress: progress.update }).finally(progress.stop),
  );
  await printSummary(await summarize({ paths: [result.out] }), flags.json);
  for (const warning of result.warnings) warn(warning);
  if (result.firstFailure !== null) warn(`${whole(result.failed)} failed. The first: ${result.firstFailure}`);
  const { replayed, total, outcome, out } = result;
  note(`Replayed ${whole(replayed)} of ${whole(total)}${STOPS[outcome]}. The journal is ${out}.`);
  const planned = outcome === "replay_complete" || outcome === "limit";
  process.exitCode = result.failed > 0 ? EXIT.service : planned ? EXIT.done : EXIT.inconclusive;
}

const STOPS: Readonly<Record<ReplayResult["outcome"], string>> = {
  replay_complete: "",
  limit: ", as --limit asks",
  cost_limit: ", and stopped at --max-cost",
  unknown_cost: ", and stopped because the engine did not say what it used, so --max-cost could not hold",
  engine_down: ", and stopped because the engine is not answering",
  interrupted: ", and was interrupted",
};
