import { SurelineError, usageError } from "../../core/errors.js";
import { count } from "../../core/format.js";
import { quoted } from "../../core/nearest.js";
import { NO_OPTION } from "../../core/question.js";
import { DAY_MS } from "../../core/units.js";
import { ACCEPTED } from "../../journal/sql/columns.js";
import { type Database, withDatabase } from "../../journal/sql/database.js";
import { periodOf } from "../../tracing/summary/period.js";
import { type Lock, type Policy, readLock } from "../lock.js";
import { type Claim, claimsOf } from "./claims.js";
import { flagsOf, type Scope } from "./flags.js";
import { type Draw, judgeDraws, RISK } from "./judge.js";
import {
  type AuditReport,
  type AuditSettings,
  type JournalAuditOptions,
  overall,
  type PolicyAudit,
} from "./results.js";
import { isUndersampled, type Sampled, sampleOf, trafficOf, unseenShare } from "./sample.js";
import { loadAnswers } from "./tables.js";

export interface AuditPlan {
  readonly since: number;
  readonly horizonDays: number;
  readonly graceDays: number;
}

interface Gating {
  readonly policy: string;
  readonly decisions: number;
  readonly accepted: number;
  readonly question: string;
  readonly oldestMs: number;
  readonly newestMs: number;
}

const UNDERSAMPLED = "Too few recent decisions were drawn. Turn on audit sampling in every process, for every band.";
const REPLACED = "Another lock has taken over this question. Give --lock the one that is deployed.";

export async function auditJournals(options: JournalAuditOptions): Promise<AuditReport> {
  const plan = auditPlanOf(options);
  if (!(options.paths?.length > 0)) throw usageError("audit", "no journal is named.", "Give a file or a folder.");
  const lock = await readLock(options.lock);
  const work = async (database: Database): Promise<AuditReport> => {
    const warnings = await loadAnswers(database, options.paths);
    const report = await auditLoaded(database, lock, plan);
    if (report.policies.length === 0) await checkBelonging(database, lock, options.paths[0]!);
    return { ...report, warnings: [...warnings, ...report.warnings] };
  };
  return withDatabase(work, { memoryMiB: options.memory });
}

/** Another application's lock would be too early for ever. */
async function checkBelonging(database: Database, { policies }: Lock, place: string): Promise<void> {
  const asked = await database.rows<{ question: string; engine: string; stage: string | null; policy: string | null }>(
    "SELECT DISTINCT question, engine, stage, policy FROM answers WHERE shadow_of IS NULL ORDER BY ALL",
  );
  const belongs = asked.some(({ question, engine, stage, policy }) =>
    policies.some((one) => one.id === policy || (one.question === question && [engine, stage].includes(one.engine))),
  );
  if (belongs || asked.length === 0) return;
  const about = `${quoted(asked[0]!.question)} by ${quoted(asked[0]!.engine)}`;
  const problem = `none of its decisions, such as ${about}, is of this lock's questions and engines.`;
  throw new SurelineError("identity", { place, problem, remedy: "Give --lock the lock that this application uses." });
}

export function auditPlanOf({ since, horizon = 365, grace = 7 }: AuditSettings): AuditPlan {
  if (!(horizon >= 1 && horizon <= 36_500))
    throw usageError("--horizon", "it is out of range.", "Give days, from 1 to 36500.");
  if (!(grace >= 0 && grace <= 365)) throw usageError("--grace", "it is out of range.", "Give days, from 0 to 365.");
  return { since: periodOf({ since }).since ?? 0, horizonDays: horizon, graceDays: grace };
}

/** Audits the tables that `loadAnswers` made. */
export async function auditLoaded(database: Database, lock: Lock, plan: AuditPlan): Promise<AuditReport> {
  const gatings = await database.rows<Gating>(
    `SELECT policy, count(*) AS decisions, count(*) FILTER (${ACCEPTED}) AS accepted,
      min(question) AS question, min(ms) AS "oldestMs", max(ms) AS "newestMs"
    FROM answers WHERE policy IS NOT NULL AND shadow_of IS NULL AND ms >= ${plan.since} GROUP BY policy`,
  );
  const foreign = gatings.filter(({ policy }) => !lock.policies.some(({ id }) => id === policy));
  const warnings: string[] = [];
  const policies: PolicyAudit[] = [];
  for (const policy of lock.policies) {
    const gating = gatings.find((one) => one.policy === policy.id);
    if (!gating || policy.status === "advisory") continue;
    const { outcomes = [], type } = lock.questions.find(({ id }) => id === policy.question) ?? {};
    const vet = (sample: Sampled[]): Sampled[] =>
      vetLabels(sample, policy.question, outcomes, type === "choice", warnings);
    const replaced = foreign.some((other) => hasReplaced(other, gating));
    policies.push(await auditPolicy(database, policy, { ...gating, replaced }, plan, vet));
  }
  const left = foreign.reduce((sum, { decisions }) => sum + decisions, 0);
  if (left > 0) warnings.push(`Left out: ${count(left, "answer")} gated by a policy that is not in this lock.`);
  const { horizonDays: horizon_days, graceDays: grace_days } = plan;
  return { verdict: overall(policies), risk: RISK, horizon_days, grace_days, policies, warnings };
}

