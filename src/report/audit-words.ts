import { count, minuteOf, percent, points, UNKNOWN, whole } from "../core/format.js";
import type { AuditReport, ClaimResult, PolicyAudit } from "../policy/audit/results.js";
import { boundPercent, plainPercent } from "./words.js";

const MEASURES = {
  error: "error",
  confirm_error: "error with confirm band",
  false_positive_rate: "false positives",
  miss_rate: "misses",
};

export function policyHeading({ question, engine, decisions, accepted }: PolicyAudit): string {
  return `${question}, by ${engine}: ${whole(accepted)} of ${count(decisions, "decision")} accepted`;
}

function claimName({ measure, stage, option }: ClaimResult, { claims }: PolicyAudit): string {
  const others = option === null && claims.some((claim) => claim.option !== null) ? "other answers" : null;
  return [MEASURES[measure], stage, option ?? others].filter((part) => part !== null).join(", ");
}

export function claimTable(policy: PolicyAudit): { head: string[]; rows: string[][] } {
  const rows = policy.claims.map((claim) => {
    const [low, high] = claim.estimate ?? [];
    return [
      claimName(claim, policy),
      claim.verdict,
      plainPercent(claim.target),
      whole(claim.drawn),
      whole(claim.labelled),
      whole(claim.errors),
      low === high ? percent(high) : `${points(low!)}–${percent(high)}`,
      // A bound on the whole history would read as comfort beside a break.
      claim.upper_bound === null || claim.alarm ? UNKNOWN : boundPercent(claim.upper_bound, Math.ceil),
    ];
  });
  return { head: ["promise", "verdict", "target", "drawn", "labelled", "wrong", "overall", "at most"], rows };
}

export function findingsOf(policy: PolicyAudit): string[] {
  const { claims, waiting, conceded, volunteered } = policy;
  const findings = claims.map((claim) => {
    const { alarm, through, reason, verdict } = claim;
    const span = alarm && ` They date from ${[...new Set([alarm.from, alarm.at].map(minuteOf))].join(" to ")}.`;
    const when = span ?? (verdict === "holds" ? ` That covers draws up to ${minuteOf(through!)}.` : "");
    return `${claims.length > 1 ? `${claimName(claim, policy)}: ` : ""}${reason}${when}`;
  });
  if (claims.length === 0) findings.push("It has accepted nothing, so there is nothing to audit.");
  if (waiting > 0) findings.push(`Waiting for a label: ${count(waiting, "draw")}.`);
  if (conceded > 0) findings.push(`Counted as right: ${count(conceded, "label")} corrected to agree with the model.`);
  if (volunteered > 0) findings.push(`Not counted: ${count(volunteered, "label")} on decisions that were not drawn.`);
  return findings;
}

export function auditAdvice({ verdict, policies, risk, horizon_days }: AuditReport): string {
  if (policies.length === 0) return "No decision here was gated by a policy of this lock. Serve or gate with it first.";
  if (verdict === "holds")
    return `Every promise is kept, with ${plainPercent(1 - risk)} confidence however often you check.`;
  if (verdict === "broken") {
    const chance = `A sound policy has at most a ${plainPercent(risk)} chance of this alarm in ${count(horizon_days, "day")}.`;
    return `${chance} Calibrate again on recent cases.`;
  }
  if (policies.every(({ claims }) => claims.every(({ drawn }) => drawn === 0))) {
    return "Draw a sample first: give `audit` to the recorder, or --audit-rate to `sureline serve`.";
  }
  return policies.some(({ waiting }) => waiting > 0)
    ? "Label the waiting draws, oldest first."
    : "Check again when more decisions have been drawn and labelled.";
}
