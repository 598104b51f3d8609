import { groupBy } from "../core/group.js";
import type { Observation } from "../run/observation.js";
import type { RunCase, RunQuestion } from "../run/plan.js";
import type { Comparison, EngineResult, RunResults } from "../run/results.js";
import type { Run } from "../run/run.js";
import type { Cell } from "./blocks.js";
import { type Series, seriesAt } from "./theme.js";

/** All that a report is about. */
export interface Subject {
  readonly run: Run;
  readonly results: RunResults;
  readonly questions: readonly QuestionSubject[];
  /** A case's text, when the user asked for it and it is unchanged. */
  readonly textOf?: (runCase: RunCase) => string | undefined;
}

export interface QuestionSubject {
  readonly id: string;
  /** Several when cases carry their own wording. */
  readonly wordings: readonly RunQuestion[];
  /** Best first. */
  readonly entries: readonly Entry[];
  /** Those whose figures describe a model, and not an outage or a lack of labels. */
  readonly ranked: readonly Entry[];
  readonly comparisons: readonly Comparison[];
}

/** One engine on one question. */
export interface Entry {
  readonly engine: string;
  readonly series: Series;
  /** It answers without reading the case. */
  readonly isBaseline: boolean;
  readonly result: EngineResult;
  readonly rows: readonly Observation[];
}

export function subjectOf(run: Run, results: RunResults, extras: Pick<Subject, "textOf"> = {}): Subject {
  const wordings = groupBy(run.plan.questions, ({ id }) => id);
  const comparisons = groupBy(results.comparisons, ({ question }) => question);
  const contenders = run.plan.engines.filter(({ provider }) => provider !== "majority").map(({ name }) => name);
  const questions = [...groupBy(results.results, ({ question }) => question)].map(([id, ofQuestion]) => {
    const entries = ofQuestion.map((result): Entry => {
      const { engine } = result;
      const isBaseline = !contenders.includes(engine);
      const series = isBaseline ? "baseline" : seriesAt(contenders.indexOf(engine));
      return { engine, series, isBaseline, result, rows: run.observations(engine, id) };
    });
    const ranked = entries.filter(({ result }) => result.rank !== null);
    return { id, wordings: wordings.get(id)!, entries, ranked, comparisons: comparisons.get(id) ?? [] };
  });
  return { run, results, questions, ...extras };
}

export function engineCell({ engine, series }: Pick<Entry, "engine" | "series">, detail?: string): Cell {
  return { text: engine, series, detail };
}

/** An outcome as a reader knows it. */
export function outcomeName({ type }: RunQuestion, outcome: string): string {
  if (type === "noul") return outcome === "true" ? "yes" : "no";
  return type === "score" ? `level ${outcome}` : outcome;
}
