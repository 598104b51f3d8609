import { DAY_MS } from "../../core/units.js";
import type { Database } from "../../journal/sql/database.js";
import { binomialCdf } from "../../stats/binomial.js";
import type { Gated } from "./claims.js";
import type { Scope } from "./flags.js";
import type { Draw } from "./judge.js";

/** True for a row of `answers` that some promise may cover. A guard's promises are about its warnings too. */
export const PROMISED =
  "(band IN ('act', 'confirm', 'allow', 'quarantine') OR (band = 'warn' AND threshold IS NOT NULL))";
export const DRAWN = "(chance > 0 AND chance <= 1)";

/** So few draws from so many answers that chance cannot be the cause. It is small, since the test is run every day. */
const IMPLAUSIBLE = 1e-4;

export interface Sampled extends Gated, Pick<Draw, "ms" | "chance" | "alarmWeight" | "boundWeight"> {
  readonly acceptable: readonly string[] | null;
  /** Its label replaced another, with the model's answer in sight. */
  readonly corrected: boolean;
}

/** Answers that are alike to every claim. */
export interface Traffic extends Gated {
  readonly decisions: number;
  readonly volunteered: number;
  /** Within the grace period, and since sampling began. */
  readonly recent: number;
  /** Those of the recent that come from a process which draws nothing. */
  readonly unseen: number;
}

interface Span {
  readonly first: number;
  readonly last: number;
  readonly least: number;
}

/** The drawn answers, oldest first. */
export async function sampleOf(database: Database, { where, parameters }: Scope): Promise<Sampled[]> {
  const rows = await database.rows<Omit<Sampled, "alarmWeight" | "boundWeight">>(
    `SELECT ms, chance, band, stage, value, escalated, acceptable, coalesce(source = 'correction', false) AS corrected
    FROM answers LEFT JOIN labels USING (decision_id, question)
    WHERE ${where} AND ${PROMISED} AND ${DRAWN} ORDER BY ms, seq`,
    parameters,
  );
  // A chance counts for a day after its last use, so that processes which take turns are weighed against each other.
  // One given up long ago costs no power now.
  const runs = await database.rows<Span>(
    `SELECT min(ms) AS first, max(ms) + ${DAY_MS} AS last, min(chance) FILTER (${DRAWN}) AS least FROM answers WHERE ${where}
    GROUP BY run_id HAVING least IS NOT NULL ORDER BY first`,
    parameters,
  );
  const leastFrom = runs.map(({ least }) => least);
  for (let at = runs.length - 2; at >= 0; at--) leastFrom[at] = Math.min(leastFrom[at]!, leastFrom[at + 1]!);
  const activeUntil = new Map<number, number>();
  let next = 0;
  return rows.map((row) => {
    for (; next < runs.length && runs[next]!.first <= row.ms; next++) {
      const { least, last } = runs[next]!;
      activeUntil.set(least, Math.max(last, activeUntil.get(least) ?? last));
    }
    for (const [least, last] of activeUntil) if (last < row.ms) activeUntil.delete(least);
    const least = Math.min(...activeUntil.keys());
    const leastEver = Math.min(least, leastFrom[next] ?? 1);
    return Object.assign(row, { alarmWeight: least / row.chance, boundWeight: leastEver / row.chance });
  });
}

export function trafficOf(database: Database, { where, parameters }: Scope, recentMs: number): Promise<Traffic[]> {
  return database.rows<Traffic>(
    `WITH runs AS (SELECT run_id, count(*) FILTER (${PROMISED}) AS size, min(chance) FILTER (${DRAWN}) AS least,
        max(ms) AS last FROM answers WHERE ${where} GROUP BY run_id),
      blind AS (SELECT run_id FROM runs WHERE least IS NULL AND
        size * (SELECT min(least) FROM runs WHERE last >= ${recentMs}) > (SELECT ln(count(*) / ${IMPLAUSIBLE}) FROM runs))
    SELECT band, stage, value, escalated, count(*) AS decisions, count(*) FILTER (ms >= ${recentMs}) AS recent,
      count(*) FILTER (ms >= ${recentMs} AND run_id IN (FROM blind)) AS unseen,
      count(expected) FILTER (${DRAWN} IS NOT TRUE) AS volunteered
    FROM answers LEFT JOIN labels USING (decision_id, question) WHERE ${where} AND ${PROMISED} GROUP BY ALL`,
    parameters,
  );
}

/** Whether far fewer of some band's recent answers were drawn than the recorded chances allow. */
export function isUndersampled(sample: readonly Sampled[], traffic: readonly Traffic[], recentMs: number): boolean {
  const recent = sample.filter(({ ms }) => ms >= recentMs);
  const least = recent.reduce((low, row) => Math.min(low, row.chance * row.alarmWeight), sample.at(-1)?.chance ?? 0);
  return [...new Set(traffic.map(({ band }) => band))].some((band) => {
    const decisions = traffic.reduce((sum, row) => sum + (row.band === band ? row.recent : 0), 0);
    const drawn = recent.filter((row) => row.band === band).length;
    return least > 0 && binomialCdf(drawn, decisions, 0.9 * least) < IMPLAUSIBLE;
  });
}

/** The share of recent answers that the sample cannot speak for. */
export function unseenShare(traffic: readonly Traffic[]): number {
  const sum = (field: "recent" | "unseen"): number => traffic.reduce((total, row) => total + row[field], 0);
  return sum("unseen") / Math.max(1, sum("recent"));
}
