import { SurelineError } from "../../core/errors.js";
import { groupBy } from "../../core/group.js";
import { own } from "../../core/json.js";
import { quoted } from "../../core/nearest.js";
import { isLabelled } from "../../run/metrics.js";
import type { Observation } from "../../run/observation.js";
import type { RunCase, RunQuestion } from "../../run/plan.js";
import { isQuery, queriesOf } from "../../run/ranking.js";
import type { Run } from "../../run/run.js";
import { linkedUnits } from "../../stats/split.js";
import type { Label } from "../../suite/case.js";

export interface Contestant {
  readonly run: Run;
  readonly engine: string;
}

/** One question of one case, with every repeat of both engines. A repeat of one has no partner among the other's. */
export interface Pair {
  /** As the candidate's run has it. */
  readonly case: RunCase;
  readonly question: RunQuestion;
  readonly label: Label | undefined;
  readonly from: readonly Observation[];
  readonly to: readonly Observation[];
}

/** The baseline run's case for each of the candidate run's that has the same content. */
export function matchCases(from: Run, to: Run, questions: readonly string[]): Map<RunCase, RunCase> {
  if (from === to) return new Map(to.plan.cases.map((one) => [one, one]));
  const matches = new Map<RunCase, RunCase>();
  const free = new Set(from.plan.cases);
  const asked = (run: Run, one: RunCase): (string | undefined)[] =>
    questions.map((id) => one.questions.map((at) => run.plan.questions[at]!).find((q) => q.id === id)?.hash);
  const labelled = ({ labels }: RunCase): unknown[] =>
    questions.map((id) => own(labels, id)?.acceptable.toSorted() ?? null);
  const content = (one: RunCase): string => one.state_hash ?? one.key;

  // A key also counts the copies of a state before it, so copies that were reordered are met on the second pass.
  for (const identify of [(one: RunCase): string => one.key, content]) {
    const signature = (run: Run, one: RunCase): string =>
      JSON.stringify([identify(one), asked(run, one), labelled(one)]);
    const waiting = groupBy(free, (one) => signature(from, one));
    for (const one of to.plan.cases) {
      const twin = matches.has(one) ? undefined : waiting.get(signature(to, one))?.pop();
      if (!twin) continue;
      matches.set(one, twin);
      free.delete(twin);
    }
  }
  const unmatched = groupBy(free, content);
  for (const one of to.plan.cases) {
    const twin = matches.has(one) ? undefined : unmatched.get(content(one))?.[0];
    if (!twin) continue;
    const [before, after] = [asked(from, twin), asked(to, one)];
    const reworded = questions.find((_, at) => before[at] !== after[at]);
    throw mismatch(from, to, one, reworded === undefined ? "labels" : `wording or options for ${quoted(reworded)}`);
  }
  return matches;
}

/** The cases that both engines were asked this question about. A ranking's are its queries that have an NDCG. */
export function pairsOf(from: Contestant, to: Contestant, id: string, matches: Map<RunCase, RunCase>): Pair[] {
  const byCase = ({ run, engine }: Contestant): Map<RunCase, Observation[]> =>
    groupBy(
      run.rankingOf(id) ? queriesOf(run, engine, id).filter(isLabelled) : run.observations(engine, id),
      (row) => row.case,
    );
  const earlier = byCase(from);
  return [...byCase(to)].flatMap(([one, rows]) => {
    const before = earlier.get(matches.get(one)!);
    if (!before) return [];
    const { question, label, answer } = rows[0]!;
    if (String(answer.eligible) !== String(before[0]!.answer.eligible)) {
      throw mismatch(from.run, to.run, one, "eligible options");
    }
    if (rankingKey(rows[0]!) !== rankingKey(before[0]!)) throw mismatch(from.run, to.run, one, "candidates or cutoffs");
    return { case: one, question, label, from: before, to: rows };
  });
}

/** All that a query's NDCG rests on, but for the answers. */
function rankingKey(row: Observation): string | undefined {
  if (!isQuery(row)) return undefined;
  return JSON.stringify([
    row.question.ranking,
    row.candidates.map((one) => [one.case.state_hash, one.case.candidate!.gain]),
  ]);
}

/** Cases that either run puts in one group are one unit of evidence. Undefined when all stand alone. */
export function unitsOf(pairs: readonly Pair[]): Int32Array | undefined {
  const groups = pairs.map((pair) => pair.case.group);
  const earlier = pairs.map((pair) => pair.from[0]!.case.group);
  return [...groups, ...earlier].some((group) => group !== undefined) ? linkedUnits(groups, earlier) : undefined;
}

function mismatch(from: Run, to: Run, one: RunCase, what: string): SurelineError {
  return new SurelineError("identity", {
    place: `${from.folder} and ${to.folder}`,
    problem: `they have different ${what} on case ${quoted(one.id)}.`,
    remedy: "Bench both from one suite. With the same --out, only what changed is asked again.",
  });
}
