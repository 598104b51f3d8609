import { comparePaired } from "../stats/paired.js";
import { countCases, isLabelled } from "./metrics.js";
import { evidenceUnits, type Observation } from "./observation.js";
import { isQuery } from "./ranking.js";
import type { Comparison } from "./results.js";

const TIE_LEVEL = 0.05;

/** The observations that two engines share, side by side: the same case on the same repeat. */
export function pairUp<Row extends Observation>(a: readonly Row[], b: readonly Row[]): [a: Row[], b: Row[]] {
  const aligned = (row: Observation, at: number): boolean => row.case === b[at]!.case && row.repeat === b[at]!.repeat;
  if (a.length === b.length && a.every(aligned)) return [[...a], [...b]];
  const slotOf = (row: Observation): string => `${row.case.key} ${row.repeat}`;
  const others = new Map(b.map((row) => [slotOf(row), row]));
  const shared = a.filter((row) => others.has(slotOf(row)));
  return [shared, shared.map((row) => others.get(slotOf(row))!)];
}

/** Undefined when the two share no labelled case. */
export function compareEngines(
  names: Pick<Comparison, "question" | "a" | "b">,
  rowsA: readonly Observation[],
  rowsB: readonly Observation[],
): Comparison | undefined {
  const [a, b] = pairUp(rowsA.filter(isLabelled), rowsB.filter(isLabelled));
  const metric = a.some(isQuery) ? "ndcg" : "accuracy";
  const hits = (rows: readonly Observation[]): number[] =>
    rows.map((row) => (isQuery(row) ? row.reranked.ndcg! : Number(row.correct)));
  const test = a.length > 0 ? comparePaired(hits(a), hits(b), evidenceUnits(a)) : null;
  if (!test) return undefined;
  const { difference, interval, pValue } = test;
  return { ...names, cases: countCases(a), metric, difference, interval, p_value: pValue, tie: pValue >= TIE_LEVEL };
}
