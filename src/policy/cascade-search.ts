import { pairUp } from "../run/compare.js";
import { costPerThousand, latenciesOf } from "../run/engine-result.js";
import type { Observation } from "../run/observation.js";
import { thresholdRules } from "../stats/nested-rules.js";
import { mean } from "../stats/quantile.js";
import { byExpense, type Expense } from "./choice.js";
import { type Evidence, independent, isAcceptable, type Rows } from "./evidence.js";
import { type Ladders, laddersOf } from "./ladder.js";
import { lineOf } from "./lines.js";
import type { Policy } from "./lock.js";
import { policyOf, type Setting } from "./policy.js";

/**
 * The probabilities below which a first stage may pass a case on. They are fixed in advance: one fitted to these cases
 * would choose, by their labels, which of them the second stage is judged on.
 */
const HAND_OFFS: readonly number[] = [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999];

/** An engine, and what it may accept when it stands alone. */
export interface Contender {
  readonly evidence: Evidence;
  readonly ladders: Ladders;
  readonly expense: Expense;
}

/** The cost and mean latency of asking about each of these rows. */
export function expenseOf(rows: Rows): Expense {
  return { usd_per_1k: costPerThousand(rows), latency_ms: mean(latenciesOf(rows)) };
}

/** Each pair once, the cheaper first; at equal or unknown cost the faster, and then the one that the run lists first. */
export function pairsOf(contenders: readonly Contender[]): [Contender, Contender][] {
  return contenders.flatMap((one, at) =>
    contenders
      .slice(at + 1)
      .map((other): [Contender, Contender] =>
        byExpense(one.expense, other.expense) > 0 ? [other, one] : [one, other],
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
  const [asFirst, asSecond] = answeredByBoth(first.evidence.labelled, second.evidence.labelled);
  const names = [first, second].map(({ evidence }) => evidence.engine.name);
  const acceptable = (row: Observation): boolean => isAcceptable(row, targets);
  const target = { option: null, max_error: targets.max_error };
  const firstExpense = expenseOf(asFirst);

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
    const total = (key: keyof Expense): number | null =>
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

/** The two engines' rows side by side, one pair for each case or group that both were asked about. */
function answeredByBoth(first: Rows, second: Rows): [Rows, Rows] {
  const [shared, others] = pairUp(first, second);
  return [independent(shared), independent(others)];
}
