import { dollars, fixed, milliseconds, percent, pValue, signedPoints, UNKNOWN, whole } from "../../core/format.js";
import type { Interval } from "../../stats/interval.js";
import { type Block, type Blocks, note, rateCell, table } from "../blocks.js";
import { extraColumns } from "../columns.js";
import { type Entry, engineCell, type QuestionSubject, type Subject } from "../subject.js";
import { listed } from "../words.js";
import { isWin } from "./conclusion.js";
import { isRanking, rankingBlocks } from "./kinds.js";

export function comparisonBlocks(question: QuestionSubject, { results }: Subject): Blocks {
  if (isRanking(question)) return rankingBlocks(question);
  const { ranked } = question;
  const extras = extraColumns(question.wordings[0]!.type, results.repeats);
  const folded = question.entries.filter(({ result }) => result.out_of_fold).map(({ engine }) => engine);
  return [
    mainTable(question),
    ranked.length > 0 &&
      extras.length > 0 &&
      table(
        ["Engine", ...extras.map(([title]) => title[0]!.toUpperCase() + title.slice(1))],
        ranked.map((entry) => [engineCell(entry), ...extras.map(([, cell]) => cell(entry.result))]),
      ),
    gapTable(question),
    folded.length > 0 &&
      note(
        `Out of fold (${listed(folded)}): each case was answered by a model fitted on other cases. The figures describe the method, and no one model that could ship.`,
      ),
  ];
}

export const COMPARISON_KEY = `Accuracy is over all labelled cases asked, so a failure counts as wrong. ECE, Brier and log loss judge the probabilities, and lower is better. Latency and cost are those of the whole request; hardware is not counted. A dash means unknown.`;

function mainTable({ entries, ranked }: QuestionSubject): Block {
  const ends = ranked.flatMap(({ result }) => result.accuracy_interval!);
  const scale: Interval = [Math.min(...ends), Math.max(...ends)];
  const uneven = entries.some(({ result }) => result.cases !== entries[0]!.result.cases);
  const head = ["Engine", { text: "Accuracy", detail: "95% CI" }, "Failures", "ECE", "Brier", "Log loss", "p50", "p95"];
  return table(
    [...head, { text: "Cost", detail: "per 1,000" }, ...(uneven ? ["Cases"] : [])],
    entries.map((entry) => {
      const { result, series } = entry;
      const { accuracy: value, accuracy_interval: interval } = result;
      const down = result.status === "incomplete";
      const failures = result.asked - result.answered;
      const answeredOnly = failures > 0 && !down && result.accuracy_answered !== null;
      return [
        engineCell(entry, remarkOn(entry)),
        down || value === null
          ? UNKNOWN
          : { ...rateCell(value, interval), series, range: { value, interval: interval!, scale } },
        { text: whole(failures), detail: answeredOnly ? `rest ${percent(result.accuracy_answered)} right` : undefined },
        ...[result.ece, result.brier, result.log_loss].map((figure) => fixed(down ? null : figure)),
        milliseconds(result.latency_ms.p50),
        milliseconds(result.latency_ms.p95),
        dollars(result.usd_per_1k),
        ...(uneven ? [whole(result.cases)] : []),
      ];
    }),
  );
}

function remarkOn({ result }: Entry): string {
  if (result.status === "incomplete") return "incomplete, not ranked";
  const partial = result.status === "partial" && `${whole(result.cases)} of ${whole(result.planned_cases)} cases`;
  return [partial, result.out_of_fold && "out of fold"].filter(Boolean).join(", ");
}

/** Two intervals can overlap when the paired gap is real, so the gaps get intervals of their own. */
function gapTable({ ranked, comparisons }: QuestionSubject): Block | undefined {
  const leader = ranked[0]?.engine;
  const gaps = comparisons.filter(({ a }) => a === leader);
  if (gaps.length === 0) return undefined;
  return table(
    [`Lead of ${leader} over`, "Points", "95% CI", "Paired test", "Verdict"],
    gaps.map((gap) => [
      engineCell(ranked.find(({ engine }) => engine === gap.b)!),
      signedPoints(gap.difference),
      `${signedPoints(gap.interval[0])} to ${signedPoints(gap.interval[1])}`,
      pValue(gap.p_value),
      gap.tie ? "tie" : isWin(gap) ? "real lead" : "behind on shared cases",
    ]),
  );
}
