import { type Block, type Blocks, note, present, section } from "./blocks.js";
import type { Chart } from "./charts/chart.js";
import { calibrationSection } from "./sections/calibration.js";
import { COMPARISON_KEY, comparisonBlocks } from "./sections/comparison.js";
import { failuresSection } from "./sections/failures.js";
import { frontierSection } from "./sections/frontier.js";
import { appliedSection, guardSection, isRanking } from "./sections/kinds.js";
import { latencySection } from "./sections/latency.js";
import { confidentSection, confusionsSection } from "./sections/mistakes.js";
import { provenanceBlocks } from "./sections/provenance.js";
import { slicesSection } from "./sections/slices.js";
import { hasCards, MOST_QUESTIONS, verdictBlocks } from "./sections/summary.js";
import { policyBlocks, thresholdsSection } from "./sections/thresholds.js";
import { tradeoffSection } from "./sections/tradeoff.js";
import type { QuestionSubject, Subject } from "./subject.js";
import { clipped } from "./words.js";

/** A part of a question's chapter, or undefined when the run has nothing for it. */
type Section = (question: QuestionSubject, subject: Subject) => Block | undefined;

const CHOOSING: readonly Section[] = [
  tradeoffSection,
  calibrationSection,
  thresholdsSection,
  frontierSection,
  appliedSection,
];
const EXPLAINING: readonly Section[] = [slicesSection, confusionsSection, confidentSection];

/** Charts are drawn for this many pairs of an engine and a question, which bounds a page's size and time. */
const MOST_CHARTED = 36;

/** Everything after the conclusion, in order. */
export function chapters(subject: Subject): Blocks {
  const { questions, run } = subject;
  const provenance = section("Provenance", provenanceBlocks(subject), "chapter");
  const latency = latencySection(subject);
  const parts = (sections: readonly Section[], question: QuestionSubject): Blocks =>
    partsOf(sections, question, subject);

  if (questions.length === 1) {
    const [only] = questions as [QuestionSubject];
    return [
      section("Which engine", [...opening(only, subject), ...parts(CHOOSING, only), latency], "chapter"),
      section("What goes wrong", [...parts(EXPLAINING, only), failuresSection(subject)], "chapter"),
      provenance,
    ];
  }

  const charted = Math.max(1, Math.floor(MOST_CHARTED / run.plan.engines.length));
  const perQuestion = questions.slice(0, MOST_QUESTIONS).map((question, at) => {
    const detail =
      at < charted
        ? parts([...CHOOSING, ...EXPLAINING], question)
        : [
            ...policyBlocks(question),
            appliedSection(question),
            note("For this question's charts and mistakes, name it in sureline report --questions."),
          ];
    const blocks = [...opening(question, subject, at === 0), ...detail];
    return hasCards(subject)
      ? section(question.id, blocks, "chapter")
      : section(question.id, [...verdictBlocks(question), ...blocks], "fold");
  });
  return [
    ...(hasCards(subject) ? perQuestion : [section("Each question", perQuestion, "chapter")]),
    section("Latency and failures", [latency, failuresSection(subject)], "chapter"),
    provenance,
  ];
}

/** These judge one answer a case, which a ranking does not have. */
function partsOf(sections: readonly Section[], question: QuestionSubject, subject: Subject): Blocks {
  if (!isRanking(question)) return sections.map((part) => part(question, subject));
  return sections.includes(thresholdsSection) ? [...policyBlocks(question), appliedSection(question)] : [];
}

function opening(question: QuestionSubject, subject: Subject, withKey = true): Blocks {
  const [{ instructions } = {}, other] = question.wordings;
  return [
    typeof instructions === "string" &&
      !other && { kind: "text", text: `“${clipped(instructions, 300).replace(/\s+/g, " ")}”` },
    ...comparisonBlocks(question, subject),
    withKey && !isRanking(question) && note(COMPARISON_KEY),
    guardSection(question),
  ];
}

/** The charts of every question, however many there are. */
export function allCharts(subject: Subject): Chart[] {
  const within = (blocks: Blocks): Chart[] =>
    present(blocks).flatMap((block) =>
      block.kind === "charts" ? block.charts : block.kind === "section" ? within(block.blocks) : [],
    );
  const sections = subject.questions.flatMap((question) => partsOf([...CHOOSING, ...EXPLAINING], question, subject));
  return within([...sections, latencySection(subject)]);
}
