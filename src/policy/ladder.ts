import { count, percent, whole } from "../core/format.js";
import type { ErrorTarget } from "../stats/checkpoints.js";
import { labelsNeeded } from "../stats/labels-needed.js";
import { certifyRules, type ThresholdRules, thresholdRules } from "../stats/nested-rules.js";
import { firstFailing } from "../stats/search.js";
import type { Rows } from "./evidence.js";
import type { Targets } from "./lock.js";

/** The act band's part of a line's risk when there is a confirm band too. A looser target needs less. */
const ACT_SHARE = 0.8;

/** Fewer answers than this say little about how low the error can go. */
const FEWEST_TO_QUOTE = 20;

/** Why a target was missed, and about how many more cases would meet it. */
export interface Shortfall {
  readonly reason: string;
  readonly labelsNeeded: number | null;
}

/** Every threshold on some answers, and which of them meet a target. All that do hold at once, so any may be picked. */
class Ladder {
  private readonly passing: readonly number[];
  private passes?: ReadonlySet<number>;

  constructor(
    private readonly rules: ThresholdRules,
    private readonly target: ErrorTarget,
  ) {
    this.passing = certifyRules(rules, target);
  }

  /** The lowest threshold that meets the target and is allowed. */
  loosest(allowed: (threshold: number) => boolean = () => true): number | null {
    const rule = this.passing.findLast((at) => allowed(this.rules.thresholds[at]!));
    return rule === undefined ? null : this.rules.thresholds[rule]!;
  }

  /** How many answers the lowest threshold that meets the target accepts. */
  get mostAccepted(): number {
    return this.passing.length > 0 ? this.rules.accepted[this.passing.at(-1)!]! : 0;
  }

  /** Whether a threshold meets the target. It need not be a score that was seen. */
  holdsAt(threshold: number): boolean {
    const { thresholds } = this.rules;
    const above = firstFailing(0, thresholds.length, (at) => thresholds[at]! >= threshold);
    this.passes ??= new Set(this.passing);
    return this.passes.has(above - 1);
  }

  /** For a ladder with no passing threshold. Its answers came from `cases` cases in all. */
  shortfall(cases: number): Shortfall {
    const { rules, target } = this;
    if (rules.cases === 0) return { reason: "No labelled case got such an answer.", labelsNeeded: null };
    const more = labelsNeeded(rules, target);
    if (more !== null) return needsMore((more * cases) / rules.cases);

    const [top, atTop, wrong] = [rules.thresholds[0]!, rules.accepted[0]!, rules.errors[0]!];
    if (wrong > 1 && wrong >= atTop * target.maxError) {
      const level = top === 1 ? "1.0" : Number(top.toPrecision(4));
      return unreachable(
        `${whole(wrong)} of ${count(atTop, "answer")} were wrong at probability ${level}, its highest.`,
      );
    }
    let least = 1;
    for (let at = 0; at < rules.accepted.length; at++) {
      const accepted = rules.accepted[at]!;
      if (accepted >= Math.min(FEWEST_TO_QUOTE, rules.cases)) least = Math.min(least, rules.errors[at]! / accepted);
    }
    const close = least < target.maxError ? ", which is too near the target to prove" : "";
    return unreachable(`even at its best threshold, ${percent(least)} of the accepted answers were wrong${close}.`);
  }
}

export function needsMore(cases: number): Shortfall {
  const rounded = Number(Math.ceil(cases).toPrecision(2));
  return { reason: `Needs about ${count(rounded, "more labelled case")}.`, labelsNeeded: Math.ceil(cases) };
}

export function unreachable(why: string): Shortfall {
  return { reason: `Not reachable: ${why}`, labelsNeeded: null };
}

/** The thresholds on these answers' probabilities. */
export function rulesOf(rows: Rows): ThresholdRules {
  return thresholdRules(
    rows.map(({ answer }) => answer.probability!),
    rows.map(({ correct }) => correct!),
  );
}

export interface Ladders {
  readonly act: Ladder;
  readonly confirm: Ladder | undefined;
}

/** A ladder for each band, which between them spend `risk`. */
export function laddersOf(rules: ThresholdRules, maxError: number, { confirm_error }: Targets, risk: number): Ladders {
  if (confirm_error === undefined) return { act: new Ladder(rules, { maxError, risk }), confirm: undefined };
  return {
    act: new Ladder(rules, { maxError, risk: risk * ACT_SHARE }),
    confirm: new Ladder(rules, { maxError: confirm_error, risk: risk * (1 - ACT_SHARE) }),
  };
}
