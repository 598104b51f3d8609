import { inputError } from "../core/errors.js";
import { checkNames } from "../core/options.js";
import { describeValue, requireShare } from "./arguments.js";
import { labelsNeeded } from "./labels-needed.js";
import { certifyRules, oneRowPerGroup, thresholdRules } from "./nested-rules.js";

export interface CertifyOptions {
  /** One for each answer, higher meaning surer. The labels must have had no part in making them. */
  readonly scores: ArrayLike<number>;
  /** Whether each answer was right. 1 and 0 work too. */
  readonly correct: ArrayLike<boolean | number>;
  /** The highest share of accepted answers that may be wrong, such as 0.05. */
  readonly maxError: number;
  /** 0.95 by default. */
  readonly confidenceLevel?: number;
  /**
   * Marks answers that are not independent, such as repeats of a case or messages of one thread. One answer of each
   * group is used, picked by a seeded draw. The guarantee then weighs each group the same, whatever its size.
   */
  readonly groups?: ArrayLike<string | number | null | undefined>;
}

export interface Certificate {
  /** Accept an answer when its score is at least this. Null when no threshold can be certified. */
  readonly threshold: number | null;
  /** The share of the cases accepted: 0 without a threshold. */
  readonly coverage: number;
  readonly accepted: number;
  /** Among the accepted. */
  readonly errors: number;
  /**
   * What the true error among accepted answers is at most, at `confidenceLevel`: the target, or null without a
   * threshold. A tighter bound worked out from `errors` would not hold, since the threshold was chosen on them.
   */
  readonly errorBound: number | null;
  readonly confidenceLevel: number;
  /** What was counted, here and in the guarantee. */
  readonly unit: "case" | "group";
  readonly cases: number;
  /** About how many more cases would give a threshold: 0 with one, null when the target is out of reach. */
  readonly labelsNeeded: number | null;
  /** The answers at the highest score. Errors here pass every threshold. Null without cases. */
  readonly top: { readonly score: number; readonly cases: number; readonly errors: number } | null;
}

/**
 * Finds the lowest threshold at which at most `maxError` of the accepted answers are wrong, on traffic drawn like these
 * cases. The chance of returning a threshold that breaks this is at most `1 - confidenceLevel`, the search included.
 * The argument is in checkpoints.ts.
 */
export function certifyThreshold(options: CertifyOptions): Certificate {
  checkOptions(options);
  const { scores, correct, groups, maxError, confidenceLevel = 0.95 } = options;
  const rows = groups && oneRowPerGroup(groups);
  const used = <Value>(column: ArrayLike<Value>): ArrayLike<Value> => rows?.map((row) => column[row]!) ?? column;
  const rules = thresholdRules(used(scores), used(correct));
  const { cases, thresholds, accepted, errors } = rules;
  const target = { maxError, risk: 1 - confidenceLevel };
  const loosest = certifyRules(rules, target).at(-1);
  const found = loosest !== undefined;
  return {
    threshold: found ? thresholds[loosest]! : null,
    coverage: found ? accepted[loosest]! / cases : 0,
    accepted: found ? accepted[loosest]! : 0,
    errors: found ? errors[loosest]! : 0,
    errorBound: found ? maxError : null,
    confidenceLevel,
    unit: cases < scores.length ? "group" : "case",
    cases,
    labelsNeeded: found ? 0 : labelsNeeded(rules, target),
    top: cases > 0 ? { score: thresholds[0]!, cases: accepted[0]!, errors: errors[0]! } : null,
  };
}

const OPTION_NAMES = ["scores", "correct", "maxError", "confidenceLevel", "groups"];

function checkOptions(options: CertifyOptions): void {
  const { scores, correct, groups, maxError, confidenceLevel = 0.95 } = options ?? {};
  const checkColumn = (name: string, column: unknown, expected: string, fits: (value: unknown) => boolean): void => {
    const place = `certifyThreshold ${name}`;
    if (typeof column !== "object" || column === null || !("length" in column)) {
      throw inputError(
        place,
        `${describeValue(column)} is not a list.`,
        "Give an array with one entry for each answer.",
      );
    }
    const list = column as ArrayLike<unknown>;
    if (list.length !== scores.length) {
      throw inputError(
        place,
        `has ${list.length} entries, but scores has ${scores.length}.`,
        "Give one for each answer.",
      );
    }
    for (let row = 0; row < list.length; row++) {
      if (!fits(list[row]))
        throw inputError(`${place}[${row}]`, `${describeValue(list[row])} cannot be used.`, expected);
    }
  };
  checkColumn("scores", scores, "Give a finite number, or leave out answers that have no score.", Number.isFinite);
  checkColumn("correct", correct, "Give true or false, or leave out answers that have no label.", isYesOrNo);
  if (groups !== undefined) checkColumn("groups", groups, "Give a string or a number, or null for no group.", isGroup);

  // A misspelt `groups` or `confidenceLevel` would silently weaken the guarantee.
  checkNames("certifyThreshold", options, OPTION_NAMES);
  requireShare("certifyThreshold maxError", maxError, 0.05);
  requireShare("certifyThreshold confidenceLevel", confidenceLevel, 0.95);
}

function isYesOrNo(value: unknown): boolean {
  return typeof value === "boolean" || value === 0 || value === 1;
}

function isGroup(value: unknown): boolean {
  return value == null || typeof value === "string" || Number.isFinite(value);
}
