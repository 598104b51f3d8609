import { existsSync } from "node:fs";
import type { Command } from "commander";
import { fileError } from "../../core/errors.js";
import { writeAtomically } from "../../core/files.js";
import { shellWord } from "../../core/shell.js";
import { DEFAULT_SUITE, example, repeated } from "../arguments.js";
import { note } from "../output.js";

interface Flags {
  readonly out: string;
  readonly state?: string;
  readonly label?: string[];
  readonly train?: string;
}

export function define(command: Command): void {
  command
    .description("Write a commented suite file for a file of cases, ready to edit. It never overwrites a file.")
    .argument("<cases>", "a file of cases")
    .option("--state <column>", "the column that the model reads, by name or by position from 1")
    .option("--label <column>", "a column of right answers, which makes a question; repeat it for more", repeated)
    .option("--train <file>", "cases for the engines that learn")
    .option("--out <file>", "where to write the suite", DEFAULT_SUITE)
    .addHelpText("after", example("init cases.csv", "init tickets.csv --state Message --label Team --label Urgent"))
    .action(async (cases: string, { out, label, ...options }: Flags) => {
      const { draftSuite } = await import("../../suite/init.js");
      const suite = await draftSuite(cases, out, { ...options, labels: label });
      if (existsSync(out)) throw fileError(out, { code: "EEXIST" });
      writeAtomically(out, suite);
      note(`Wrote ${out}. Describe the question and its options there, then run: sureline bench ${shellWord(out)}`);
    });
}