/** A lock that is no longer deployed would otherwise hold for ever. A day leaves room for a trial that is rolled back. */
function hasReplaced(other: Gating, own: Gating): boolean {
  return other.question === own.question && other.oldestMs > own.oldestMs && other.newestMs > own.newestMs + DAY_MS;
}

async function auditPolicy(
  database: Database,
  policy: Policy,
  { decisions, accepted, newestMs, replaced }: Gating & { readonly replaced: boolean },
  { since, horizonDays, graceDays }: AuditPlan,
  vet: (sample: Sampled[]) => Sampled[],
): Promise<PolicyAudit> {
  const where = "policy = $policy AND shadow_of IS NULL AND ms >= $since";
  const scope: Scope = { where, parameters: { policy: policy.id, since }, decisions, newestMs };
  const sample = vet(await sampleOf(database, scope));
  const overdueMs = graceDays === 0 ? newestMs + 1 : Math.round(newestMs - graceDays * DAY_MS);
  const recentMs = Math.max(Math.min(overdueMs, newestMs - DAY_MS), (sample[0]?.ms ?? 0) + 1);
  const traffic = await trafficOf(database, scope, recentMs);
  const promised = claimsOf(policy);

  const claims = promised.flatMap((claim) => {
    const [drawn, covered] = [sample.filter(claim.covers), traffic.filter(claim.covers)];
    // A line that has accepted nothing has nothing to answer for.
    if (covered.length === 0) return [];
    const { measure, stage, option, target } = claim;
    const terms = { target, alarmRisk: RISK / promised.length, horizonDays, overdueMs };
    const finding = judgeDraws(
      drawn.map((row) => drawOf(claim, row)),
      terms,
    );
    const mayHide = finding.verdict === "holds" && finding.upper_bound! + unseenShare(covered) > target;
    const doubt = replaced ? REPLACED : (mayHide || isUndersampled(drawn, covered, recentMs)) && UNDERSAMPLED;
    const decisions = covered.reduce((sum, row) => sum + row.decisions, 0);
    const result = { measure, stage, option, target, decisions, ...finding };
    return [doubt && !finding.alarm ? { ...result, verdict: "too early" as const, reason: doubt } : result];
  });
  return {
    policy: policy.id,
    question: policy.question,
    engine: policy.engine,
    verdict: overall(claims),
    decisions,
    accepted,
    waiting: sample.filter(({ acceptable }) => acceptable === null).length,
    conceded: sample.filter(({ corrected, value, acceptable }) => corrected && acceptable?.includes(value)).length,
    volunteered: traffic.reduce((sum, row) => sum + row.volunteered, 0),
    claims,
    flags: await flagsOf(database, policy, scope),
  };
}

function drawOf(claim: Claim, row: Sampled): Draw {
  const { ms, chance, alarmWeight, boundWeight, acceptable } = row;
  const wrong = acceptable && claim.isWrong(row, acceptable);
  const [best, worst] = acceptable ? [wrong, wrong] : claim.extremes(row);
  return { ms, chance, alarmWeight, boundWeight, labelled: acceptable !== null, best, worst };
}

/** The truth about a choice may lie outside its options. For any other question, such a label is a slip. */
function vetLabels(
  sample: Sampled[],
  question: string,
  outcomes: readonly string[],
  open: boolean,
  warnings: string[],
): Sampled[] {
  const known = new Set(open ? [...outcomes, NO_OPTION] : outcomes);
  const isStray = ({ acceptable }: Sampled): boolean => acceptable?.every((label) => !known.has(label)) ?? false;
  const strays = sample.filter(isStray);
  if (strays.length === 0) return sample;
  const which = `${count(strays.length, "label")} outside the answers to ${quoted(question)}, such as ${quoted(strays[0]!.acceptable![0]!)}`;
  warnings.push(`${open ? "Counted as errors" : "Counted as missing"}: ${which}.`);
  return open ? sample : sample.map((row) => (isStray(row) ? { ...row, acceptable: null } : row));
}
