import type { QuestionSubject } from "../subject.js";

/** One question in the fields of Mastering Jev's `benchmark_results.json`. docs/report.md says where they differ. */
export function benchmarkResultsJson({ entries }: QuestionSubject): string {
  const rows = entries.map(({ engine, result }) => {
    const judged = (figure: number | null): number | null => (result.status === "incomplete" ? null : figure);
    return {
      engine,
      n: result.asked,
      accuracy: judged(result.accuracy_answered),
      schema_error_rate: result.asked > 0 ? (result.asked - result.answered) / result.asked : null,
      p50_ms: result.latency_ms.p50,
      p95_ms: result.latency_ms.p95,
      usd_per_1k: result.usd_per_1k,
      ece: judged(result.ece),
      brier: judged(result.brier),
    };
  });
  return `${JSON.stringify(rows, null, 2)}\n`;
}
