import { count, percent, whole } from "../../core/format.js";
import { quoted } from "../../core/nearest.js";
import { DAY_MS } from "../../core/units.js";
import { ACCEPTED } from "../../journal/sql/columns.js";
import type { Database } from "../../journal/sql/database.js";
import type { Policy } from "../lock.js";
import type { AuditFlag } from "./results.js";
import { hasMoved, mixShift, type Tally } from "./shifts.js";

const LEAST_WINDOW = 500;
/** Verdicts that say nothing of the traffic, since the policy never got to weigh an answer. */
const UNWEIGHED = ["failure", "forced", "question_changed", "model_changed", "unsure"];

/** The rows of `answers` that one policy gated. */
export interface Scope {
  readonly where: string;
  readonly parameters: { readonly policy: string; readonly since: number };
  readonly decisions: number;
  readonly newestMs: number;
}

interface RecentRow {
  readonly reason: string;
  readonly model: string | null;
  readonly value: string;
  readonly accepted: boolean;
  readonly decisions: number;
}

const total = (rows: readonly RecentRow[]): number => rows.reduce((sum, row) => sum + row.decisions, 0);

/** Compares the latest decisions with the lock: the last day's or the last tenth, whichever is fewer, and at least 500. */
export async function flagsOf(database: Database, policy: Policy, scope: Scope): Promise<AuditFlag[]> {
  const { where, parameters } = scope;
  const [today] = await database.rows<{ decisions: number }>(
    `SELECT count(*) AS decisions FROM answers WHERE ${where} AND ms > ${scope.newestMs - DAY_MS}`,
    parameters,
  );
  const size = Math.max(LEAST_WINDOW, Math.min(today!.decisions, Math.floor(scope.decisions / 10)));
  const recent = await database.rows<RecentRow>(
    `SELECT reason, model, value, ${ACCEPTED} AS accepted, count(*) AS decisions
    FROM (SELECT reason, model, value, band FROM answers WHERE ${where} ORDER BY ms DESC, seq DESC LIMIT ${size})
    GROUP BY ALL ORDER BY ALL`,
    parameters,
  );
  const weighed = recent.filter(({ reason }) => !UNWEIGHED.includes(reason));
  return [...identityFlags(recent), ...trafficFlags(policy, weighed), ...(await shadowFlags(database, scope, size))];
}

function identityFlags(recent: readonly RecentRow[]): AuditFlag[] {
  const among = (rows: readonly RecentRow[]): string =>
    `${whole(total(rows))} of the latest ${count(total(recent), "decision")}`;
  const strangers = recent.filter(({ reason }) => reason === "model_changed");
  const flags: AuditFlag[] = [...new Set(strangers.map(({ model }) => model))].slice(0, 5).map((model) => {
    const name = model === null ? "A model with no name" : quoted(model);
    const share = among(strangers.filter((row) => row.model === model));
    const message = `${name} answered ${share}. The lock is for another model or checkpoint, so none was accepted.`;
    return { kind: "new_model", message };
  });
  const reworded = recent.filter(({ reason }) => reason === "question_changed");
  if (reworded.length === 0) return flags;
  const message = `The question was not the lock's in ${among(reworded)}, so none was accepted.`;
  return [...flags, { kind: "question_changed", message }];
}

function trafficFlags(policy: Policy, weighed: readonly RecentRow[]): AuditFlag[] {
  const flags: AuditFlag[] = [];
  const accepted = weighed.filter((row) => row.accepted);
  if (hasMoved([policy.accepted, policy.cases], [total(accepted), total(weighed)])) {
    const now = `${percent(total(accepted) / total(weighed))} of the latest ${count(total(weighed), "answer")}`;
    flags.push({ kind: "coverage", message: `Coverage is ${now}, and ${percent(policy.coverage)} in the lock.` });
  }
  const mix = new Map<string, number>();
  for (const { value, decisions } of accepted) mix.set(value, (mix.get(value) ?? 0) + decisions);
  const shift = mixShift(new Map(policy.mix.map(({ outcome, accepted }) => [outcome, accepted])), mix);
  if (!shift) return flags;
  const now = `${percent(shift.after)} of the latest ${whole(total(accepted))} accepted`;
  const message = `The mix of answers has moved: ${quoted(shift.outcome)} is ${now}, and ${percent(shift.before)} in the lock.`;
  return [...flags, { kind: "answer_mix", message }];
}

/** The latest answers that each shadow also gave, against as many of its first. */
async function shadowFlags(database: Database, { where, parameters }: Scope, size: number): Promise<AuditFlag[]> {
  const rows = await database.rows<{ shadow: string; pairs: number; early: number; late: number }>(
    `SELECT shadow, span AS pairs, count(*) FILTER (differs AND place <= span) AS early,
      count(*) FILTER (differs AND place > pairs - span) AS late
    FROM (SELECT *, least(${size}, pairs // 2) AS span FROM (
      SELECT s.engine AS shadow, s.value <> a.value AS differs, count(*) OVER (PARTITION BY s.engine) AS pairs,
        row_number() OVER (PARTITION BY s.engine ORDER BY a.ms, a.seq) AS place
      FROM (SELECT decision_id, question, value, ms, seq FROM answers WHERE ${where} AND status = 'ok') a
      JOIN answers s ON s.shadow_of = a.decision_id AND s.question = a.question AND s.status = 'ok'))
    GROUP BY shadow, span ORDER BY shadow`,
    parameters,
  );
  return rows.flatMap(({ shadow, pairs, early, late }) => {
    const [first, last]: [Tally, Tally] = [
      [early, pairs],
      [late, pairs],
    ];
    if (late <= early || !hasMoved(first, last)) return [];
    const message = `The shadow ${quoted(shadow)} disagrees on ${percent(late / pairs)} of the latest ${count(pairs, "answer")}, up from ${percent(early / pairs)} of the first.`;
    return [{ kind: "shadow_disagreement" as const, message }];
  });
}
