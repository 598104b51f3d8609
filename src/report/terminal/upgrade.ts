import type { UpgradeReport } from "../../contracts/upgrade/results.js";
import { printable } from "../../core/format.js";
import { closingLines, findingsOn, upgradeTable, upgradeTitle } from "../upgrade-words.js";
import { paint, table } from "./table.js";

const COLOURS = { pass: paint.green, fail: paint.red, inconclusive: paint.yellow };

export function upgradeText(report: UpgradeReport): string {
  const { head, rows } = upgradeTable(report);
  const findings = report.questions.map((one) =>
    [one.question, ...findingsOn(one, report).map((line) => `  ${line}`)].map(printable).join("\n"),
  );
  return [
    paint.bold(printable(upgradeTitle(report))),
    table(head, rows, 2),
    ...findings,
    ...closingLines(report).map(printable),
    paint.bold(COLOURS[report.verdict](report.verdict)),
  ].join("\n\n");
}
