import { groupBy } from "../core/group.js";
import { quoted } from "../core/nearest.js";
import type { Observation } from "../run/observation.js";
import { type Evidence, isAcceptable, type Rows } from "./evidence.js";
import { type Ladders, laddersOf, rulesOf, type Shortfall, unreachable } from "./ladder.js";
import type { Guard, Line, Stage, Targets } from "./lock.js";
import { lineTargets } from "./targets.js";
import { lineFor } from "./verdict.js";

/** What a method made of an engine's answers. */
export interface Fit {
  readonly stages: readonly Stage[];
  readonly guard?: Guard;
  /** The cases that its coverage is measured on. */
  readonly sample: Rows;
  /** Set when it must stay advisory. */
  readonly shortfall?: Shortfall;
  /** Set when the engine has just one line. A cascade's stage must pass these too. */
  readonly ladders?: Ladders;
}

type LineTarget = Pick<Line, "option" | "max_error">;

/** Picks, from any rows, the answers that one line of one stage judges. */
export type Picker = (rows: Rows) => Rows;

/** Fits every line of every stage. `fitLine` is told how many there are, so that it can share its risk between them. */
export function fitLines(
  { stages, labelled }: Evidence,
  targets: Targets,
  fitLine: (target: LineTarget, pick: Picker, lines: number) => { line: Line; shortfall?: () => Shortfall },
): Pick<Fit, "stages" | "shortfall"> {
  const wanted = lineTargets(targets, labelled[0]!.question.outcomes);
  const sorted = new Map<Rows, Map<LineTarget, Rows>>();
  const byLine = (rows: Rows): Map<LineTarget, Rows> => {
    const acceptable = (): Rows => rows.filter((row) => isAcceptable(row, targets));
    if (!sorted.has(rows))
      sorted.set(
        rows,
        groupBy(acceptable(), ({ answer }) => lineFor(wanted, answer.value!)!),
      );
    return sorted.get(rows)!;
  };
  const shortfalls: Shortfall[] = [];
  const fitted = stages.map((stage) => {
    const lines = wanted.map((target) => {
      const pick: Picker = (rows) =>
        (byLine(rows).get(target) ?? []).filter(({ answer }) => answer.engine === stage.engine);
      const { line, shortfall } = fitLine(target, pick, stages.length * wanted.length);
      if (!shortfall) return line;
      const { reason, labelsNeeded } = shortfall();
      const which = [stages.length > 1 && stage.engine, target.option !== null && quoted(target.option)].filter(
        Boolean,
      );
      shortfalls.push({ reason: which.length > 0 ? `${which.join(", ")}: ${reason}` : reason, labelsNeeded });
      return { ...line, labels_needed: labelsNeeded };
    });
    return { ...stage, lines };
  });
  if (shortfalls.length < stages.length * wanted.length) return { stages: fitted };
  const need = ({ labelsNeeded }: Shortfall): number => labelsNeeded ?? Number.MAX_VALUE;
  return { stages: fitted, shortfall: shortfalls.sort((a, b) => need(a) - need(b))[0] };
}

/** Certifies each line on its own answers, with an equal share of the risk. */
export function certifyLines(evidence: Evidence, targets: Targets, risk: number): Fit {
  const { sample, labelled } = evidence;
  let only: Ladders | undefined;
  const fit = fitLines(evidence, targets, (target, pick, lines) => {
    const rows = pick(sample);
    const ladders = laddersOf(rulesOf(rows), target.max_error, targets, risk / lines);
    if (lines === 1) only = ladders;
    const forbidden = targets.forbid ? highestForbidden(pick(labelled), targets) : -1;
    const [act, confirm] = [ladders.act, ladders.confirm].map((one) => one?.loosest((at) => at > forbidden) ?? null);
    const line = lineOf(target, act!, confirm!, rows);
    if (act !== null) return { line };
    const blocked = unreachable(`a forbidden confusion was made at probability ${Number(forbidden.toPrecision(4))}.`);
    return { line, shortfall: () => (ladders.act.loosest() === null ? ladders.act.shortfall(sample.length) : blocked) };
  });
  return { ...fit, sample, ladders: only };
}

/** The highest probability of a forbidden confusion among these answers; -1 without one. */
export function highestForbidden(rows: Rows, { forbid = [] }: Targets): number {
  const isForbidden = ({ answer, label, correct }: Observation): boolean =>
    !correct && forbid.some((pair) => pair.answer === answer.value && pair.truth === label!.expected);
  return rows.filter(isForbidden).reduce((top, { answer }) => Math.max(top, answer.probability!), -1);
}

/** A line, with how it does on these answers. */
export function lineOf(target: LineTarget, threshold: number | null, confirm: number | null, rows: Rows): Line {
  const accepted = threshold === null ? [] : rows.filter(({ answer }) => answer.probability! >= threshold);
  return {
    option: target.option,
    max_error: target.max_error,
    threshold,
    confirm_threshold: confirm !== null && confirm < (threshold ?? Infinity) ? confirm : null,
    cases: rows.length,
    accepted: accepted.length,
    errors: accepted.filter(({ correct }) => !correct).length,
    labels_needed: threshold === null ? null : 0,
  };
}
