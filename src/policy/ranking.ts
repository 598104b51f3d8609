import { fixed } from "../core/format.js";
import { groupBy } from "../core/group.js";
import { routeOf } from "../engines/wrappers/cascade.js";
import { isLabelled } from "../run/metrics.js";
import { evidenceUnits } from "../run/observation.js";
import type { RunQuestion } from "../run/plan.js";
import { type Query, queriesOf } from "../run/ranking.js";
import type { Run } from "../run/run.js";
import { meanLowerBound } from "../stats/bounded-mean.js";
import { mean } from "../stats/quantile.js";
import { signFlipPValue } from "../stats/sign-flip.js";
import { expenseOf } from "./cascade-search.js";
import type { Evidence } from "./evidence.js";
import { needsMore, type Shortfall } from "./ladder.js";
import { type Look, type Policy, policyId, type Targets } from "./lock.js";
import { countLook, riskOfLook } from "./looks.js";
import { policyOf, type Setting } from "./policy.js";
import { evidenceIn, type Scope, type Search, wornOut } from "./search.js";

/** Forecasts stop at this many times the queries in hand. */
const GROWTHS = [1.25, 1.5, 2, 3, 5, 8, 12, 20];

type Gate = Required<NonNullable<Targets["ranking"]>>;

/** A query, or the mean of those in one group, with its repeats. */
interface Unit {
  readonly before: number;
  readonly after: number;
  readonly precisionBefore: number;
  readonly precisionAfter: number;
}

/** Tests each engine's order against the original. Nothing is fitted, so every labelled query is evidence. */
export function searchRanking(
  run: Run,
  question: RunQuestion,
  targets: Targets,
  scope: Scope,
  earlier: readonly Look[],
): Search {
  const evidence = evidenceIn(run, question, scope);
  const searched = evidence.filter(({ obstacle }) => obstacle === null);
  const datasetHash = run.plan.dataset_hash;
  const looks = countLook(earlier, searched, {
    targets,
    datasetHash,
    cascades: false,
    ranking: [question.ranking, targets.ranking, datasetHash],
  });
  const setting = { question, targets, datasetHash, level: looks.level };
  const risk = riskOfLook(targets) / Math.max(1, searched.length);
  const policies = evidence.map((one) => {
    const queries = queriesOf(
      run,
      one.engine.name,
      question.id,
      ({ answer }) => typeof answer.probability === "number",
    );
    return rankingPolicy(
      { ...one, obstacle: one.obstacle ?? wornOut(looks) },
      queries.filter(isLabelled),
      setting,
      risk,
    );
  });
  const [chosen] = policies.filter(({ ranking }) => ranking).sort((a, b) => b.ranking!.ndcg - a.ranking!.ndcg);
  return { question, policies, chosen, frontier: [], looks, priced: false };
}

function rankingPolicy(evidence: Evidence, queries: readonly Query[], setting: Setting, risk: number): Policy {
  const { engine, stages, obstacle } = evidence;
  const { targets, question } = setting;
  const gate: Gate = { min_gain: 0.1, min_relative_gain: 0.1, max_precision_loss: 0, ...targets.ranking };
  const units = unitsOf(queries);
  const isCertain = targets.method !== "holdout";
  const shortfall =
    obstacle === null ? shortfallOf(units, gate, risk, isCertain) : { reason: obstacle, labelsNeeded: null };
  const about = {
    engine: engine.name,
    unit: units.length < new Set(queries.map((query) => query.case)).size ? "group" : "case",
    route: structuredClone(routeOf(engine.details)) as Policy["route"],
    pooled: false,
    escalated: 0,
    temperature: null,
    offers: [] as Policy["offers"],
    ...expenseOf(queries),
  } as const;
  const blank = policyOf(
    { stages, sample: [], shortfall: shortfall ?? { reason: "", labelsNeeded: 0 } },
    about,
    setting,
    risk,
  );
  if (shortfall) return { ...blank, cases: units.length };
  const average = (key: keyof Unit): number => mean(units.map((unit) => unit[key]))!;
  const policy: Policy = {
    ...blank,
    status: isCertain ? "certified" : "validated",
    reason: null,
    coverage: 1,
    cases: units.length,
    accepted: units.length,
    errors: units.filter(({ before, after }) => after < before).length,
    ranking: {
      k: question.ranking!.k,
      ...gate,
      ndcg: average("after"),
      original_ndcg: average("before"),
      precision: average("precisionAfter"),
      original_precision: average("precisionBefore"),
    },
  };
  return { ...policy, id: policyId(policy) };
}

