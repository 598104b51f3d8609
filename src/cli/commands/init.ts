import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { fileError } from "../../core/errors.js";
import { DEFAULT_SUITE, example } from "../arguments.js";
import { note, shellWord } from "../output.js";

export function initCommand(program: Command): void {
  program
    .command("init")
    .summary("write a suite file for a file of cases")
    .description("Write a commented suite file for a file of cases, ready to edit. It never overwrites a file.")
    .argument("<cases>", "a file of cases")
    .option("--train <file>", "cases for the engines that learn")
    .option("--out <file>", "where to write the suite", DEFAULT_SUITE)
    .addHelpText("after", example("init cases.csv"))
    .action(async (cases: string, { out, train }: { out: string; train?: string }) => {
      const { draftSuite } = await import("../../suite/init.js");
      await writeFile(out, await draftSuite(cases, out, { train }), { flag: "wx" }).catch((error: unknown) => {
        throw fileError(out, error);
      });
      note(`Wrote ${out}. Describe the question and its options there, then run: sureline bench ${shellWord(out)}`);
    });
}
