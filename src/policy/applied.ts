import { isAccepted } from "../core/band.js";
import { groupBy } from "../core/group.js";
import { pairUp } from "../run/compare.js";
import { guardResult } from "../run/guard.js";
import { countCases, isAnswered, isLabelled, named, rateOf } from "../run/metrics.js";
import type { Observation } from "../run/observation.js";
import { isQuery, queriesOf, rankingResult } from "../run/ranking.js";
import type { GuardResult, RankingResult, Rates } from "../run/results.js";
import type { Run } from "../run/run.js";
import { applyLock, setHashes } from "./apply.js";
import type { Lock, Policy } from "./lock.js";
import { rankingReason } from "./rerank.js";
import { type Verdict, verdictOf } from "./verdict.js";

/** What a lock's policy makes of one engine's answers to one question. These are keys of `bench --lock --json`. */
export interface AppliedResult extends Rates<"coverage" | "false_decision_rate"> {
  readonly question: string;
  readonly engine: string;
  readonly policy: string | null;
  /** `baseline` is the application without a decision model, and `none` an engine that the lock has no policy for. */
  readonly status: Policy["status"] | "none" | "baseline";
  /** The policy was fitted on some of these very cases, so the figures are no test of it. */
  readonly in_sample: boolean;
  readonly cases: number;
  /** These count every repeat. A ranking's decision is to use the model's order, and is false when NDCG falls. */
  readonly decisions: number;
  readonly abstentions: number;
  readonly false_decisions: number;
  /** Abstentions whose answer was right. */
  readonly correct_abstentions: number;
  /** Why it abstained, commonest first. */
  readonly reasons: readonly { readonly reason: string; readonly count: number }[];
  readonly guard?: GuardResult;
  readonly ranking?: RankingResult;
}

type Ruling = Pick<Verdict, "band"> & { readonly reason: string };
type Rulings = ReadonlyMap<Observation, Ruling>;

/** Measures every policy that a lock has for a run's questions, each beside the baseline that always abstains. */
export function measureLock(lock: Lock, run: Run): AppliedResult[] {
  return run.questionIds.flatMap((question) => {
    const policies = lock.policies.filter((policy) => policy.question === question);
    if (policies.length === 0) return [];
    const isGuard = policies.some(({ targets }) => targets.guard);
    const k = run.rankingOf(question)?.k;
    const measure = (engine: string, policy: Policy | undefined, rulings: Rulings): AppliedResult => {
      const rows = [...rulings.keys()];
      return {
        question,
        engine,
        policy: policy?.id ?? null,
        status: policy?.status ?? "none",
        in_sample: policy !== undefined && policy.status !== "advisory" && wasFittedOn(lock, policy, run),
        ...tally(rulings),
        ...(isGuard && { guard: guardResult(rows, (row) => rulings.get(row)!.band) }),
        ...(k !== undefined && { ranking: rankingResult(rows.filter(isQuery), k) }),
      };
    };
    const engines = run.plan.engines.map(({ name }) => {
      const { policy, observations, verdicts } = applyLock(lock, run, name, question);
      const rulings =
        k === undefined
          ? new Map(observations.map((row, at) => [row, verdicts[at]!]))
          : reranked(run, name, question, policy);
      return { name, policy, rulings };
    });
    const cascades = policies.flatMap((policy) => {
      const rulings = cascaded(run, policy);
      return rulings ? [{ name: policy.engine, policy, rulings }] : [];
    });
    const widest = engines.reduce((most, one) => (one.rulings.size > most.rulings.size ? one : most));
    const rows = k === undefined ? [...widest.rulings.keys()] : queriesOf(run, widest.name, question, () => false);
    return [
      ...[...engines, ...cascades].map(({ name, policy, rulings }) => measure(name, policy, rulings)),
      abstaining(question, rows, isGuard, k),
    ];
  });
}

function tally(rulings: Rulings) {
  const rows = [...rulings.keys()];
  const decides = (row: Observation): boolean => isAccepted(rulings.get(row)!);
  const isFalse = (row: Observation): boolean => {
    if (isQuery(row)) return row.reranked.ndcg! < row.original.ndcg!;
    const { band } = rulings.get(row)!;
    return band === "act" ? !row.correct : !row.label!.acceptable.includes(String(band === "quarantine"));
  };
  const judged = rows.filter((row) => decides(row) && isLabelled(row));
  const abstained = rows.filter((row) => !decides(row));
  return {
    cases: countCases(rows),
    ...named({ coverage: rateOf(rows, decides), false_decision_rate: rateOf(judged, isFalse) }),
    decisions: rows.length - abstained.length,
    abstentions: abstained.length,
    false_decisions: judged.filter(isFalse).length,
    correct_abstentions: abstained.filter((row) => row.correct && !isQuery(row)).length,
    reasons: [...groupBy(abstained, (row) => rulings.get(row)!.reason)]
      .map(([reason, { length }]) => ({ reason, count: length }))
      .sort((a, b) => b.count - a.count),
  };
}

