import { groupBy } from "../../core/group.js";
import { orderedObject } from "../../core/json.js";
import { byCodePoint } from "../../formats/decision-metrics/packet-hash.js";
import { wilson } from "../../stats/interval.js";
import type { AnswerRow, CountRow, LatencyRow, Slice } from "./queries.js";
import type { Figures, QuestionFigures, SummaryEntry } from "./types.js";

export interface Rows {
  readonly counts: readonly CountRow[];
  readonly latencies: readonly LatencyRow[];
  readonly answers: readonly AnswerRow[];
}

/** Rolls the queries' rows up into an entry for each engine, in the order that they first appear. */
export function entriesOf(all: Rows, windowed: boolean): SummaryEntry[] {
  const counts = all.counts.toSorted((a, b) => a.first_seen - b.first_seen);
  const entryKey = (row: Slice): string =>
    JSON.stringify([row.engine, row.deployment, row.requested_model, row.shadow]);
  return split({ ...all, counts }, entryKey).map(([, rows]) => {
    const { engine, deployment, requested_model, shadow } = rows.counts[0]!;
    const overall = rows.latencies.filter(({ phase, window_ms }) => phase === null && window_ms === null);
    const phases = split(rows, ({ phase }) => phase).map(([phase, part]) => [phase!, figuresOf(part)] as const);
    const windows = (windowed ? split(rows, ({ window_ms }) => window_ms) : [])
      .sort(([a], [b]) => a! - b!)
      .map(([start, part]) => ({ start: new Date(start!).toISOString(), ...figuresOf(part) }));
    return {
      backend: engine,
      deployment,
      requested_model,
      shadow,
      ...figuresOf({ ...rows, latencies: overall }),
      phases: byName(phases),
      ...(windowed && { windows }),
    };
  });
}

function split<Key>(rows: Rows, keyOf: (row: Slice) => Key): [Key, Rows][] {
  const latencies = groupBy(rows.latencies, keyOf);
  const answers = groupBy(rows.answers, keyOf);
  return [...groupBy(rows.counts, keyOf)].map(([key, counts]) => [
    key,
    { counts, latencies: latencies.get(key) ?? [], answers: answers.get(key) ?? [] },
  ]);
}

function figuresOf({ counts, latencies: [latency], answers }: Rows): Figures {
  const decisions = (test: (row: CountRow) => boolean): number => sum(counts.filter(test), "decisions");
  const questions = [...groupBy(answers, ({ question }) => question)];
  const { acceptance_rate, labelled, accuracy } = questionFigures(answers);
  return {
    decisions: sum(counts, "decisions"),
    question_types: tally(counts, (row) => row.question_types ?? []),
    backend_evaluations: decisions(({ forced }) => !forced),
    model_requests: sum(counts, "requests"),
    forced_decisions: decisions(({ forced }) => forced),
    valid_responses: sum(counts, "valid_responses"),
    errors: tally(counts, (row) => row.error_codes ?? []),
    actions: tally(counts, ({ action }) => (action === null ? [] : [action])),
    decisions_without_action_result: decisions((row) => row.status === "ok" && row.action === null && !row.shadow),
    deadline_misses: sum(counts, "deadline_misses"),
    action_deadline_misses: sum(counts, "action_deadline_misses"),
    input_tokens: sum(counts, "input_tokens"),
    output_tokens: sum(counts, "output_tokens"),
    unknown_usage_requests: sum(counts, "unknown_usage_requests"),
    // The last digits of a parallel sum change from run to run.
    known_estimated_api_cost_usd: Number(sum(counts, "known_cost_usd").toPrecision(12)),
    unknown_cost_requests: sum(counts, "unknown_cost_requests"),
    median_latency_ms: latency?.median ?? null,
    p95_latency_ms: latency?.p95 ?? null,
    returned_models: Object.keys(tally(counts, (row) => row.models ?? [])),
    failed_decisions: decisions(({ status }) => status !== "ok"),
    decisions_with_deadline: sum(counts, "with_deadline"),
    answered_median_latency_ms: latency?.answered_median ?? null,
    answered_p95_latency_ms: latency?.answered_p95 ?? null,
    acceptance_rate,
    labelled,
    accuracy,
    questions: byName(questions.map(([question, rows]) => [question, questionFigures(rows)])),
  };
}

function questionFigures(rows: readonly AnswerRow[]): QuestionFigures {
  const [gated, accepted] = [sum(rows, "gated"), sum(rows, "accepted")];
  const [labelled, correct] = [sum(rows, "labelled"), sum(rows, "correct")];
  const [labelledAccepted, correctAccepted] = [sum(rows, "labelled_accepted"), sum(rows, "correct_accepted")];
  return {
    gated,
    accepted,
    acceptance_rate: rate(accepted, gated),
    acceptance_interval: wilson(accepted, gated),
    labelled,
    accuracy: rate(correct, labelled),
    accuracy_interval: wilson(correct, labelled),
    accuracy_answered: rate(correct, sum(rows, "labelled_answered")),
    labelled_accepted: labelledAccepted,
    accuracy_accepted: rate(correctAccepted, labelledAccepted),
    accuracy_accepted_interval: wilson(correctAccepted, labelledAccepted),
  };
}

export function sum<Field extends string>(rows: readonly Record<Field, number | null>[], field: Field): number {
  return rows.reduce((total, row) => total + (row[field] ?? 0), 0);
}

function rate(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

function tally(rows: readonly CountRow[], namesOf: (row: CountRow) => readonly string[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const row of rows) for (const name of namesOf(row)) counts.set(name, (counts.get(name) ?? 0) + row.decisions);
  return byName([...counts]);
}

function byName<Value>(entries: readonly (readonly [string, Value])[]): Record<string, Value> {
  return orderedObject(entries.toSorted(([a], [b]) => byCodePoint(a, b)));
}
