import { usageError } from "../core/errors.js";
import { own } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import type { RunQuestion } from "../run/plan.js";
import { type PolicySettings, policySettingsSchema } from "../suite/policy-settings.js";
import type { Targets } from "./lock.js";

export interface CalibrateSettings {
  /** The highest share of accepted answers that may be wrong. 0.05 by default. */
  readonly maxError?: number;
  /** 0.95 by default. */
  readonly confidenceLevel?: number;
  /** A looser target, which adds the confirm band. */
  readonly confirmError?: number;
  readonly minCoverage?: number;
  readonly minMargin?: number;
  /** US dollars for a case left to a person. Without it, the policy that covers most is chosen. */
  readonly reviewCost?: number;
  readonly fallback?: string;
  readonly temperature?: boolean;
  readonly method?: "certify" | "holdout";
  /** How many times you plan to calibrate on overlapping cases. */
  readonly looks?: number;
  /** By question, with a suite's keys. They replace the suite's own, and the settings above override both. */
  readonly policies?: Readonly<Record<string, PolicySettings>>;
}

/** Each setting that applies to every question, and its key in a suite. */
export const SETTING_KEYS = {
  maxError: "max_error",
  confidenceLevel: "confidence_level",
  confirmError: "confirm_error",
  minCoverage: "min_coverage",
  minMargin: "min_margin",
  reviewCost: "review_cost",
  fallback: "fallback",
  temperature: "temperature",
  method: "method",
  looks: "looks",
} as const;

const FOR_RANKINGS = ["ranking", "confidence_level", "method", "looks"];
const NOT_FOR_GUARDS = ["confirm_error", "options", "forbid", "min_margin"] as const;

/** The checked targets of one question, with every answer that they name written as its outcome. */
export function targetsFor(
  question: RunQuestion,
  suite: PolicySettings | undefined,
  given: CalibrateSettings,
): Targets {
  const place = `policy for ${quoted(question.id)}`;
  const declared = checked(own(given.policies, question.id) ?? suite ?? {}, place);
  const stray = declared.guard && NOT_FOR_GUARDS.find((key) => declared[key] !== undefined);
  if (stray) throw usageError(place, `a guard takes no \`${stray}\`.`, "Remove one of the two.");
  if (declared.guard && question.type !== "noul") {
    throw usageError(place, `a guard is a noul, and this is a ${question.type}.`, "Use `max_error` instead.");
  }
  const unfit = Object.keys(declared).find((key) =>
    question.ranking ? !FOR_RANKINGS.includes(key) : key === "ranking",
  );
  if (unfit) {
    throw usageError(place, `\`${unfit}\` is ${question.ranking ? "not for" : "only for"} a ranking.`, "Remove it.");
  }
  const overrides = Object.entries(SETTING_KEYS)
    .map(([name, key]) => [key, given[name as keyof typeof SETTING_KEYS]] as const)
    .filter(([key, value]) => value !== undefined && !(declared.guard && NOT_FOR_GUARDS.some((one) => one === key)));
  const settings = checked({ ...declared, ...Object.fromEntries(overrides) }, "calibrate");
  const { max_error = 0.05, confidence_level = 0.95, confirm_error } = settings;
  if (confidence_level <= 0.5) {
    throw usageError(place, `a confidence level of ${confidence_level} promises nothing.`, "For 95%, give 0.95.");
  }

  const outcome = (name: string | number | boolean): string => {
    const text = question.type === "noul" ? (own({ yes: "true", no: "false" }, String(name)) ?? name) : name;
    if (question.outcomes.includes(String(text))) return String(text);
    throw usageError(
      place,
      `${quoted(String(name))} is not an answer to it.`,
      suggest(String(name), question.outcomes),
    );
  };
  const options = settings.options?.map((option) => ({ ...option, answer: outcome(option.answer) }));
  const forbid = settings.forbid?.map(({ answer, truth }) => ({ answer: outcome(answer), truth: outcome(truth) }));
  if (options && new Set(options.map(({ answer }) => answer)).size < options.length) {
    throw usageError(place, "an answer is listed twice in `options`.", "Remove one.");
  }
  const loosest = Math.max(max_error, ...(options ?? []).map((option) => option.max_error));
  if (confirm_error !== undefined && confirm_error <= loosest) {
    throw usageError(place, "`confirm_error` is not the loosest target.", `Give more than ${loosest}.`);
  }
  return { ...settings, max_error, confidence_level, ...(options && { options }), ...(forbid && { forbid }) };
}

function checked(settings: unknown, place: string): PolicySettings {
  const parsed = policySettingsSchema.safeParse(settings);
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0]!;
  const remedy =
    issue.code === "unrecognized_keys" && issue.path.length === 0
      ? suggest(issue.keys[0]!, Object.keys(policySettingsSchema.shape))
      : "Rates are shares, such as 0.05 for 5%; docs/calibrate.md lists every setting.";
  const outOfRange = (issue.code === "too_big" || issue.code === "too_small") && issue.origin === "number";
  const problem = `${outOfRange ? boundOf(issue) : issue.message}.`;
  throw usageError([place, issue.path.join(".")].join(" ").trim(), problem, remedy);
}

function boundOf(issue: { inclusive?: boolean; maximum?: number | bigint; minimum?: number | bigint }): string {
  if (issue.maximum !== undefined) return `it must be ${issue.inclusive ? "at most" : "below"} ${issue.maximum}`;
  return `it must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}`;
}

/** The answers that get a line of their own, each with its target, and last the line for all the others. */
export function lineTargets(
  { max_error, options = [], forbid = [] }: Targets,
  outcomes: readonly string[],
): { option: string | null; max_error: number }[] {
  // A line of its own keeps one forbidden confusion from raising the threshold of every answer.
  const named = new Map<string, number>(forbid.map(({ answer }) => [String(answer), max_error]));
  for (const option of options) named.set(String(option.answer), option.max_error);
  const lines = [...named].map(([option, target]) => ({ option, max_error: target }));
  return named.size < outcomes.length ? [...lines, { option: null, max_error }] : lines;
}
