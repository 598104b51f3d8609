import { createHash } from "node:crypto";
import { tidy } from "../core/rounding.js";
import type { Evidence } from "./evidence.js";
import type { Look, Targets } from "./lock.js";

/** Enough to notice, 99 times in 100, that a tenth of a look's cases are used again. */
const SAMPLED_CASES = 48;
const DIGITS = 10;

export interface Looks {
  /** Every look on record, this one among them. */
  readonly all: Look[];
  /** Those that share cases with this one, itself included. */
  readonly overlapping: readonly Look[];
  /** The confidence level that holds for them together, and at most the one asked for. */
  readonly level: number;
}

/** The chance of a false certificate that one look may spend. */
export function riskOfLook({ confidence_level, looks = 1 }: Targets): number {
  return (1 - confidence_level) / looks;
}

/** Adds this search to the earlier ones, unless it repeats one of them exactly and so can find nothing new. */
export function countLook(
  earlier: readonly Look[],
  searched: readonly Evidence[],
  search: {
    readonly targets: Targets;
    readonly datasetHash: string;
    readonly cascades: boolean;
    /** All else that decides a ranking's gate. */
    readonly ranking?: unknown;
  },
): Looks {
  const { targets, datasetHash } = search;
  if (searched.length === 0) return { all: [...earlier], overlapping: [], level: targets.confidence_level };
  const keys = new Set<string>();
  for (const { labelled } of searched) for (const row of labelled) keys.add(row.case.key.slice(0, DIGITS));
  const sorted = [...keys].sort();
  const look: Look = {
    id: idOf(searched, sorted, targets, search.ranking ?? search.cascades),
    dataset_hash: datasetHash,
    cases: keys.size,
    risk: tidy(riskOfLook(targets)),
    // Keys are hashes, so the lowest are a fair sample, and the same one in any order of the cases.
    sample: sorted.slice(0, SAMPLED_CASES).join(" "),
  };
  const all = earlier.some(({ id }) => id === look.id) ? [...earlier] : [...earlier, look];
  const overlapping = all.filter(
    (other) => other.dataset_hash === datasetHash || other.sample.split(" ").some((key) => keys.has(key)),
  );
  const spent = overlapping.reduce((sum, { risk }) => sum + risk, 0);
  return { all, overlapping, level: Math.max(0, Math.min(targets.confidence_level, Number((1 - spent).toFixed(9)))) };
}

/** Leaves out the settings that only pick among thresholds which all hold already. */
function idOf(searched: readonly Evidence[], keys: readonly string[], targets: Targets, scope: unknown): string {
  const { max_error, confirm_error, options, forbid, guard, min_margin, method = "certify" } = targets;
  const settings = [max_error, confirm_error, options, forbid, guard, min_margin, method, riskOfLook(targets), scope];
  const digest = createHash("sha256").update(JSON.stringify([settings, searched[0]!.sample[0]!.question.hash, keys]));
  const parts = searched.map(({ sample }) => {
    const signed = Float64Array.from(
      sample,
      ({ answer, correct }) => (correct ? 1 : -1) * (1 + (answer.probability ?? 2)),
    );
    return createHash("sha256").update(signed.sort()).digest("hex");
  });
  return digest.update(parts.sort().join()).digest("hex").slice(0, 16);
}
