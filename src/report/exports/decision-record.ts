import { count, dollars, percent, points, pValue, whole } from "../../core/format.js";
import { groupBy } from "../../core/group.js";
import { own } from "../../core/json.js";
import type { RunCase } from "../../run/plan.js";
import { type Block, type Blocks, note, section, table, text, warning } from "../blocks.js";
import { markdownOf } from "../markdown.js";
import { COMPARISON_KEY, comparisonBlocks } from "../sections/comparison.js";
import { comparisonOf, conclude, doubtsAbout, provenEntries, runWarnings } from "../sections/conclusion.js";
import { failuresSection } from "../sections/failures.js";
import { isRanking } from "../sections/kinds.js";
import { enginesTable, runFacts } from "../sections/provenance.js";
import { byline, MOST_QUESTIONS } from "../sections/summary.js";
import { policyBlocks, policyName, promiseOf, thresholdsOf } from "../sections/thresholds.js";
import { type Entry, outcomeName, type QuestionSubject, type Subject } from "../subject.js";
import { clipped, LONGEST_NAME, listed } from "../words.js";

const MOST_SHARES = 8;

/** Why an engine was picked, to be kept beside the code. Every number in it comes from the run or its lock. */
export function decisionRecord(subject: Subject): string {
  const questions = subject.questions.slice(0, MOST_QUESTIONS);
  const each = (blocksOf: (question: QuestionSubject) => Blocks): Block[] =>
    questions.map((question) => section(question.id, blocksOf(question)));
  const blocks = [
    note(byline(subject)),
    ...runWarnings(subject),
    questions.length < subject.questions.length &&
      warning(`This covers the first ${questions.length} of ${count(subject.questions.length, "question")}.`),
    section("Labelled set", labelledSet(subject, questions)),
    section("Engines", [enginesTable(subject)]),
    section("Results", [
      note(COMPARISON_KEY),
      ...each((question) => [...comparisonBlocks(question, subject), ...policyBlocks(question)]),
      failuresSection(subject),
    ]),
    section(
      "Decision",
      each((question) => decision(question, subject)),
    ),
    section("Run it again when", [{ kind: "list", items: triggers(subject, questions) }]),
    section("Provenance", [runFacts(subject)]),
  ];
  return markdownOf([section(`Decision record: ${subject.results.name}`, blocks)]);
}

function labelledSet({ run: { plan } }: Subject, questions: readonly QuestionSubject[]): Blocks {
  const { cases } = plan;
  const grouped = cases.filter(({ group }) => group !== undefined);
  const groups = new Set(grouped.map(({ group }) => group)).size;
  const rows = questions.map(({ id, wordings }) => {
    const labelled = cases.filter(({ labels }) => own(labels, id));
    const labelOf = ({ labels }: RunCase) => own(labels, id)!;
    const open = labelled.filter((one) => labelOf(one).acceptable.length > 1);
    const makeUp = shares(labelled, (one) => outcomeName(wordings[0]!, labelOf(one).expected));
    return [id, wordings[0]!.type, whole(labelled.length), whole(open.length), makeUp];
  });
  return [
    text(
      `${count(cases.length, cases.some(({ candidate }) => candidate) ? "row" : "case")}, with hash ${plan.dataset_hash}.${groups > 0 ? ` ${whole(grouped.length)} of them are in ${count(groups, "group")}, and a group counts once as evidence.` : ""}`,
    ),
    cases.some(({ kind }) => kind !== undefined) &&
      text(`By kind: ${shares(cases, ({ kind }) => kind ?? "(no kind)")}.`),
    table(["Question", "Type", "Labelled", "With several right answers", "Labels"], rows, [0, 1, 4]),
  ];
}

function shares(cases: readonly RunCase[], nameOf: (one: RunCase) => string): string {
  const groups = [...groupBy(cases, nameOf)].sort((a, b) => b[1].length - a[1].length);
  return listed(
    groups.map(([name, { length }]) => `${clipped(name, LONGEST_NAME)} (${whole(length)})`),
    MOST_SHARES,
  );
}

interface Recommendation {
  /** One engine, or the stages of a cascade. */
  readonly entries: readonly Entry[];
  readonly words: string;
}

/** The lock's choice, else the most accurate engine, and among engines that tie, the cheapest and then the fastest. */
function choiceFor(question: QuestionSubject): Recommendation | undefined {
  const { chosen } = question.locked;
  if (chosen) {
    const named = [chosen.engine, ...chosen.stages.map(({ engine }) => engine)];
    const entries = question.entries.filter(({ engine }) => named.includes(engine));
    return { entries, words: `${policyName(chosen)}, which calibration chose among those that meet the error target.` };
  }
  const proven = provenEntries(question);
  const level = conclude(question).leaders;
  const leaders = level.filter((entry) => proven.includes(entry));
  if (leaders.length === 0 || level.some(({ isBaseline }) => isBaseline)) return undefined;
  if (level.length === 1) {
    const ground = question.ranked.length > 1 ? "the most accurate" : "the only engine ranked";
    return { entries: leaders, words: `${leaders[0]!.engine}, ${ground}.` };
  }
  const grounds = [
    ["the cheapest", ({ result }: Entry) => result.usd_per_1k],
    ["the fastest", ({ result }: Entry) => result.latency_ms.p95],
  ] as const;
  let left = leaders;
  const won: string[] = [];
  for (const [ground, figure] of grounds) {
    if (left.length === 1 || left.some((entry) => figure(entry) === null)) break;
    const least = Math.min(...left.map((entry) => figure(entry)!));
    const best = left.filter((entry) => figure(entry) === least);
    if (best.length < left.length) won.push(ground);
    left = best;
  }
  const ground = won.join(" and then ") || "the highest scoring";
  return {
    entries: [left[0]!],
    words: `${left[0]!.engine}, ${ground} of the engines that these cases cannot tell apart.`,
  };
}