function unitsOf(queries: readonly Query[]): Unit[] {
  const ids = evidenceUnits(queries);
  return [...groupBy(queries.keys(), (at) => ids?.[at] ?? at).values()].map((members) => {
    const average = (figure: (query: Query) => number | null): number =>
      mean(members.map((at) => figure(queries[at]!)!))!;
    return {
      before: average(({ original }) => original.ndcg),
      after: average(({ reranked }) => reranked.ndcg),
      precisionBefore: average(({ original }) => original.precision),
      precisionAfter: average(({ reranked }) => reranked.precision),
    };
  });
}

/** Whether the gate is met when each mean is judged by `estimate`, given the least that a value can be and a risk. */
function meets(units: readonly Unit[], gate: Gate, risk: number, estimate: typeof meanLowerBound) {
  const factor = 1 + gate.min_relative_gain;
  const of = (value: (unit: Unit) => number): number[] => units.map(value);
  // Either rise will do, so they share the risk. Precision must hold as well, which takes no share.
  const ndcg =
    estimate(
      of(({ before, after }) => after - before),
      -1,
      risk / 2,
    ) >= gate.min_gain ||
    estimate(
      of(({ before, after }) => after - factor * before),
      -factor,
      risk / 2,
    ) > 0;
  const precision =
    estimate(
      of((unit) => unit.precisionAfter - unit.precisionBefore),
      -1,
      risk,
    ) >=
    -gate.max_precision_loss - 1e-12;
  return { ndcg, precision, both: ndcg && precision };
}

function shortfallOf(units: readonly Unit[], gate: Gate, risk: number, isCertain: boolean): Shortfall | undefined {
  const missed = (reason: string): Shortfall => ({ reason, labelsNeeded: null });
  if (units.length === 0) return missed("No query has a relevant candidate. Label some, and run bench again.");
  const change = (before: keyof Unit, after: keyof Unit): string =>
    `from ${fixed(mean(units.map((unit) => unit[before])))} to ${fixed(mean(units.map((unit) => unit[after])))}`;
  const ndcg = `NDCG goes ${change("before", "after")}`;
  const seen = meets(units, gate, risk, (values) => mean(values)!);
  if (!seen.ndcg) return missed(`${ndcg}, which is short of the gate.`);
  if (!seen.precision) return missed(`${ndcg}, but precision falls ${change("precisionBefore", "precisionAfter")}.`);

  const passes = (sample: readonly Unit[]) => {
    if (isCertain) return meets(sample, gate, risk, meanLowerBound);
    const beatsChance = signFlipPValue(sample.map(({ before, after }) => after - before)) <= risk;
    return { ndcg: beatsChance, both: beatsChance };
  };
  const now = passes(units);
  if (now.both) return undefined;
  const doubt = now.ndcg
    ? `${ndcg}, but a loss of precision is not ruled out.`
    : `${ndcg}, which meets the gate, but on too few queries to be sure of it.`;
  const grown = (growth: number): Unit[] =>
    Array.from({ length: Math.ceil(units.length * growth) }, (_, at) => units[at % units.length]!);
  const growth = GROWTHS.find((one) => passes(grown(one)).both);
  if (growth === undefined)
    return missed(now.ndcg ? `${doubt} Set \`max_precision_loss\` to what you can bear.` : doubt);
  const more = needsMore(units.length * (growth - 1));
  return { ...more, reason: `${doubt} ${more.reason}` };
}
