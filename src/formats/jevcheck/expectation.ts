import { inputError } from "../../core/errors.js";
import { quoted, suggest } from "../../core/nearest.js";
import type { PreparedQuestion } from "../../core/prepare.js";
import { tidy } from "../../core/rounding.js";
import { booleanAt, DISTANCE, FINITE, numberAt, objectAt, type Place, SHARE, textAt } from "./fields.js";

export interface DefaultsInput {
  readonly min_confidence?: number | null;
  readonly confidence_tolerance?: number | null;
  readonly noul_true_threshold?: number;
  readonly noul_tolerance?: number | null;
  readonly score_tolerance?: number | null;
}

export interface ExpectationInput extends Omit<DefaultsInput, "noul_true_threshold"> {
  readonly choice?: string | null;
  readonly noul?: number | null;
  readonly noul_true?: boolean | null;
  readonly min_noul?: number | null;
  readonly score?: number | null;
  readonly baseline_confidence?: number | null;
}

export interface Defaults {
  readonly minConfidence: number | null;
  readonly confidenceTolerance: number | null;
  /** A noul is a yes from this probability up. */
  readonly yesFrom: number;
  readonly noulTolerance: number | null;
  readonly scoreTolerance: number | null;
}

/** What one answer must be like, with the contract's defaults filled in. Null sets no rule. */
export interface Expectation extends Defaults {
  readonly question: PreparedQuestion;
  readonly choice: string | null;
  readonly yes: boolean | null;
  readonly noul: number | null;
  readonly minNoul: number | null;
  readonly score: number | null;
  readonly baselineConfidence: number | null;
}

const DEFAULT_KEYS = [
  "min_confidence",
  "confidence_tolerance",
  "noul_true_threshold",
  "noul_tolerance",
  "score_tolerance",
];
const CONFIDENCE_KEYS = ["min_confidence", "baseline_confidence", "confidence_tolerance"];
const KEYS_OF_TYPE = {
  choice: ["choice", ...CONFIDENCE_KEYS],
  noul: ["noul_true", "noul", "min_noul", "noul_tolerance", ...CONFIDENCE_KEYS],
  score: ["score", "score_tolerance", ...CONFIDENCE_KEYS],
};
const KEYS = [...new Set(Object.values(KEYS_OF_TYPE).flat())];

export function readDefaults(value: unknown, place: Place): Defaults {
  const fields = objectAt(value ?? {}, place, DEFAULT_KEYS);
  return {
    minConfidence: numberAt(fields, "min_confidence", SHARE, place),
    confidenceTolerance: numberAt(fields, "confidence_tolerance", SHARE, place),
    yesFrom: numberAt(fields, "noul_true_threshold", SHARE, place) ?? 0.5,
    noulTolerance: numberAt(fields, "noul_tolerance", SHARE, place),
    scoreTolerance: fields.score_tolerance === undefined ? 0.5 : numberAt(fields, "score_tolerance", DISTANCE, place),
  };
}

export function readExpectation(
  value: unknown,
  question: PreparedQuestion,
  defaults: Defaults,
  place: Place,
): Expectation {
  const fields = objectAt(value, place, KEYS);
  const fitting = KEYS_OF_TYPE[question.type];
  const foreign = Object.keys(fields).find((key) => (fields[key] ?? null) !== null && !fitting.includes(key));
  if (foreign !== undefined) {
    throw inputError(place(), `${quoted(foreign)} is not for a ${question.type}.`, suggest(foreign, fitting));
  }
  const { yesFrom } = defaults;
  const noul = numberAt(fields, "noul", SHARE, place);
  const yes = booleanAt(fields, "noul_true", place) ?? (noul === null ? null : noul >= yesFrom);
  const ownFloor = numberAt(fields, "min_confidence", SHARE, place);
  const baseline = numberAt(fields, "baseline_confidence", SHARE, place);
  // jevcheck's confidence in a "no" is the probability of yes.
  const mirrored = question.type === "noul" && yes !== true && baseline !== null && baseline < yesFrom;
  const expectation: Expectation = {
    question,
    choice: textAt(fields, "choice", place),
    yes,
    noul,
    minNoul: numberAt(fields, "min_noul", SHARE, place),
    score: numberAt(fields, "score", FINITE, place),
    baselineConfidence: mirrored ? tidy(1 - baseline) : baseline,
    minConfidence: ownFloor ?? defaults.minConfidence,
    confidenceTolerance: numberAt(fields, "confidence_tolerance", SHARE, place) ?? defaults.confidenceTolerance,
    yesFrom,
    noulTolerance: numberAt(fields, "noul_tolerance", SHARE, place) ?? defaults.noulTolerance,
    scoreTolerance: numberAt(fields, "score_tolerance", DISTANCE, place) ?? defaults.scoreTolerance,
  };
  requireEffect(expectation, ownFloor !== null, place);
  return expectation;
}

export function namesAnswer({ choice, yes, score }: Expectation): boolean {
  return choice !== null || yes !== null || score !== null;
}

function requireEffect(expectation: Expectation, hasOwnFloor: boolean, place: Place): void {
  const { question, choice, minNoul, baselineConfidence, minConfidence, confidenceTolerance } = expectation;
  if (choice !== null && !question.positions.has(choice)) {
    throw inputError(place(), `${quoted(choice)} is not an option.`, suggest(choice, question.outcomes));
  }
  if (namesAnswer(expectation) || minNoul !== null || hasOwnFloor) return;
  if (baselineConfidence === null) {
    const remedy = `Add ${quoted(KEYS_OF_TYPE[question.type][0]!)} or "min_confidence".`;
    throw inputError(place(), "nothing is expected, so any answer would pass.", remedy);
  }
  if (confidenceTolerance === null && minConfidence === null) {
    throw inputError(place(), '"baseline_confidence" alone tests nothing.', 'Add "confidence_tolerance".');
  }
}
