import { count, fixed, percent, UNKNOWN, whole } from "../../core/format.js";
import { type Block, type Blocks, headline, note, rateCell, section, table, text } from "../blocks.js";
import type { QuestionSubject, Subject } from "../subject.js";
import { listed } from "../words.js";
import { conclude, conclusionBlocks, doubtsAbout, runWarnings } from "./conclusion.js";
import { policyName, promiseOf } from "./thresholds.js";

/** More questions than this are summed up in a table, and each one's conclusion stands with its figures. */
const MOST_CARDS = 4;
/** Cases may carry questions of their own, so a run can have thousands. */
export const MOST_QUESTIONS = 100;

export const hasCards = ({ questions }: Subject): boolean => questions.length <= MOST_CARDS;

export function byline({ run: { plan }, results }: Subject): string {
  const repeats = plan.repeats > 1 ? [count(plan.repeats, "repeat")] : [];
  const sizes = [count(results.cases, "case"), count(plan.engines.length, "engine"), ...repeats];
  return [...sizes, plan.written_at.slice(0, 10)].join(" · ");
}

/** What a report opens with. */
export function summaryBlocks(subject: Subject): Blocks {
  const { questions } = subject;
  const title = ({ id }: QuestionSubject): string => (questions.length > 1 ? id : `Conclusion: ${id}`);
  if (!hasCards(subject)) return overview(subject);
  const cards = questions.map((question) => section(title(question), verdictBlocks(question), "card"));
  return [...cards, ...runWarnings(subject)];
}

/** A question's conclusion, and what the lock makes of it. */
export function verdictBlocks(question: QuestionSubject): Blocks {
  const { chosen } = question.locked;
  const [title, sentences, ...doubts] = conclusionBlocks(question);
  const locked =
    chosen &&
    chosen.status !== "advisory" &&
    text(
      `Locked and ${chosen.status}: ${policyName(chosen)} ${chosen.ranking ? "reranks" : `acts on ${percent(chosen.coverage)} of ${chosen.unit}s`}. ${promiseOf(chosen)}`,
    );
  return [title, sentences, locked, ...doubts];
}

function overview(subject: Subject): Block[] {
  const { questions } = subject;
  const conclusions = questions.map(conclude);
  const wins = new Map<string, number>();
  for (const [at, { leaders }] of conclusions.entries()) {
    const winner = leaders.length === 1 && questions[at]!.ranked.length > 1 ? leaders[0]!.engine : undefined;
    if (winner !== undefined) wins.set(winner, (wins.get(winner) ?? 0) + 1);
  }
  const settled = [...wins.values()].reduce((sum, won) => sum + won, 0);
  const tally = [...wins].sort((a, b) => b[1] - a[1]).map(([engine, won]) => `${engine} on ${whole(won)}`);
  const rows = questions.slice(0, MOST_QUESTIONS).map((question, at) => {
    const best = question.ranked[0]?.result;
    const detail = doubtsAbout(question)
      .map((doubt) => `Warning: ${doubt}`)
      .join(" ");
    return [
      question.id,
      { text: conclusions[at]!.headline, detail },
      best?.ranking
        ? { text: fixed(best.ranking.ndcg), detail: `NDCG@${best.ranking.k}` }
        : best
          ? rateCell(best.accuracy, best.accuracy_interval)
          : UNKNOWN,
    ];
  });
  return [
    section(
      "Conclusion",
      [
        headline(`There is a clear winner on ${whole(settled)} of ${count(questions.length, "question")}`),
        text(
          `${settled > 0 ? `The best: ${listed(tally)}. ` : ""}Each question is tested on its own, so among this many a narrow win can be chance.`,
        ),
      ],
      "card",
    ),
    ...runWarnings(subject),
    table(["Question", "Conclusion", { text: "Best accuracy", detail: "95% CI" }], rows, [0, 1]),
    ...(questions.length > MOST_QUESTIONS
      ? [
          note(
            `${count(questions.length - MOST_QUESTIONS, "more question")} are in results.json, and --questions reports on any of them.`,
          ),
        ]
      : []),
  ];
}
