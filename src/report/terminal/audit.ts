import { printable } from "../../core/format.js";
import type { AuditReport } from "../../policy/audit/results.js";
import { auditAdvice, claimTable, findingsOf, policyHeading } from "../audit-words.js";
import { paint, table } from "./table.js";

const COLOURS = { holds: paint.green, broken: paint.red, "too early": paint.yellow };

/** `labelCommand` is suggested when draws wait for a label. */
export function auditText(report: AuditReport, labelCommand: string): string {
  const policies = report.policies.flatMap((policy) => {
    const { head, rows } = claimTable(policy);
    const findings = findingsOf(policy).map((line) => `  ${printable(line)}`);
    const flags = policy.flags.map(({ message }) => `  ${paint.yellow("flag:")} ${printable(message)}`);
    const figures = rows.length > 0 ? [table(head, rows, 2)] : [];
    return [paint.bold(printable(policyHeading(policy))), ...figures, [...findings, ...flags].join("\n")];
  });
  const next = report.policies.some(({ waiting }) => waiting > 0) ? `\nTo label: ${printable(labelCommand)}` : "";
  return [...policies, auditAdvice(report) + next, paint.bold(COLOURS[report.verdict](report.verdict))].join("\n\n");
}
