import { usageError } from "../../core/errors.js";
import { quoted, suggest } from "../../core/nearest.js";
import type { Spooled } from "../recorded.js";

/** In the order that they are tried. DecisionMetrics has the same. */
const RULES = {
  forced_or_nonprovider: ({ decision }) => decision.answers.every(({ forced }) => forced),
  decision_error: ({ decision }) => decision.answers.every(({ forced, status }) => forced || status !== "ok"),
  decision_deadline_missed: ({ decision }) => decision.deadline_missed === true,
  action_missing: ({ action, awaitsAction }, requireApplied) =>
    action === undefined && (awaitsAction || requireApplied),
  action_deadline_missed: ({ action }) => action?.deadline_missed === true,
  action_rejected: ({ action }) => action?.status === "rejected",
  action_expired: ({ action }) => action?.status === "expired",
  action_unknown: ({ action }) => action?.status === "unknown",
  action_skipped: ({ action }) => action?.status === "skipped",
} satisfies Record<string, (recorded: Spooled, requireApplied: boolean) => boolean>;

const REASONS = Object.keys(RULES) as (keyof typeof RULES)[];

/** Gives a function that says why a decision makes no case, or undefined when it does. */
export function exclusionRule(
  keep: readonly string[],
  requireApplied: boolean,
): (recorded: Spooled) => string | undefined {
  const names: string[] = [...REASONS, "all"];
  const stray = keep.find((reason) => !names.includes(reason));
  if (stray !== undefined) throw usageError("--keep", `${quoted(stray)} is not an exclusion.`, suggest(stray, names));
  const applied = REASONS.filter((reason) =>
    reason === "action_skipped" ? requireApplied : !keep.includes(reason) && !keep.includes("all"),
  );
  return (recorded) => applied.find((reason) => RULES[reason](recorded, requireApplied));
}
