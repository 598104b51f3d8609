import { count, dollars, milliseconds, percent, points, pValue, signedPoints, whole } from "../../core/format.js";
import { quoted } from "../../core/nearest.js";
import { NO_OPTION } from "../../core/question.js";
import { isLabelled } from "../../run/metrics.js";
import type { Comparison } from "../../run/results.js";
import { type Block, headline, text, warning } from "../blocks.js";
import { type Entry, outcomeName, type QuestionSubject, type Subject } from "../subject.js";
import { listed } from "../words.js";
import { concludeRanking, isRanking } from "./kinds.js";

export interface Conclusion {
  readonly headline: string;
  readonly sentences: readonly string[];
  /** The most accurate engine and those that the cases cannot tell from it. */
  readonly leaders: readonly Entry[];
}

const names = (entries: readonly Entry[]): string => listed(entries.map(({ engine }) => engine));

export function conclusionBlocks(question: QuestionSubject): Block[] {
  const conclusion = conclude(question);
  return [headline(conclusion.headline), text(conclusion.sentences.join(" ")), ...doubtsAbout(question).map(warning)];
}

export function conclude(question: QuestionSubject): Conclusion {
  const [best, second] = question.ranked;
  if (!best) return { ...withoutRanking(question), leaders: [] };
  if (isRanking(question)) return concludeRanking(question);
  const score = `${best.engine} is right on ${percent(best.result.accuracy)} of ${count(best.result.labelled, "labelled case")}${best.result.out_of_fold ? " (scored out of fold)" : ""}`;
  if (!second) {
    const [low, high] = best.result.accuracy_interval!;
    const only = question.entries.length > 1 ? "No other engine could be ranked" : "It is the only engine in this run";
    return {
      headline: `${best.engine} scores ${percent(best.result.accuracy)}, with nothing to compare it to`,
      sentences: [`${score} (95% CI ${points(low)} to ${points(high)}).`, ...priceSentence(best), `${only}.`],
      leaders: [best],
    };
  }

  const versus = (rival: Entry): Comparison | undefined => comparisonOf(question, best, rival);
  const unbeaten = question.ranked.slice(1).filter((rival) => !isWin(versus(rival)));
  const [rival] = unbeaten;
  if (!rival) {
    const lead = versus(second)!;
    const others = question.ranked.length > 2 ? "its lead over every other ranked engine" : "the lead";
    const settled = question.ranked.some(({ result }) => result.status === "partial")
      ? `On the cases asked so far, ${others} is more than chance would give.`
      : `The evidence settles it for cases like these: ${others} is more than chance would give.`;
    return {
      headline: `${best.engine} is the most accurate`,
      sentences: [
        `${score}, ${points(lead.difference)} points ahead of ${second.engine}${onShared(lead, best)} (${evidence(lead)}).`,
        ...priceSentence(best, second),
        settled,
      ],
      leaders: [best],
    };
  }

  const leaders = [best, ...unbeaten];
  const odd = unbeaten.find((other) => !versus(other)?.tie);
  if (odd) {
    const shared = versus(odd);
    const conflict = shared
      ? `${odd.engine} is ${points(-shared.difference)} points ahead on the ${count(shared.cases, "case")} that both were asked`
      : `it has no labelled case in common with ${odd.engine}`;
    return {
      headline: "The engines were asked different cases",
      sentences: [`${score}, but ${conflict}.`, "The evidence does not settle it until both have had the same cases."],
      leaders,
    };
  }
  const gap = versus(rival)!;
  return {
    headline: `${names(leaders)} tie on accuracy`,
    sentences: [
      `${score} and ${rival.engine} on ${percent(rival.result.accuracy)}.`,
      `The evidence does not settle it: a gap of ${points(Math.abs(gap.difference))} points${onShared(gap, best)} is within noise (${evidence(gap)}).`,
      ...tieBreakers(leaders),
    ],
    leaders,
  };
}

function withoutRanking({ entries }: QuestionSubject): Omit<Conclusion, "leaders"> {
  const title = "No engine can be ranked";
  if (entries.every(({ result }) => result.asked === 0)) {
    return { headline: title, sentences: ["No case has been asked yet."] };
  }
  if (entries.every(({ result }) => result.labelled === 0)) {
    const sentences = ["No case that was asked has a label, so accuracy and calibration are unknown."];
    return { headline: title, sentences: [...sentences, "Speed, cost and failures are below."] };
  }
  return { headline: title, sentences: ["No engine answered enough of the labelled cases to be judged on them."] };
}

export function comparisonOf({ comparisons }: QuestionSubject, above: Entry, below: Entry): Comparison | undefined {
  return comparisons.find(({ a, b }) => a === above.engine && b === below.engine);
}

export function isWin(comparison: Comparison | undefined): boolean {
  return comparison !== undefined && !comparison.tie && comparison.difference > 0;
}

function evidence({ interval, p_value }: Comparison): string {
  return `95% CI ${signedPoints(interval[0])} to ${signedPoints(interval[1])}, ${pValue(p_value)}`;
}

function onShared({ cases }: Comparison, { result }: Entry): string {
  return cases < result.labelled ? ` on the ${whole(cases)} that both were asked` : "";
}

function priceSentence(entry: Entry, rival?: Entry): string[] {
  const { usd_per_1k: cost, latency_ms } = entry.result;
  const against = (figure: number | null | undefined, format: (value: number) => string): string =>
    typeof figure === "number" ? ` (${rival!.engine}: ${format(figure)})` : "";
  const price =
    cost === null
      ? "Its cost is unknown"
      : cost === 0 && !rival?.result.usd_per_1k
        ? "Its calls cost nothing"
        : `It costs ${dollars(cost)} per 1,000 cases${against(rival?.result.usd_per_1k, dollars)}`;
  if (latency_ms.p95 === null) return [cost === null ? "Its cost and latency are unknown." : `${price}.`];
  const speed = `95% of its answers come within ${milliseconds(latency_ms.p95)}`;
  return [`${price}, and ${speed}${against(rival?.result.latency_ms.p95, milliseconds)}.`];
}

