import { dollars } from "../core/format.js";
import { compareEngines } from "./compare.js";
import { engineResult } from "./engine-result.js";
import { caseCount } from "./plan.js";
import { queriesOf } from "./ranking.js";
import type { Comparison, EngineResult, RunResults } from "./results.js";
import type { Run } from "./run.js";
import { warningsAbout } from "./warnings.js";

/** Every figure that `bench` prints, from the journal and the labels alone. */
export function scoreRun(run: Run): RunResults {
  const scored = run.questionIds.map((question) => scoreQuestion(run, question));
  const results = scored.flatMap((one) => one.results);
  const complete = results.every((result) => result.asked >= result.planned_cases * run.plan.repeats);
  return {
    v: 1,
    name: run.plan.name,
    run: run.folder,
    dataset_hash: run.plan.dataset_hash,
    cases: caseCount(run.plan),
    repeats: run.plan.repeats,
    complete,
    stopped: complete ? null : run.outcome === "complete" ? "other_engines" : (run.outcome ?? "interrupted"),
    spent_usd: run.spentUsd,
    unpriced_calls: run.unpricedCalls,
    results,
    comparisons: scored.flatMap((one) => one.comparisons),
    warnings: [...run.plan.warnings, ...run.warnings, ...priceCutWarning(run), ...warningsAbout(results)],
  };
}

function priceCutWarning({ spentUsd, markedDownUsd }: Run): string[] {
  if (markedDownUsd === 0) return [];
  return [
    `At its earlier prices the run has cost ${dollars(spentUsd + markedDownUsd)}, which is what --max-cost counts.`,
  ];
}

function scoreQuestion(run: Run, question: string): { results: EngineResult[]; comparisons: Comparison[] } {
  const rowsOf = (engine: string) =>
    run.rankingOf(question) ? queriesOf(run, engine, question) : run.observations(engine, question);
  const rows = new Map(run.plan.engines.map(({ name }) => [name, rowsOf(name)]));
  const all = [...rows].map(([name, observations]) => engineResult(run, name, question, observations));
  const rankable = (result: EngineResult): boolean => result.status !== "incomplete" && result.accuracy !== null;
  const merit = (result: EngineResult): number => result.ranking?.ndcg ?? result.accuracy!;
  const ranked = all.filter(rankable).sort((a, b) => merit(b) - merit(a));
  const comparisons = ranked.flatMap(({ engine: a }, place) =>
    ranked
      .slice(place + 1)
      .flatMap(({ engine: b }) => compareEngines({ question, a, b }, rows.get(a)!, rows.get(b)!) ?? []),
  );
  const withRank = ranked.map((result) => ({
    ...result,
    rank: 1 + ranked.findIndex((other) => merit(other) === merit(result)),
  }));
  return { results: [...withRank, ...all.filter((result) => !rankable(result))], comparisons };
}
