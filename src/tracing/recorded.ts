import type { DecisionRequest } from "../core/engine.js";
import { inputError } from "../core/errors.js";
import { orderedObject, parseJson } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import { sealQuestions } from "../core/prepare.js";
import type { Question, Questions, State } from "../core/question.js";
import { eventsOf } from "../formats/decision-metrics/events.js";
import { DECISION_METRICS_FORMAT } from "../formats/decision-metrics/journal.js";
import { eachValue, ourEvent } from "../journal/read.js";
import type { ActionEvent, DecisionEvent, JournalEvent, LabelEvent } from "../journal/schema.js";
import { findSources, type Source } from "../journal/sql/sources.js";
import { SURELINE_FORMAT } from "../journal/sql/sureline-format.js";

export const FORMATS = [SURELINE_FORMAT, DECISION_METRICS_FORMAT];

/** A decision whose inputs were kept, with what came of it. */
export interface Recorded {
  readonly decision: DecisionEvent;
  readonly request: DecisionRequest;
  action?: ActionEvent;
  /** The latest for each question. */
  readonly labels: Map<string, LabelEvent>;
}

export interface Recordings {
  /** By decision id, in the order read. */
  readonly decisions: ReadonlyMap<string, Recorded>;
  readonly withoutInputs: number;
  /** By run id, the `episode_id` of its metadata. */
  readonly episodes: ReadonlyMap<string, string>;
  readonly warnings: readonly string[];
}

/** Reads journals of either format. Only decisions with inputs are held, and shadows are passed over. */
export async function readRecorded(paths: readonly string[]): Promise<Recordings> {
  const { sources, warnings: early } = await findSources(paths, FORMATS);
  const decisions = new Map<string, Recorded>();
  const episodes = new Map<string, string>();
  const questions = new QuestionBook();
  let withoutInputs = 0;
  const warnings = await eachEvent(sources, (event, place) => {
    if (event.event === "question" && event.definition)
      questions.add(event.hash, event.definition as object as Question);
    const episode = event.event === "run_start" ? event.metadata?.episode_id : undefined;
    if (typeof episode === "string" || typeof episode === "number") episodes.set(event.run_id, String(episode));
    if (event.event !== "decision" || event.shadow_of !== undefined) return;
    if (decisions.has(event.id)) {
      throw inputError(place(), `decision ${quoted(event.id)} appears twice.`, "Leave out the file that is a copy.");
    }
    const request = event.state === undefined || event.images ? undefined : questions.requestOf(event);
    if (request) decisions.set(event.id, { decision: event, request, labels: new Map() });
    else withoutInputs++;
  });
  // A label's file can sort before its decision's, as when a labelling process was started first.
  if (decisions.size > 0) await eachEvent(sources, (event) => attach(event, decisions));
  return { decisions, withoutInputs, episodes, warnings: [...early, ...warnings] };
}

function attach(event: JournalEvent, decisions: ReadonlyMap<string, Recorded>): void {
  if (event.event !== "action" && event.event !== "label") return;
  const recorded = decisions.get(event.decision_id);
  if (!recorded) return;
  const supersedes = (earlier: JournalEvent | undefined): boolean => !(earlier && earlier.at > event.at);
  if (event.event === "action") {
    if (supersedes(recorded.action)) recorded.action = event;
    return;
  }
  const asked = recorded.decision.answers.map(({ question }) => question);
  const question = event.question ?? (asked.length === 1 ? asked[0] : undefined);
  if (question === undefined || !asked.includes(question)) return;
  if (supersedes(recorded.labels.get(question))) recorded.labels.set(question, event);
}

async function eachEvent(
  sources: readonly Source[],
  visit: (event: JournalEvent, place: () => string) => void,
): Promise<string[]> {
  const warnings: string[] = [];
  for (const { path, format } of sources) {
    const torn = await eachValue(path, (plain, line, text) => {
      // Inputs are read again with their keys in order, which changes a model's answer.
      const value = /"(state|definition)":/.test(text) ? parseJson(text) : plain;
      const events = format === SURELINE_FORMAT ? [ourEvent(value, path, line)] : eventsOf(value, path, line);
      for (const event of events) visit(event, () => `${path}:${line}`);
    });
    warnings.push(...torn);
  }
  return warnings;
}

/** Lets decisions that asked the same questions share one object. */
class QuestionBook {
  private readonly definitions = new Map<string, Question>();
  private readonly sets = new Map<string, Questions>();

  add(hash: string, definition: Question): void {
    this.definitions.set(hash, definition);
  }

  requestOf({ state, answers, case_id, id }: DecisionEvent): DecisionRequest | undefined {
    if (!answers.every(({ question_hash }) => this.definitions.has(question_hash))) return undefined;
    const key = JSON.stringify(answers.map(({ question, question_hash }) => [question, question_hash]));
    if (!this.sets.has(key)) {
      const entries = answers.map(
        ({ question, question_hash }) => [question, this.definitions.get(question_hash)!] as const,
      );
      this.sets.set(key, sealQuestions(orderedObject(entries)));
    }
    const narrowed = answers.flatMap(({ question, eligible }) => (eligible ? [[question, eligible] as const] : []));
    const eligible = narrowed.length > 0 ? Object.fromEntries(narrowed) : undefined;
    return { state: state as State, questions: this.sets.get(key)!, eligible, caseId: case_id ?? id };
  }
}
