import { AssertionError } from "node:assert";
import { count, printable, whole } from "../core/format.js";
import { type ContractReport, changeLines, modelLabel } from "./results.js";
import { breaks } from "./rules.js";

export function assertCompatible(report: ContractReport): ContractReport {
  const broken = report.results.filter(({ outcome }) => breaks(outcome));
  if (broken.length === 0) return report;
  const share = `${whole(broken.length)} of ${count(report.cases, "case")}`;
  const lines = [`${modelLabel(report.candidate)} breaks ${report.name} on ${share}:`, ...broken.flatMap(changeLines)];
  throw new AssertionError({ message: lines.map(printable).join("\n") });
}
