import { isAccepted } from "../core/band.js";
import { percent } from "../core/format.js";
import { groupBy } from "../core/group.js";
import { tidy } from "../core/rounding.js";
import type { Observation } from "../run/observation.js";
import type { RunQuestion } from "../run/plan.js";
import { binomialUpperBound } from "../stats/binomial.js";
import type { Shortfall } from "./ladder.js";
import type { Fit } from "./lines.js";
import { type Line, type Policy, policyId, type Stage, type Targets } from "./lock.js";
import { DEFAULT_FALLBACK, lineFor, verdictOf } from "./verdict.js";

/** What all the policies for a question share in one calibration. */
export interface Setting {
  readonly question: RunQuestion;
  readonly targets: Targets;
  readonly datasetHash: string;
  /** The confidence level that holds after this look. */
  readonly level: number;
}

/** What a fit does not say about its engine. */
export type About = Pick<
  Policy,
  "engine" | "unit" | "route" | "pooled" | "escalated" | "temperature" | "offers" | "usd_per_1k" | "latency_ms"
>;

/** Turns a fit into a policy. Its figures come from the verdicts that a gate would give. `risk` is what the fit spent. */
export function policyOf(fit: Fit, about: About, setting: Setting, risk: number): Policy {
  const { question, targets } = setting;
  const stages = [...fit.stages];
  const { engine, unit, route, pooled, escalated, temperature, offers, usd_per_1k, latency_ms } = about;
  const lines = stages[0]?.lines ?? [];
  const draft: Policy = {
    id: "",
    question: question.id,
    question_hash: question.hash,
    engine,
    status: targets.method === "holdout" ? "validated" : "certified",
    reason: null,
    targets,
    confidence_level: setting.level,
    unit,
    dataset_hash: setting.datasetHash,
    fallback: targets.fallback ?? DEFAULT_FALLBACK,
    threshold: fit.guard?.quarantine ?? lines.find(({ option }) => option === null)?.threshold ?? null,
    coverage: 0,
    confirm_coverage: 0,
    cases: fit.sample.length,
    accepted: 0,
    errors: 0,
    error_bound: null,
    labels_needed: 0,
    grey_zone: question.type === "noul" && stages.length === 1 && !targets.guard ? greyZone(stages[0]!) : null,
    guard: fit.guard ?? null,
    temperature,
    route,
    pooled,
    escalated,
    stages,
    mix: [],
    offers,
    usd_per_1k,
    latency_ms,
  };
  const measured = fit.shortfall ? draft : withFigures(draft, fit, risk);
  const shortfall = fit.shortfall ?? lowCoverage(measured);
  const policy = shortfall ? advisory(draft, shortfall) : measured;
  return { ...policy, id: policyId(policy) };
}

function greyZone({ lines }: Stage): Policy["grey_zone"] {
  const no = lineFor(lines, "false")?.threshold ?? null;
  return { no: no === null ? null : tidy(1 - no), yes: lineFor(lines, "true")?.threshold ?? null };
}

function withFigures(policy: Policy, { sample }: Fit, risk: number): Policy {
  const accepted: Observation[] = [];
  let [errors, unsettled] = [0, 0];
  const setHashes = new Map(policy.stages.map((stage) => [stage.engine, stage.question_set_hash]));
  for (const row of sample) {
    const setHash = setHashes.get(row.answer.engine ?? policy.engine) ?? "";
    const verdict = verdictOf(policy, row.answer, { questionHash: policy.question_hash, setHash });
    if (isAccepted(verdict)) {
      accepted.push(row);
      const right = policy.guard ? row.label!.acceptable.includes(String(verdict.band === "quarantine")) : row.correct;
      if (!right) errors++;
    } else if (verdict.band !== "hand_over") unsettled++;
  }
  const mix = [...groupBy(accepted, ({ answer }) => answer.value!)]
    .map(([outcome, rows]) => ({ outcome, accepted: rows.length }))
    .sort((a, b) => b.accepted - a.accepted);
  return {
    ...policy,
    coverage: accepted.length / Math.max(1, sample.length),
    confirm_coverage: unsettled / Math.max(1, sample.length),
    accepted: accepted.length,
    errors,
    error_bound: policy.guard ? null : errorBound(policy, risk),
    mix,
  };
}

/** Of the loosest line. A holdout drops the lines that fail on it, so a bound on the rest together would flatter them. */
function errorBound({ status, stages }: Policy, risk: number): number {
  const lines = stages.flatMap((stage) => stage.lines);
  const boundOf = ({ errors, accepted, max_error }: Line): number =>
    status === "validated" ? binomialUpperBound(errors, accepted, 1 - risk / lines.length) : max_error;
  return Math.max(...lines.filter(({ threshold }) => threshold !== null).map(boundOf));
}

function lowCoverage({ coverage, targets: { min_coverage = 0 } }: Policy): Shortfall | undefined {
  if (coverage >= min_coverage) return undefined;
  const reason = `It covers ${percent(coverage)} of the cases, and min_coverage is ${percent(min_coverage)}.`;
  return { reason, labelsNeeded: null };
}

/** An advisory policy keeps no threshold, so that no reader of the lock can apply one by mistake. */
function advisory(policy: Policy, { reason, labelsNeeded }: Shortfall): Policy {
  const unset = { threshold: null, confirm_threshold: null, accepted: 0, errors: 0 };
  const stages = policy.stages.map((stage) => ({
    ...stage,
    lines: stage.lines.map((line) => ({ ...line, ...unset })),
  }));
  const blank = { threshold: null, grey_zone: null, guard: null };
  return { ...policy, ...blank, status: "advisory", reason, labels_needed: labelsNeeded, stages };
}
