import { tidy } from "../core/rounding.js";
import type { Candidate, Policy } from "./lock.js";

export type Expense = Pick<Policy, "usd_per_1k" | "latency_ms">;

/** A smaller saving of money or time is not worth any coverage. */
const CLEAR_SAVING = 0.2;

/** Calls, and a person for each case not accepted. Null without a price for either. */
function totalPerThousand({ usd_per_1k, coverage, targets: { review_cost } }: Policy): number | null {
  return usd_per_1k === null || review_cost === undefined ? null : usd_per_1k + 1000 * review_cost * (1 - coverage);
}

/** Whether all of these have a total cost, so that they can be ranked by it. */
export function arePriced(policies: readonly Policy[]): boolean {
  return policies.every((policy) => totalPerThousand(policy) !== null);
}

/**
 * The winner first. The leader is the cheapest in total or, without totals, the one that leaves least to a person. It
 * gives way to one that covers as much within a standard error, and is clearly cheaper to call or else clearly faster.
 */
export function ranked(policies: readonly Policy[]): Policy[] {
  const priced = arePriced(policies);
  const sorted = policies.toSorted(
    (a, b) =>
      (priced ? totalPerThousand(a)! - totalPerThousand(b)! : 0) ||
      b.coverage - a.coverage ||
      byExpense(a, b) ||
      a.stages.length - b.stages.length,
  );
  const [leader] = sorted;
  if (!leader) return [];
  const noise = Math.sqrt((leader.coverage * (1 - leader.coverage)) / leader.cases);
  // A total has weighed calls against coverage already, so only those whose calls cost the same still tie.
  const tied = sorted.filter(
    (one) => one.coverage >= leader.coverage - noise && (!priced || tidy(one.usd_per_1k! - leader.usd_per_1k!) === 0),
  );
  const [winner] = nearLowest(nearLowest(tied, "usd_per_1k"), "latency_ms");
  return [winner!, ...sorted.filter((one) => one !== winner)];
}

/** Drops those that another clearly beats. One whose figure is unknown is beaten by none. */
function nearLowest(policies: readonly Policy[], key: keyof Expense): Policy[] {
  const lowest = Math.min(...policies.map((one) => one[key] ?? Infinity));
  return policies.filter((one) => (one[key] ?? 0) * (1 - CLEAR_SAVING) <= lowest);
}

/** The cheaper first, and at equal or unknown cost the faster. */
export function byExpense(a: Expense, b: Expense): number {
  return gap(a.usd_per_1k, b.usd_per_1k) || gap(a.latency_ms, b.latency_ms);
}

/** The engines of the run, and each cascade that nothing ranked above it matches on coverage, cost and latency. */
export function frontierOf(ranking: readonly Policy[]): Candidate[] {
  const matches = (a: Policy, b: Policy): boolean =>
    a.coverage >= b.coverage && gap(a.usd_per_1k, b.usd_per_1k) <= 0 && gap(a.latency_ms, b.latency_ms) <= 0;
  return ranking
    .filter((policy, place) => !policy.pooled || !ranking.slice(0, place).some((other) => matches(other, policy)))
    .map((policy, place) => ({
      engine: policy.engine,
      stages: policy.stages.map(({ engine }) => engine),
      thresholds: policy.stages.map(
        ({ lines }) => policy.guard?.quarantine ?? lines.find(({ option }) => option === null)?.threshold ?? null,
      ),
      coverage: policy.coverage,
      escalated: policy.escalated,
      usd_per_1k: policy.usd_per_1k,
      total_usd_per_1k: totalPerThousand(policy),
      latency_ms: policy.latency_ms,
      chosen: place === 0,
    }));
}

function gap(a: number | null, b: number | null): number {
  return a === null || b === null ? 0 : a - b;
}
