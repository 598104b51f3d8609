import { type ContractReport, changeLines, modelLabel, type Recording, tallies } from "../../contracts/results.js";
import { printable } from "../../core/format.js";

/** jevcheck's layout, which scripts may already read. */
export function contractText(report: ContractReport): string {
  const changes = report.results.flatMap(changeLines);
  return printed([
    ...heading(report),
    `candidate: ${report.mode === "eval" ? report.candidate.answered.join(", ") : modelLabel(report.candidate)}`,
    `cases: ${report.cases}`,
    "",
    ...tallies(report).map(([name, cases]) => `${name}: ${cases}`),
    ...(changes.length > 0 ? ["", ...changes] : []),
    "",
    report.verdict,
  ]);
}

export function recordingText(recording: Recording): string {
  return printed([...heading(recording), `cases: ${recording.cases}`, `wrote: ${recording.out}`]);
}

function heading({ mode, name, baseline }: ContractReport | Recording): string[] {
  return [`sureline contract ${mode}: ${name}`, `baseline: ${modelLabel(baseline)}`];
}

function printed(lines: readonly string[]): string {
  return lines.map(printable).join("\n");
}
