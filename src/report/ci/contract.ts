import { type ContractReport, changeLines, modelLabel, tallies } from "../../contracts/results.js";
import { breaks, severity } from "../../contracts/rules.js";
import { count, whole } from "../../core/format.js";
import { headline, note, table, warning } from "../blocks.js";
import { clipped } from "../words.js";
import type { CiReport } from "./files.js";

/** GitHub drops a step's summary that is over 1 MiB. */
const MOST_ROWS = 100;
const LONGEST_CELL = 200;

export function contractCi(report: ContractReport): CiReport {
  const changes = report.results
    .flatMap(({ id, changes }) => changes.map((change) => ({ id, ...change })))
    .sort((a, b) => severity(b) - severity(a));
  const rows = changes
    .slice(0, MOST_ROWS)
    .map(({ id, question, outcome, detail }) =>
      [id, question, outcome, detail].map((cell) => clipped(cell, LONGEST_CELL)),
    );
  const counts = [["cases", report.cases] as const, ...tallies(report)];
  return {
    title: `Contract ${report.name}`,
    tests: report.results.map((result) => ({
      name: result.id,
      problem: breaks(result.outcome) ? { element: "failure", type: result.outcome } : undefined,
      lines: changeLines(result),
    })),
    blocks: [
      headline(`${modelLabel(report.candidate)} against ${modelLabel(report.baseline)}: ${report.verdict}`),
      table(
        counts.map(([name]) => name),
        [counts.map(([, cases]) => whole(cases))],
        [],
      ),
      rows.length > 0 && table(["case", "question", "outcome", "change"], rows, [0, 1, 2, 3]),
      changes.length > MOST_ROWS && note(`The log has ${count(changes.length - MOST_ROWS, "more change")}.`),
      ...report.warnings.map(warning),
    ],
  };
}