/** Without a model, every case goes to the fallback, every passage is let through, and every order is kept. */
function abstaining(
  question: string,
  rows: readonly Observation[],
  isGuard: boolean,
  k: number | undefined,
): AppliedResult {
  const guard =
    isGuard &&
    guardResult(
      rows,
      () => "allow",
      () => true,
    );
  return {
    question,
    engine: "abstain",
    policy: null,
    status: "baseline",
    in_sample: false,
    ...certain(tally(new Map(rows.map((row) => [row, { band: "hand_over", reason: "no_model" }])))),
    correct_abstentions: 0,
    ...(guard && { guard: certain(guard) }),
    ...(k !== undefined && {
      ranking: {
        ...rankingResult(rows.filter(isQuery), k),
        rerank_rate_interval: null,
        ndcg_gain: null,
        precision_gain: null,
      },
    }),
  };
}

/** What holds by definition has no interval. */
function certain<Figures extends object>(figures: Figures): Figures {
  const entries = Object.entries(figures).map(([key, value]) => [key, key.endsWith("_interval") ? null : value]);
  return Object.fromEntries(entries);
}

/** The queries as `rerank` would have left them. */
function reranked(run: Run, engine: string, question: string, policy: Policy | undefined): Rulings {
  const setHashOf = setHashes(run.plan);
  const objection = (row: Observation): string | undefined =>
    rankingReason(policy, row.answer, { questionHash: row.question.hash, setHash: setHashOf(row.case) });
  const queries = queriesOf(run, engine, question, (row) => objection(row) === undefined);
  return new Map(
    queries.map((query): [Observation, Ruling] => {
      const reason = query.candidates.map(objection).find(Boolean);
      return [query, reason ? { band: "hand_over", reason } : { band: "act", reason: policy!.status }];
    }),
  );
}

/** A cascade that calibration put together is replayed from its two stages. Undefined for any other policy. */
function cascaded(run: Run, policy: Policy): Rulings | undefined {
  const { route, question, engine } = policy;
  const inRun = (name: string): boolean => run.plan.engines.some((one) => one.name === name);
  if (!route?.below || route.stages.length !== 2 || inRun(engine) || !route.stages.every(inRun)) return undefined;
  const [cheap, strong] = route.stages as [string, string];
  const [first, second] = pairUp(run.observations(cheap, question), run.observations(strong, question));
  const setHashOf = setHashes(run.plan);
  return new Map(
    first.map((own, at) => {
      const stays = isAnswered(own) && (own.answer.probability ?? -1) >= route.below![0]!;
      const row = stays ? own : second[at]!;
      const asked = { questionHash: row.question.hash, setHash: setHashOf(row.case) };
      return [row, verdictOf(policy, { ...row.answer, engine: stays ? cheap : strong }, asked)];
    }),
  );
}

/** The lock keeps a sample of the hashes of the cases that it looked at. */
function wasFittedOn({ questions }: Lock, policy: Policy, { plan }: Run): boolean {
  if (policy.dataset_hash === plan.dataset_hash) return true;
  const looks = questions.find(({ id }) => id === policy.question)?.looks ?? [];
  const sampled = new Set(
    looks.flatMap((look) => (look.dataset_hash === policy.dataset_hash ? look.sample.split(" ") : [])),
  );
  const [digits] = [...sampled].map(({ length }) => length);
  return plan.cases.some(({ key }) => sampled.has(key.slice(0, digits)));
}

/** What a reader must know before trusting these figures. */
export function appliedWarnings(applied: readonly AppliedResult[]): string[] {
  if (applied.length === 0) return ["The lock has no policy for any question of this run."];
  const fitted = [...new Set(applied.filter(({ in_sample }) => in_sample).map(({ question }) => question))];
  const stale = applied.flatMap(({ engine, question, reasons }) =>
    reasons
      .filter(({ reason }) => reason === "model_changed" || reason === "question_changed")
      .map(
        ({ reason }) =>
          `${engine}: its policy on ${question} was made for another ${reason === "model_changed" ? "model" : "wording"}, and is not applied. Calibrate again.`,
      ),
  );
  const inSample = `The applied figures for ${fitted.join(", ")} are in-sample: the lock was fitted on some or all of these cases. Bench fresh cases to test it.`;
  return fitted.length > 0 ? [inSample, ...stale] : stale;
}
