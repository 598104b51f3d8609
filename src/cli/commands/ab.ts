import { type Command, Option } from "commander";
import type { AbOptions } from "../../bench/ab/ab.js";
import type { AbResults } from "../../bench/ab/summary.js";
import { usageError } from "../../core/errors.js";
import { thrownText } from "../../core/thrown.js";
import { example, number } from "../arguments.js";
import { EXIT } from "../exit.js";
import { interruptible } from "../interrupt.js";
import { note, print, printJson, warn } from "../output.js";
import { progressDisplay } from "../progress.js";

interface Flags extends Partial<AbOptions> {
  readonly timeout?: number;
  readonly from?: string;
  readonly json?: boolean;
}

const STATUSES = { complete: EXIT.done, partial: EXIT.inconclusive, incomplete: EXIT.service };

export function define(command: Command): void {
  const saved = new Option("--from <rows>", "summarise saved rows, or OpenKyrozen's results; run nothing");
  command
    .description(
      "Run each case through your application with decisions off and on, and compare speed, correctness and cost.",
    )
    .argument("[cases]", "a file of cases: id, prompt and keywords")
    .option("--app <module or url>", "a module that exports `run`, or an HTTP endpoint")
    .option("--setup-url <url>", "called before each turn, and timed apart")
    .option("--token-env <name>", "the environment variable that holds the endpoint's bearer token")
    .option("--repeats <n>", "run each case this many times on each side (default: 2)", number)
    .option("--timeout <seconds>", "for one turn (default: 120)", number)
    .option("--seed <n>", "for the order of cases (default: 0)", number)
    .option("--out <file>", "a new file for the rows (default: one under runs/)")
    .addOption(saved.conflicts(["app", "setupUrl", "tokenEnv", "repeats", "timeout", "seed", "out"]))
    .option("--json", "print one JSON document")
    .addHelpText("after", example("ab cases.json --app ./app.js", "ab cases.csv --app http://127.0.0.1:8000/turn"))
    .action((cases: string | undefined, flags: Flags) => compare({ ...flags, cases }));
}

async function compare(flags: Flags): Promise<void> {
  const { from, app, cases } = flags;
  if (from === undefined ? app === undefined || cases === undefined : cases !== undefined) {
    throw usageError(
      "ab",
      "it needs cases and an application, or else saved rows.",
      "Give CASES --app APP, or --from ROWS.",
    );
  }
  const library = await import("../../bench/ab/ab.js");
  const results = from === undefined ? await measure(library.runAb, flags) : await library.summariseFile(from);
  if (flags.json) printJson(results);
  else print(`\n${(await import("../../report/terminal/ab.js")).abText(results)}\n`);
  for (const warning of results.warnings) warn(warning);
  if (results.status === "incomplete") note("Over 5% of a side's turns failed. SURELINE_DEBUG=1 prints each error.");
  if (results.status === "partial") note("The run was cut short, so these figures cover part of it.");
  if (from === undefined) note(`The rows are in ${results.rows}.`);
  process.exitCode = STATUSES[results.status];
  // The application may have left a timer or a connection open.
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
}

async function measure(run: (options: AbOptions) => Promise<AbResults>, flags: Flags): Promise<AbResults> {
  const progress = await progressDisplay();
  const timeoutMs = flags.timeout === undefined ? undefined : flags.timeout * 1000;
  // What the application logs must not land in the results.
  const { write } = process.stdout;
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const crash = new AbortController();
  const stop = (error: unknown): void => {
    if (!crash.signal.aborted) warn(`${thrownText("Outside any turn, the application", error)} The run stops here.`);
    crash.abort();
  };
  process.on("uncaughtException", stop);
  try {
    return await interruptible((signal) =>
      run({
        ...(flags as AbOptions),
        timeoutMs,
        signal: AbortSignal.any([signal, crash.signal]),
        onProgress: progress.update,
      }),
    );
  } finally {
    process.off("uncaughtException", stop);
    process.stdout.write = write;
    progress.stop();
  }
}
