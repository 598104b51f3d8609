import { roundHalfEven, tidy } from "../core/rounding.js";
import { type Expectation, namesAnswer } from "../formats/jevcheck/expectation.js";
import type { ReplayAnswer } from "../formats/jevcheck/replay.js";

/** From best to worst. The last two break a contract. */
const OUTCOMES = ["unchanged", "fixed", "unstable", "regression", "flip"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface Finding {
  readonly outcome: Outcome;
  readonly detail: string;
}

const UNCHANGED: Finding = { outcome: "unchanged", detail: "" };

/** Keeps 0.8 to 0.7 within a tolerance of 0.1. */
const EPSILON = 1e-9;

export const severity = ({ outcome }: { readonly outcome: Outcome }): number => OUTCOMES.indexOf(outcome);
export const breaks = (outcome: Outcome): boolean => outcome === "regression" || outcome === "flip";

/** The one evaluator: every mode of the check comes down to an expectation and an answer. */
export function evaluate(expected: Expectation, answer: ReplayAnswer | undefined): Finding {
  if (answer === undefined) return { outcome: "flip", detail: "missing answer" };
  const flip = flipOf(expected, answer);
  if (flip !== undefined) return { outcome: "flip", detail: flip };
  const regression = driftOf(expected, answer) ?? dropOf(expected, confidenceOf(answer, expected.yesFrom));
  return regression === undefined ? UNCHANGED : { outcome: "regression", detail: regression };
}

/** Evaluates an answer against a baseline's, unless it corrects the baseline to what the contract expects. */
export function evaluateAgainst(written: Expectation, baseline: ReplayAnswer, answer?: ReplayAnswer): Finding {
  const finding = evaluate(expectationFrom(baseline, written), answer);
  if (finding.outcome !== "flip" || answer === undefined || !namesAnswer(written)) return finding;
  if (flipOf(written, answer) !== undefined || flipOf(written, baseline) === undefined) return finding;
  // The baseline's confidence was in a wrong answer, so only the floors apply.
  const floors = evaluate({ ...written, noul: null, baselineConfidence: null }, answer);
  return floors === UNCHANGED ? { ...finding, outcome: "fixed" } : floors;
}

/** For a noul, the probability of the side that it took. */
export function confidenceOf(answer: ReplayAnswer, yesFrom: number): number | null {
  if (answer.type !== "noul") return answer.confidence;
  return answer.noul === null || answer.noul >= yesFrom ? answer.noul : tidy(1 - answer.noul);
}

/** Whether any rule reads the answer's probabilities. `compared` says that a baseline sets the expectation. */
export function needsConfidence(expected: Expectation, answer: ReplayAnswer, compared: boolean): boolean {
  const { minConfidence, minNoul, baselineConfidence, confidenceTolerance, noul, noulTolerance } = expected;
  const drops = confidenceTolerance !== null && (compared || baselineConfidence !== null);
  const drifts = answer.type === "noul" && noulTolerance !== null && (compared || noul !== null);
  return minConfidence !== null || minNoul !== null || drops || drifts;
}

function expectationFrom(baseline: ReplayAnswer, written: Expectation): Expectation {
  const baselineConfidence = confidenceOf(baseline, written.yesFrom);
  if (baseline.type === "choice") return { ...written, baselineConfidence, choice: baseline.choice };
  if (baseline.type === "score") return { ...written, baselineConfidence, score: baseline.score };
  return { ...written, baselineConfidence, noul: baseline.noul, yes: saysYes(baseline, written.yesFrom) };
}

function saysYes(answer: Extract<ReplayAnswer, { type: "noul" }>, yesFrom: number): boolean {
  return answer.noul === null ? answer.value : answer.noul >= yesFrom;
}

function flipOf(expected: Expectation, answer: ReplayAnswer): string | undefined {
  const { question, choice, yes, score, scoreTolerance } = expected;
  if (answer.type !== question.type) return `${question.type}→${answer.type}`;
  if (answer.type === "choice") {
    return choice === null || choice === answer.choice ? undefined : `${choice}→${answer.choice}`;
  }
  if (answer.type === "noul") {
    if (yes === null || yes === saysYes(answer, expected.yesFrom)) return undefined;
    return `${yes ? "yes→no" : "no→yes"}${answer.noul === null ? "" : ` (${figure(answer.noul)})`}`;
  }
  if (score === null || roundHalfEven(score) === roundHalfEven(answer.score)) return undefined;
  const tolerated = scoreTolerance !== null && !exceeds(Math.abs(answer.score - score), scoreTolerance);
  return tolerated ? undefined : move(score, answer.score);
}

function driftOf({ noul, noulTolerance, minNoul }: Expectation, answer: ReplayAnswer): string | undefined {
  if (answer.type !== "noul" || answer.noul === null) return undefined;
  if (noul !== null && exceeds(Math.abs(answer.noul - noul), noulTolerance)) return move(noul, answer.noul);
  if (minNoul !== null && answer.noul < minNoul) return `${figure(answer.noul)} < min_noul ${figure(minNoul)}`;
  return undefined;
}

function dropOf(expected: Expectation, confidence: number | null): string | undefined {
  if (confidence === null) return undefined;
  const { minConfidence, baselineConfidence, confidenceTolerance } = expected;
  const low = minConfidence !== null && confidence < minConfidence;
  if (baselineConfidence === null) return low ? `${figure(confidence)} < min ${figure(minConfidence)}` : undefined;
  const dropped = exceeds(baselineConfidence - confidence, confidenceTolerance);
  return low || dropped ? move(baselineConfidence, confidence) : undefined;
}

function exceeds(change: number, tolerance: number | null): boolean {
  return tolerance !== null && change > tolerance + EPSILON;
}

function move(from: number, to: number): string {
  return `${figure(from)}→${figure(to)}`;
}

/** Two decimals as jevcheck prints them. Only odd eighths are exact ties, which Python rounds to even. */
function figure(value: number): string {
  return (Math.abs(value * 8) % 2 === 1 ? roundHalfEven(value * 100) / 100 : value).toFixed(2);
}
