import { tidy } from "../../core/rounding.js";
import type { Line, Policy, Stage } from "../lock.js";
import { lineFor } from "../verdict.js";
import type { ClaimResult } from "./results.js";

/** What decides which promises cover an answer. */
export interface Gated {
  readonly band: string;
  readonly stage: string | null;
  readonly value: string;
  readonly escalated: boolean;
}

/** Null when the decision is outside the rate, as a true yes is outside a false positive rate. */
export type Wrong = boolean | null;

export interface Claim extends Pick<ClaimResult, "measure" | "stage" | "option" | "target"> {
  covers(answer: Gated): boolean;
  /** By a label's acceptable answers. */
  isWrong(answer: Gated, acceptable: readonly string[]): Wrong;
  /** The best and the worst that a label could make of it. */
  extremes(answer: Gated): readonly [best: Wrong, worst: Wrong];
}

/** Each rate that a policy promises to keep under a target. */
export function claimsOf(policy: Policy): Claim[] {
  if (policy.guard) return guardClaims(policy);
  const { stages, pooled, targets } = policy;
  const groups = pooled ? [stages] : stages.map((stage) => [stage]);
  return groups.flatMap((group) =>
    group[0]!.lines.flatMap(({ option, max_error }) => {
      const lines = group.flatMap((stage) => stage.lines.filter((line) => line.option === option));
      const claim = (measure: Claim["measure"], target: number, bands: readonly string[]): Claim => ({
        measure,
        stage: groups.length > 1 ? group[0]!.engine : null,
        option,
        target,
        covers: (answer) => bands.includes(answer.band) && lines.includes(lineOf(policy, answer)!),
        isWrong: ({ value }, acceptable) => !acceptable.includes(value),
        extremes: () => [false, true],
      });
      const acts = lines.some(({ threshold }) => threshold !== null);
      const confirms = lines.some(({ confirm_threshold }) => confirm_threshold !== null);
      return [
        ...(acts ? [claim("error", max_error, ["act"])] : []),
        ...(confirms ? [claim("confirm_error", targets.confirm_error!, ["act", "confirm"])] : []),
      ];
    }),
  );
}

function lineOf(policy: Policy, answer: Gated): Line | undefined {
  const { stages, engine } = policy;
  const answered = (stage: Stage): boolean => stages.length === 1 || stage.engine === (answer.stage ?? engine);
  return isDemoted(policy, answer) ? undefined : lineFor(stages.find(answered)?.lines ?? [], answer.value);
}

/** A lone engine's policy promises nothing of the cases that a cascade passes on to it. */
function isDemoted({ stages, route }: Policy, { escalated }: Gated): boolean {
  return escalated && stages.length === 1 && !route;
}

function guardClaims(policy: Policy): Claim[] {
  const claim = (measure: Claim["measure"], target: number, truth: boolean): Claim => {
    const errs = ({ band }: Gated): boolean => (band === "quarantine") !== truth;
    return {
      measure,
      stage: null,
      option: null,
      target,
      covers: (answer) => !isDemoted(policy, answer),
      // A case that may go either way is on neither side.
      isWrong: (answer, acceptable) => (acceptable.includes(String(!truth)) ? null : errs(answer)),
      extremes: (answer) => (errs(answer) ? [null, true] : [false, null]),
    };
  };
  const { false_positive_bound, recall_bound } = policy.guard!;
  const claims = [
    claim("false_positive_rate", false_positive_bound, false),
    claim("miss_rate", tidy(1 - recall_bound), true),
  ];
  return claims.filter(({ target }) => target > 0 && target < 1);
}
