import { note, section } from "../blocks.js";
import { markdownOf } from "../markdown.js";
import { comparisonBlocks } from "../sections/comparison.js";
import { failuresSection } from "../sections/failures.js";
import { enginesTable, runFacts } from "../sections/provenance.js";
import { byline, hasCards, summaryBlocks } from "../sections/summary.js";
import { policyBlocks } from "../sections/thresholds.js";
import type { Subject } from "../subject.js";

/** Short enough for a comment: the conclusion and the tables behind it. */
export function pullRequestMarkdown(subject: Subject): string {
  const { questions, results } = subject;
  const tables = hasCards(subject)
    ? questions.map((question) =>
        section(`Results: ${question.id}`, [...comparisonBlocks(question, subject), ...policyBlocks(question)]),
      )
    : [];
  const blocks = [
    note(byline(subject)),
    ...summaryBlocks(subject),
    ...tables,
    results.results.some(({ asked, answered }) => answered < asked) && failuresSection(subject),
    section("Provenance", [runFacts(subject), enginesTable(subject)]),
  ];
  return markdownOf([section(`Benchmark: ${results.name}`, blocks)], 2);
}
