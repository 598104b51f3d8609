import type { UpgradeReport } from "../../contracts/upgrade/results.js";
import { headline, table, text, warning } from "../blocks.js";
import { closingLines, findingsOn, upgradeTable, upgradeTitle } from "../upgrade-words.js";
import type { CiReport } from "./files.js";
import type { TestCase } from "./junit.js";

const PROBLEMS: Readonly<Record<string, TestCase["problem"]>> = {
  fail: { element: "failure", type: "fail" },
  inconclusive: { element: "error", type: "inconclusive" },
};

export function upgradeCi(report: UpgradeReport): CiReport {
  const { head, rows } = upgradeTable(report);
  const tests = report.questions.map((one) => ({
    name: one.question,
    problem: PROBLEMS[one.verdict],
    lines: findingsOn(one, report),
  }));
  return {
    title: upgradeTitle(report),
    tests,
    blocks: [
      headline(report.verdict),
      table(head, rows, [0, 1]),
      { kind: "list", items: tests.map(({ name, lines }) => `${name}: ${lines.join(" ")}`) },
      ...closingLines(report).map(text),
      ...report.warnings.map(warning),
    ],
  };
}