function decision(question: QuestionSubject, subject: Subject): Blocks {
  const { headline, sentences } = conclude(question);
  const opening = [text(`${headline}. ${sentences.join(" ")}`), ...doubtsAbout(question).map(warning)];
  const choice = choiceFor(question);
  if (!choice) return [...opening, text("This run supports no choice of engine.")];
  const { chosen } = question.locked;
  if (isRanking(question)) {
    const policy = chosen
      ? `Rerank with ${chosen.engine} (${chosen.status}). ${promiseOf(chosen)}`
      : "No policy is in force, so rerank keeps the original order.";
    return [...opening, text(policy)];
  }
  const threshold = chosen
    ? `${thresholdsOf(chosen)} (${chosen.status}), which covers ${percent(chosen.coverage)} of ${chosen.unit}s and leaves the rest to ${chosen.fallback}. ${promiseOf(chosen)}`
    : "none is certified, so no bound on the error of answers acted on is claimed.";
  const facts = [
    ["Use", choice.words],
    ["Threshold", threshold],
    ["Second source", secondSource(question, choice, subject)],
    ["Cascade", cascadeWords(question)],
  ] as const;
  return [...opening, { kind: "facts", facts }];
}

/** The best engine that would not go down with the chosen one. */
function secondSource(question: QuestionSubject, { entries }: Recommendation, { run }: Subject): string {
  const supplier = ({ engine }: Entry): string => {
    const { endpoint } = run.engine(engine);
    return endpoint && URL.canParse(endpoint) ? new URL(endpoint).host : `local ${engine}`;
  };
  const used = entries.map(supplier);
  const spare = provenEntries(question).find((entry) => !used.includes(supplier(entry)));
  if (!spare) return "none. No engine that is served from elsewhere is shown to beat guessing.";
  const figures = `${spare.engine}, right on ${percent(spare.result.accuracy)}`;
  const gap = comparisonOf(question, entries[0]!, spare) ?? comparisonOf(question, spare, entries[0]!);
  if (!gap || entries.length > 1) return `${figures}.`;
  const side = (gap.b === spare.engine) === gap.difference > 0 ? "behind" : "ahead of";
  return gap.tie
    ? `${figures}, which ties with ${entries[0]!.engine}.`
    : `${figures}, ${points(Math.abs(gap.difference))} points ${side} ${entries[0]!.engine} (${pValue(gap.p_value)}).`;
}

function cascadeWords({ locked }: QuestionSubject): string {
  if (locked.policies.length === 0) return "not assessed. sureline calibrate searches for one.";
  const cascades = locked.frontier.filter(({ stages }) => stages.length > 1).sort((a, b) => b.coverage - a.coverage);
  const best = cascades.find(({ chosen }) => chosen) ?? cascades[0];
  if (!best) return "none. Calibration found no cascade that meets the target and improves on a single engine.";
  const cost = best.usd_per_1k === null ? "an unknown cost" : `${dollars(best.usd_per_1k)} per 1,000 cases in calls`;
  const figures = `${best.stages.join(" then ")} passes on ${percent(best.escalated)} of cases and covers ${percent(best.coverage)}, at ${cost}.`;
  return best.chosen ? figures : `not chosen. ${figures}`;
}

function triggers({ run }: Subject, questions: readonly QuestionSubject[]): string[] {
  const picked = questions.flatMap((question) => choiceFor(question)?.entries ?? []);
  const ofEngines = [...groupBy(picked, ({ engine }) => engine)].flatMap(([engine, entries]) => {
    const { price, checkpoint, out_of_fold } = run.engine(engine);
    const models = [...new Set(entries.flatMap(({ result }) => result.models.flatMap(({ model }) => model ?? [])))];
    const named = models.length > 0 ? `answers as anything but ${listed(models)}` : "changes its model";
    const version = out_of_fold ? "is trained for use: the models scored here will never ship" : named;
    const billed = price && price.input_per_million_usd + price.output_per_million_usd > 0;
    return [
      `${engine} ${version}${checkpoint ? `, or its checkpoint is no longer ${checkpoint}` : ""}.`,
      ...(billed
        ? [
            `The price of ${engine} moves from ${dollars(price.input_per_million_usd)} in and ${dollars(price.output_per_million_usd)} out per million tokens${price.checked_at ? `, as of ${price.checked_at}` : ""}.`,
          ]
        : []),
    ];
  });
  const ofQuestions = questions.flatMap((question) => {
    const { id, wordings, locked } = question;
    const [only, other] = choiceFor(question)?.entries ?? [];
    const floor = other || isRanking(question) ? undefined : only?.result.accuracy_interval?.[0];
    const bound = locked.chosen?.error_bound;
    return [
      `The wording, options or order of ${id} change${wordings.length === 1 ? ` (hash ${wordings[0]!.hash})` : ""}.`,
      floor === undefined
        ? ""
        : `A large new sample puts ${only!.engine} below ${percent(floor)} on ${id}, the low end of its interval here.`,
      typeof bound === "number"
        ? `An audit finds over ${percent(bound)} of the answers to ${id} that were acted on wrong.`
        : "",
    ].filter(Boolean);
  });
  return [...ofEngines, ...ofQuestions, "Traffic stops resembling the labelled set above, or its labels change."];
}
