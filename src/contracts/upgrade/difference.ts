import { groupBy } from "../../core/group.js";
import { isAnswered } from "../../run/metrics.js";
import type { Observation } from "../../run/observation.js";
import { isOutage } from "../../run/observation.js";
import { isQuery } from "../../run/ranking.js";
import type { Label } from "../../suite/case.js";
import type { Pair } from "./pairs.js";

type Rows = readonly Observation[];

/** The baseline's repeats that show what it answers. */
export function reached({ from }: Pair): Rows {
  return from.some(isOutage) ? from.filter((row) => !isOutage(row)) : from;
}

/** The mean over repeats of `merit`. */
export function shareRight(rows: Rows, label: Label): number {
  return rows.reduce((sum, row) => sum + merit(row, label), 0) / rows.length;
}

/** 1 for a right answer and 0 for a wrong or failed one. A ranking's query earns its NDCG. */
export function merit(row: Observation, { acceptable }: Label): number {
  if (isQuery(row)) return row.reranked.ndcg!;
  return Number(isAnswered(row) && acceptable.includes(row.answer.value!));
}

/** Whether any label could set the two engines apart on this case. */
export function differs(pair: Pair): boolean {
  const before = reached(pair);
  return before.length > 0 && (mostLost(before, pair.to) > 0 || mostLost(pair.to, before) > 0);
}

/** The candidate's share right less the baseline's. Engines that answer alike are level whatever the label. */
export function observedDifference(pair: Pair): number {
  return pair.label ? shareRight(pair.to, pair.label) - shareRight(reached(pair), pair.label) : 0;
}

/** The same if all that is unknown went the baseline's way: a missing label, and its answers during an outage. */
export function leastDifference({ from, to, label }: Pair): number {
  const out = from.filter(isOutage).length / from.length;
  const difference = label ? shareRight(to, label) - shareRight(from, label) : -mostLost(from, to);
  return Math.max(-1, difference - out);
}

/** The chance that a repeat of each gives different answers. Null when either gave none. */
export function disagreement({ from, to }: Pair): number | null {
  const [before, after] = [from.filter(isAnswered), to.filter(isAnswered)];
  if (before.length === 0 || after.length === 0) return null;
  const others = valueCounts(after);
  const alike = before.reduce((sum, row) => sum + (others.get(row.answer.value)?.length ?? 0), 0);
  return 1 - alike / (before.length * after.length);
}

/** The repeats that gave each answer. */
function valueCounts(rows: Rows): Map<string | undefined, Observation[]> {
  return groupBy(rows.filter(isAnswered), (row) => row.answer.value);
}

/** The most that `a` could lead `b` by, over every possible set of acceptable answers. */
function mostLost(a: Rows, b: Rows): number {
  if (a.length === 1 && b.length === 1) return Number(isAnswered(a[0]!) && a[0]!.answer.value !== b[0]!.answer.value);
  const others = valueCounts(b);
  let lead = 0;
  for (const [value, rows] of valueCounts(a)) {
    lead += Math.max(0, rows.length * b.length - (others.get(value)?.length ?? 0) * a.length);
  }
  return lead / (a.length * b.length);
}
