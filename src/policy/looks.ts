import { createHash } from "node:crypto";
import { tidy } from "../core/rounding.js";
import type { Evidence } from "./evidence.js";
import type { Look, Targets } from "./lock.js";

/** Enough to notice, 99 times in 100, that a tenth of a look's cases are used again. */
const SAMPLED_CASES = 48;
const DIGITS = 10;

/** Only a `new` look spends any confidence. A `free` one could certify nothing, whatever the labels. */
export type LookKind = "new" | "repeat" | "free";

export interface Looks {
  /** Every look on record, this one among them. */
  readonly all: Look[];
  /** Those that share cases with this one and count against it, itself included. */
  readonly overlapping: readonly Look[];
  readonly kind: LookKind;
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
    /** No engine has enough cases to meet the target. */
    readonly tooFew?: boolean;
    /** All else that decides a ranking's gate. */
    readonly ranking?: unknown;
  },
): Looks {
  const { targets, datasetHash } = search;
  if (searched.length === 0)
    return { all: [...earlier], overlapping: [], kind: "free", level: targets.confidence_level };
  const keys = new Set<string>();
  for (const { labelled } of searched) for (const row of labelled) keys.add(row.case.key.slice(0, DIGITS));
  const sorted = [...keys].sort();
  const look: Look = {
    id: idOf(searched, sorted, targets, search.ranking ?? targets.guard ?? [targets.max_error, search.cascades]),
    dataset_hash: datasetHash,
    cases: keys.size,
    risk: tidy(riskOfLook(targets)),
    ...(search.tooFew && { too_few_for: targets.max_error }),
    // Keys are hashes, so the lowest are a fair sample, and the same one in any order of the cases.
    sample: sorted.slice(0, SAMPLED_CASES).join(" "),
  };
  const repeats = earlier.some(({ id }) => id === look.id);
  const all = repeats ? [...earlier] : [...earlier, look];
  // A look with too few cases still previews other targets, so it counts once the target changes.
  const overlapping = all
    .filter((other) => other.too_few_for !== targets.max_error)
    .filter((other) => other.dataset_hash === datasetHash || other.sample.split(" ").some((key) => keys.has(key)));
  const spent = overlapping.reduce((sum, { risk }) => sum + risk, 0);
  const level = Math.max(0, Math.min(targets.confidence_level, Number((1 - spent).toFixed(9))));
  return { all, overlapping, kind: search.tooFew ? "free" : repeats ? "repeat" : "new", level };
}

/** Leaves out the settings that only pick among thresholds which all hold already. */
function idOf(searched: readonly Evidence[], keys: readonly string[], targets: Targets, goal: unknown): string {
  const { confirm_error, options, forbid, min_margin, method = "certify" } = targets;
  const settings = [goal, confirm_error, options, forbid, min_margin, method, riskOfLook(targets)];
  const digest = createHash("sha256").update(JSON.stringify([settings, searched[0]!.sample[0]!.question.hash, keys]));
  const parts = searched.map(({ sample }) => {
    const signed = new Float64Array(
      sample.map(({ answer, correct }) => (correct ? 1 : -1) * (1 + (answer.probability ?? 2))),
    );
    return createHash("sha256").update(signed.sort()).digest("hex");
  });
  return digest.update(parts.sort().join()).digest("hex").slice(0, 16);
}
