import { usageError } from "../core/errors.js";
import { groupBy } from "../core/group.js";
import { textOf as wordsOf } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import { type AppliedResult, measureLock } from "../policy/applied.js";
import type { Lock } from "../policy/lock.js";
import type { Observation } from "../run/observation.js";
import type { RunCase, RunQuestion } from "../run/plan.js";
import type { Comparison, EngineResult, RunResults } from "../run/results.js";
import type { Run } from "../run/run.js";
import type { Cell } from "./blocks.js";
import { type Locked, lockedFor } from "./locked.js";
import { type Series, seriesAt } from "./theme.js";
import { clipped } from "./words.js";

/** All that a report is about. */
export interface Subject {
  readonly run: Run;
  readonly results: RunResults;
  readonly questions: readonly QuestionSubject[];
  /** The whole lock, unchecked. What of it holds for this run is in each question's `locked`. */
  readonly lock?: Lock;
  /** What the user should know about how the report was made. */
  readonly warnings: readonly string[];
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
  readonly locked: Locked;
  /** Every policy that the lock has for it, as applied to these cases, whatever it was fitted on. */
  readonly applied: readonly AppliedResult[];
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

export interface SubjectOptions extends Pick<Subject, "textOf"> {
  readonly lock?: Lock;
  /** Keeps only these questions. */
  readonly questions?: readonly string[];
  readonly warnings?: readonly string[];
}

export function subjectOf(run: Run, results: RunResults, options: SubjectOptions = {}): Subject {
  const { lock, textOf, warnings = [] } = options;
  const applied = lock ? measureLock(lock, run) : [];
  const wordings = groupBy(run.plan.questions, ({ id }) => id);
  const comparisons = groupBy(results.comparisons, ({ question }) => question);
  const byQuestion = groupBy(results.results, ({ question }) => question);
  const contenders = run.plan.engines.filter(({ provider }) => provider !== "majority").map(({ name }) => name);
  const questions = [...new Set(options.questions ?? byQuestion.keys())].map((id): QuestionSubject => {
    if (!byQuestion.has(id)) {
      throw usageError(run.folder, `this run has no question ${quoted(id)}.`, suggest(id, [...byQuestion.keys()]));
    }
    const entries = byQuestion.get(id)!.map((result): Entry => {
      const { engine } = result;
      const isBaseline = !contenders.includes(engine);
      const series = isBaseline ? "baseline" : seriesAt(contenders.indexOf(engine));
      return { engine, series, isBaseline, result, rows: run.observations(engine, id) };
    });
    return {
      id,
      wordings: wordings.get(id)!,
      entries,
      ranked: entries.filter(({ result }) => result.rank !== null),
      comparisons: comparisons.get(id) ?? [],
      locked: lockedFor(lock, run, id),
      applied: applied.filter(({ question }) => question === id),
    };
  });
  return {
    run,
    results,
    questions,
    lock,
    textOf,
    warnings: [...warnings, ...questions.flatMap(({ locked }) => locked.warnings)],
  };
}

export function engineCell({ engine, series }: Pick<Entry, "engine" | "series">, detail?: string): Cell {
  return { text: engine, series, detail };
}

/** An outcome as a reader knows it. A level goes by its description, since their own scale may not count from 0. */
export function outcomeName({ type, descriptions }: RunQuestion, outcome: string): string {
  if (type === "noul") return outcome === "true" ? "yes" : "no";
  if (type === "choice") return outcome;
  const [description = ""] = wordsOf(descriptions?.[Number(outcome)]).trim().split("\n");
  return clipped(description, 60) || `level ${outcome} (from 0)`;
}

/** Each engine's entries for all the questions, in the order of the first question's ranking. */
export function entriesByEngine({ questions }: Subject): Entry[][] {
  return [
    ...groupBy(
      questions.flatMap(({ entries }) => entries),
      ({ engine }) => engine,
    ).values(),
  ];
}

/** One observation for each request to an engine, answered if any was. Its questions share a latency and a cost. */
export function requestsOf(entries: readonly Entry[]): readonly Observation[] {
  if (entries.length === 1) return entries[0]!.rows;
  const byCase = new Map<RunCase, Observation[]>();
  for (const { rows } of entries) {
    for (const row of rows) {
      const repeats = byCase.get(row.case) ?? [];
      if (repeats.length === 0) byCase.set(row.case, repeats);
      const earlier = repeats[row.repeat]?.answer;
      if (earlier?.status !== "ok" || earlier.forced) repeats[row.repeat] = row;
    }
  }
  return [...byCase.values()].flat();
}
