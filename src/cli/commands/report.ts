import type { Command } from "commander";
import { printable } from "../../core/format.js";
import type { ReportOptions } from "../../report/options.js";
import { example, list, repeated } from "../arguments.js";
import { print, printJson, warn } from "../output.js";

interface Flags extends ReportOptions {
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description("Report on a run without calling any engine. With no output named, it writes report.html in the run.")
    .argument("<run>", "the folder that bench wrote")
    .option("--out <file>", ".html page, .md summary, .csv of cases or Mastering Jev .json; may be repeated", repeated)
    .option("--record <file>", "write the decision record, in Markdown")
    .option("--charts <folder>", "write each chart as SVG and PNG")
    .option("--dark", "draw those charts for a dark background")
    .option("--lock <file>", "show this lock's policies (default: sureline.lock.json, if it is this run's)")
    .option("--questions <ids>", "only these questions, separated by commas", list)
    .option("--include-text", "put the text of cases in the page and the CSV")
    .option("--json", "print one JSON document")
    .addHelpText(
      "after",
      example("report runs/first", "report runs/first --out answers.csv --record decision.md --charts charts"),
    )
    .action(async (run: string, flags: Flags) => {
      const written = await (await import("../../report/write.js")).reportOn(run, flags);
      for (const warning of written.warnings) warn(warning);
      if (flags.json) printJson(written);
      else for (const file of written.files) print(printable(file));
    });
}
