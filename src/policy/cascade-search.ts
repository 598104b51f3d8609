import { costPerThousand, latenciesOf } from "../run/engine-result.js";
import type { Observation } from "../run/observation.js";
import { thresholdRules } from "../stats/nested-rules.js";
import { mean } from "../stats/quantile.js";
import { type Evidence, independent, isAcceptable, type Rows } from "./evidence.js";
import { type Ladders, laddersOf } from "./ladder.js";
import { lineOf } from "./lines.js";
import type { Policy } from "./lock.js";
import { policyOf, type Setting } from "./policy.js";

/**
 * The probabilities below which a first stage may pass a case on. They are fixed in advance: one fitted to these cases
 * would choose, by their labels, which of them the second stage is judged on.
 */
export const HAND_OFFS: readonly number[] = [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999];

/** An engine, and what it may accept when it stands alone. */
export interface Contender {
  readonly evidence: Evidence;
  readonly ladders: Ladders;
}

/** The cost and mean latency of asking about each of these rows. */
export function expenseOf(rows: Rows): Pick<Policy, "usd_per_1k" | "latency_ms"> {
  return { usd_per_1k: costPerThousand(rows), latency_ms: mean(latenciesOf(rows)) };
}

/** Each pair once, the cheaper first; at equal or unknown cost the faster, and then the one that the run lists first. */
export function pairsOf(contenders: readonly Contender[]): [Contender, Contender][] {
  const expenses = contenders.map(({ evidence }) => expenseOf(evidence.labelled));
  const gap = (a: number, b: number, key: keyof (typeof expenses)[number]): number =>
    (expenses[a]![key] ?? Number.NaN) - (expenses[b]![key] ?? Number.NaN) || 0;
  return contenders.flatMap((one, a) =>
    contenders
      .slice(a + 1)
      .map((other, after): [Contender, Contender] =>
        (gap(a, a + 1 + after, "usd_per_1k") || gap(a, a + 1 + after, "latency_ms")) > 0 ? [other, one] : [one, other],
      ),
  );
}

/**
 * The certified cascades of two engines, at most one for each hand-off, which between them spend `risk`. The target is
 * on all that the cascade accepts, with the second stage's answers to just the cases that reach it. Each stage's
 * threshold must also hold for that engine alone, so an outage of either leaves the guarantee standing.
 */
export function certifyCascades([first, second]: [Contender, Contender], setting: Setting, risk: number): Policy[] {
  const { targets } = setting;
  const [early, late] = answeredByBoth(first.evidence.labelled, second.evidence.labelled);
  const names = [first, second].map(({ evidence }) => evidence.engine.name);
  const [asFirst, asSecond] = [asStage(early, names[0]!), asStage(late, names[1]!)];
  const acceptable = (row: Observation): boolean => isAcceptable(row, targets);
  const target = { option: null, max_error: targets.max_error };
  const firstExpense = expenseOf(early);

  return HAND_OFFS.filter((below) => first.ladders.act.holdsAt(below)).flatMap((below) => {
    const stays = asFirst.map(({ answer }) => answer.status === "ok" && (answer.probability ?? -1) >= below);
    const sample = stays.map((kept, at) => (kept ? asFirst : asSecond)[at]!);
    const [kept, reached] = [asFirst.filter((_, at) => stays[at]), asSecond.filter((_, at) => !stays[at])];
    const [keptRows, reachedRows] = [kept.filter(acceptable), reached.filter(acceptable)];
    const rules = thresholdRules(
      keptRows.map(() => Infinity).concat(reachedRows.map(({ answer }) => answer.probability!)),
      keptRows.concat(reachedRows).map(({ correct }) => correct!),
    );
    const together = laddersOf(rules, targets.max_error, targets, risk / HAND_OFFS.length);
    const [act, confirm] = (["act", "confirm"] as const).map(
      (band) => together[band]?.loosest((at) => at <= 1 && second.ladders[band]!.holdsAt(at)) ?? null,
    );
    if (act === null) return [];

    const stages = [
      { ...first.evidence.stages[0]!, lines: [lineOf(target, below, null, keptRows)] },
      { ...second.evidence.stages[0]!, lines: [lineOf(target, act!, confirm!, reachedRows)] },
    ];
    const secondExpense = expenseOf(reached);
    const total = (key: keyof typeof firstExpense): number | null =>
      firstExpense[key] === null || secondExpense[key] === null
        ? null
        : firstExpense[key] + (secondExpense[key] * reached.length) / sample.length;
    const about = {
      engine: names.join(">"),
      unit: first.evidence.unit,
      route: { stages: names, below: [below], grey_zone: null, rule: null },
      pooled: true,
      escalated: reached.length / sample.length,
      temperature: null,
      offers: [],
      usd_per_1k: total("usd_per_1k"),
      latency_ms: total("latency_ms"),
    };
    const policy = policyOf({ stages, sample }, about, setting, risk);
    return policy.status === "advisory" ? [] : [policy];
  });
}

/** Rows as a cascade's record would hold them, each naming its stage. One compact shape makes the many passes quick. */
function asStage(rows: Rows, engine: string): Rows {
  return rows.map((row) => {
    const { question, question_hash, type, status, value, probability, probabilities, model, checkpoint } = row.answer;
    const answer = {
      question,
      question_hash,
      type,
      status,
      value,
      probability,
      probabilities,
      model,
      checkpoint,
      engine,
    };
    const { repeat, label, correct, latencyMs, costUsd, unpricedAttempts } = row;
    return {
      case: row.case,
      repeat,
      question: row.question,
      answer,
      label,
      correct,
      latencyMs,
      costUsd,
      unpricedAttempts,
    };
  });
}

/** The two engines' rows side by side, one pair for each case or group that both were asked about. */
function answeredByBoth(first: Rows, second: Rows): [Rows, Rows] {
  const slot = (row: Observation): string => (row.repeat === 0 ? row.case.key : `${row.case.key} ${row.repeat}`);
  const others = new Map(second.map((row) => [slot(row), row]));
  const sample = independent(first.filter((row) => others.has(slot(row))));
  return [sample, sample.map((row) => others.get(slot(row))!)];
}
