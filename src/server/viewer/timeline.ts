import { groupBy } from "../../core/group.js";
import { ACCEPTED } from "../../journal/sql/columns.js";
import type { Database } from "../../journal/sql/database.js";

const MOST_BUCKETS = 60;
const MINUTES = [1, 5, 15, 30, 60, 180, 360, 720, 1440, 7 * 1440, 30 * 1440, 365 * 1440];
export const STEPS_MS = [
  10,
  20,
  50,
  100,
  200,
  500,
  1000,
  2000,
  5000,
  15_000,
  30_000,
  ...MINUTES.map((length) => length * 60_000),
];

export interface Figures {
  readonly engine: string;
  /** The bucket's start, or null for the whole time. */
  readonly ms: number | null;
  readonly shadow: boolean;
  readonly decisions: number;
  readonly p50: number | null;
  readonly p95: number | null;
  /** Over the decisions whose cost is known. */
  readonly usd_per_1k: number | null;
  readonly unpriced: number;
  readonly missed: number | null;
  readonly accepted: number | null;
}

export interface ModelChange {
  readonly engine: string;
  readonly model: string;
  readonly ms: number;
}

export interface Timeline {
  readonly first: number;
  readonly last: number;
  readonly step: number;
  /** The busiest engine first. */
  readonly totals: readonly Figures[];
  readonly buckets: readonly Figures[];
  readonly changes: readonly ModelChange[];
}

/** Undefined when there are no decisions. */
export async function timelineOf(database: Database): Promise<Timeline | undefined> {
  const [span] = await database.rows<{ first: number | null; last: number }>(
    "SELECT min(ms) AS first, max(ms) AS last FROM answers",
  );
  const { first, last } = span!;
  if (first === null) return undefined;
  const step = STEPS_MS.find((length) => last - first < length * MOST_BUCKETS) ?? STEPS_MS.at(-1)!;
  const rows = await database.rows<Figures>(
    `SELECT engine, bucket AS ms, bool_and(shadow_of IS NOT NULL) AS shadow, count(*) AS decisions,
      median(latency_ms) AS p50, quantile_disc(latency_ms, 0.95) AS p95, avg(deadline_missed::INTEGER) AS missed,
      1000 * avg(coalesce(known_cost_usd, 0)) FILTER (unknown_cost_requests = 0) AS usd_per_1k,
      count(*) FILTER (unknown_cost_requests > 0) AS unpriced, sum(accepted) / nullif(sum(gated), 0) AS accepted
    FROM (SELECT seq, engine, shadow_of, latency_ms, deadline_missed, known_cost_usd, unknown_cost_requests,
        written_ms // ${step} * ${step} AS bucket FROM events WHERE event = 'decision')
    JOIN (SELECT seq, count(band) AS gated, count(*) FILTER (${ACCEPTED}) AS accepted FROM answers GROUP BY seq) USING (seq)
    GROUP BY GROUPING SETS ((engine), (engine, bucket)) ORDER BY ms, shadow, decisions DESC, engine`,
  );
  const [totals, buckets] = [rows.filter(({ ms }) => ms === null), rows.filter(({ ms }) => ms !== null)];
  return { first, last, step, totals, buckets, changes: await modelChanges(database, step) };
}

/** A model is marked when it first answers, and when it is back after a bucket without it. */
async function modelChanges(database: Database, step: number): Promise<ModelChange[]> {
  const sightings = await database.rows<ModelChange & { bucket: number }>(
    `SELECT coalesce(stage, engine) AS engine, model, ms // ${step} AS bucket, min(ms) AS ms FROM answers
    WHERE model IS NOT NULL GROUP BY 1, 2, 3 ORDER BY 4, min(seq)`,
  );
  const changes = [...groupBy(sightings, ({ engine }) => engine).values()].flatMap((seen) => {
    const buckets = [...groupBy(seen, ({ bucket }) => bucket).values()];
    return buckets.flatMap((now, at) => {
      const before = buckets[at - 1] ?? now.slice(0, 1);
      return now.filter(({ model }) => !before.some((earlier) => earlier.model === model));
    });
  });
  return changes.sort((a, b) => a.ms - b.ms);
}
