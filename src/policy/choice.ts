import type { Candidate, Policy } from "./lock.js";

/** Calls, and a person for each case not accepted. Null without a price for either. */
function totalPerThousand({ usd_per_1k, coverage, targets: { review_cost } }: Policy): number | null {
  return usd_per_1k === null || review_cost === undefined ? null : usd_per_1k + 1000 * review_cost * (1 - coverage);
}

/** Whether all of these have a total cost, so that they can be ranked by it. */
export function arePriced(policies: readonly Policy[]): boolean {
  return policies.every((policy) => totalPerThousand(policy) !== null);
}

/** Cheapest in total first. Without totals, those that leave least to a person, since a person costs more than a call. */
export function ranked(policies: readonly Policy[]): Policy[] {
  const priced = arePriced(policies);
  return policies.toSorted(
    (a, b) =>
      (priced ? totalPerThousand(a)! - totalPerThousand(b)! : 0) ||
      b.coverage - a.coverage ||
      gap(a.usd_per_1k, b.usd_per_1k) ||
      gap(a.latency_ms, b.latency_ms) ||
      a.stages.length - b.stages.length,
  );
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