function tieBreakers(leaders: readonly Entry[]): string[] {
  const least = (figure: (entry: Entry) => number | null): [Entry[], number] | undefined => {
    if (leaders.some((entry) => figure(entry) === null)) return undefined;
    const lowest = Math.min(...leaders.map((entry) => figure(entry)!));
    return [leaders.filter((entry) => figure(entry) === lowest), lowest];
  };
  const cheapest = least(({ result }) => result.usd_per_1k);
  const fastest = least(({ result }) => result.latency_ms.p95);
  const unpriced = leaders.filter(({ result }) => result.usd_per_1k === null);
  const price = !cheapest
    ? `The cost of ${names(unpriced)} is unknown`
    : cheapest[0].length === leaders.length
      ? `Each costs ${dollars(cheapest[1])} per 1,000 cases`
      : `The lowest cost is that of ${names(cheapest[0])}, at ${dollars(cheapest[1])} per 1,000 cases`;
  const quickest = fastest?.[0].length === 1 && fastest[0][0]!.engine;
  if (cheapest?.[0].length === 1 && cheapest[0][0]!.engine === quickest) {
    return [
      `${quickest} is both the cheapest, at ${dollars(cheapest[1])} per 1,000 cases, and the fastest, with a p95 of ${milliseconds(fastest![1])}.`,
    ];
  }
  return [quickest ? `${price}; ${quickest} is the fastest, with a p95 of ${milliseconds(fastest[1])}.` : `${price}.`];
}

/** Signs that an engine's accuracy says nothing about its reading of the cases. */
export function doubtsAbout(question: QuestionSubject): string[] {
  if (isRanking(question)) return [];
  const { unproven, yardstick } = againstGuessing(question);
  const verb = unproven.length > 1 ? "are" : "is";
  const doubts = unproven.length > 0 ? [`${names(unproven)} ${verb} not shown to be better than ${yardstick}.`] : [];
  for (const { engine, isBaseline, result, rows } of question.entries) {
    if (isBaseline || result.status === "incomplete" || result.distinct_answers !== 1) continue;
    const chosen = rows.filter(({ answer }) => answer.status === "ok" && !answer.forced);
    if (chosen.length < 2 || result.cases < 2) continue;
    const only = outcomeName(chosen[0]!.question, chosen[0]!.answer.value!);
    doubts.push(`${engine} always gives one answer, ${quoted(only)}.`);
  }
  return doubts;
}

/** The ranked engines that are shown to do better than answering without reading the case. */
export function provenEntries(question: QuestionSubject): Entry[] {
  const unproven = isRanking(question) ? [] : againstGuessing(question).unproven;
  return question.ranked.filter((entry) => !entry.isBaseline && !unproven.includes(entry));
}

/** Measured against `majority`, or in a run without it, the commonest label. */
function againstGuessing(question: QuestionSubject): { unproven: Entry[]; yardstick?: string } {
  const contenders = question.ranked.filter(({ isBaseline }) => !isBaseline);
  const baseline = question.ranked.find(({ isBaseline }) => isBaseline);
  if (baseline) {
    return {
      unproven: contenders.filter((entry) => !isWin(comparisonOf(question, entry, baseline))),
      yardstick: `${baseline.engine}, which does not read the case and scores ${percent(baseline.result.accuracy)}`,
    };
  }
  const constant = contenders[0] && bestConstant(contenders[0]);
  if (!constant) return { unproven: [] };
  return {
    unproven: contenders.filter(({ result }) => result.accuracy_interval![0] <= constant.share),
    yardstick: `always answering ${quoted(constant.answer)}, which scores ${percent(constant.share)}`,
  };
}

/** The one answer that is acceptable most often. */
function bestConstant({ rows }: Entry): { answer: string; share: number } | undefined {
  const labelled = rows.filter(isLabelled);
  const hits = new Map<string, number>();
  for (const { label } of labelled)
    for (const outcome of label!.acceptable) hits.set(outcome, (hits.get(outcome) ?? 0) + 1);
  if (!labelled[0]?.question.outcomes.includes(NO_OPTION)) hits.delete(NO_OPTION);
  const [top] = [...hits].sort((a, b) => b[1] - a[1]);
  return top && { answer: outcomeName(labelled[0]!.question, top[0]), share: top[1] / labelled.length };
}

const STOPS: ReadonlyMap<string, string> = new Map([
  ["limit", "by a limit on cases"],
  ["cost_limit", "by its cost cap"],
  ["unknown_cost", "because a cost was unknown"],
]);

/** What a reader must know about the run as a whole before trusting any figure. */
export function runWarnings({ results, warnings }: Subject): Block[] {
  const down = [
    ...new Set(results.results.filter(({ status }) => status === "incomplete").map(({ engine }) => engine)),
  ];
  return [
    results.stopped !== null &&
      `The run was cut short ${STOPS.get(results.stopped) ?? "before it finished"}, so its figures cover only part of the ${count(results.cases, "case")}.`,
    down.length > 0 &&
      `${listed(down)} ${down.length > 1 ? "were" : "was"} unavailable for over 5% of requests and so not ranked. The conclusion says nothing about ${down.length > 1 ? "them" : "it"}.`,
    ...results.warnings,
    ...warnings,
  ].flatMap((words) => (words ? [warning(words)] : []));
}
