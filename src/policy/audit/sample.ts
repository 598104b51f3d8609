import type { Database } from "../../journal/sql/database.js";
import { binomialCdf } from "../../stats/binomial.js";
import type { Gated } from "./claims.js";
import type { Scope } from "./flags.js";

/** True for a row of `answers` that some promise may cover. A guard's promises are about its warnings too. */
export const PROMISED =
  "(band IN ('act', 'confirm', 'allow', 'quarantine') OR (band = 'warn' AND threshold IS NOT NULL))";
export const DRAWN = "(chance > 0 AND chance <= 1)";

export interface Sampled extends Gated {
  readonly ms: number;
  readonly chance: number;
  readonly weight: number;
  readonly acceptable: readonly string[] | null;
}

/** Answers that are alike to every claim. */
export interface Traffic extends Gated {
  readonly decisions: number;
  readonly volunteered: number;
  /** Within the grace period, and since sampling began. */
  readonly recent: number;
}

interface Span {
  readonly first: number;
  readonly last: number;
  readonly least: number;
}

/** The drawn answers, oldest first. */
export async function sampleOf(database: Database, { where, parameters }: Scope): Promise<Sampled[]> {
  const rows = await database.rows<Omit<Sampled, "weight">>(
    `SELECT ms, chance, band, stage, value, escalated, acceptable FROM answers LEFT JOIN labels USING (decision_id, question)
    WHERE ${where} AND ${PROMISED} AND ${DRAWN} ORDER BY ms, seq`,
    parameters,
  );
  const runs = await database.rows<Span>(
    `SELECT min(ms) AS first, max(ms) AS last, min(chance) FILTER (${DRAWN}) AS least FROM answers WHERE ${where}
    GROUP BY run_id HAVING least IS NOT NULL ORDER BY first`,
    parameters,
  );
  // Processes that run side by side are weighed against each other. A rate given up long ago costs no power now.
  const activeUntil = new Map<number, number>();
  let next = 0;
  return rows.map((row) => {
    for (; next < runs.length && runs[next]!.first <= row.ms; next++) {
      const { least, last } = runs[next]!;
      activeUntil.set(least, Math.max(last, activeUntil.get(least) ?? last));
    }
    for (const [least, last] of activeUntil) if (last < row.ms) activeUntil.delete(least);
    return Object.assign(row, { weight: Math.min(...activeUntil.keys()) / row.chance });
  });
}

export function trafficOf(database: Database, { where, parameters }: Scope, recentMs: number): Promise<Traffic[]> {
  return database.rows<Traffic>(
    `SELECT band, stage, value, escalated, count(*) AS decisions, count(*) FILTER (ms >= ${recentMs}) AS recent,
      count(expected) FILTER (${DRAWN} IS NOT TRUE) AS volunteered
    FROM answers LEFT JOIN labels USING (decision_id, question) WHERE ${where} AND ${PROMISED} GROUP BY ALL`,
    parameters,
  );
}

/** Whether far fewer of some band's recent answers were drawn than the recorded chances allow. */
export function isUndersampled(sample: readonly Sampled[], traffic: readonly Traffic[], recentMs: number): boolean {
  const recent = sample.filter(({ ms }) => ms >= recentMs);
  const least = recent.reduce((low, row) => Math.min(low, row.chance * row.weight), sample.at(-1)?.chance ?? 0);
  return [...new Set(traffic.map(({ band }) => band))].some((band) => {
    const decisions = traffic.reduce((sum, row) => sum + (row.band === band ? row.recent : 0), 0);
    const drawn = recent.filter((row) => row.band === band).length;
    return least > 0 && binomialCdf(drawn, decisions, 0.9 * least) < 1e-4;
  });
}
