import type { DecisionRequest } from "../core/engine.js";
import { inputError } from "../core/errors.js";
import { type Json, orderedObject, parseJson } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import { sealQuestions } from "../core/prepare.js";
import type { Question, Questions, State } from "../core/question.js";
import { eventsOf } from "../formats/decision-metrics/events.js";
import { DECISION_METRICS_FORMAT } from "../formats/decision-metrics/journal.js";
import { eachValue, ourEvent } from "../journal/read.js";
import type { ActionEvent, AnswerRecord, DecisionEvent, JournalEvent, LabelEvent } from "../journal/schema.js";
import { findSources, type Source } from "../journal/sql/sources.js";
import { SURELINE_FORMAT } from "../journal/sql/sureline-format.js";
import { HandOvers, handedOver } from "./hand-overs.js";
import type { Spool } from "./spool.js";

export const FORMATS = [SURELINE_FORMAT, DECISION_METRICS_FORMAT];

type Kept = "id" | "run_id" | "engine" | "phase" | "state_hash" | "deadline_missed" | "redacted";
type Answer = Pick<AnswerRecord, "question" | "question_hash" | "status" | "value" | "forced" | "eligible"> & {
  readonly handedOver?: boolean;
};

type Sequel = LabelEvent | Omit<ActionEvent, "v" | "details">;

/** A decision whose inputs were kept, with what came of it. */
export interface Recorded {
  readonly decision: Pick<DecisionEvent, Kept> & { readonly answers: readonly Answer[] };
  readonly request: DecisionRequest;
  action?: Pick<ActionEvent, "at" | "status" | "deadline_missed">;
  /** The latest for each question. */
  readonly labels: Map<string, LabelEvent>;
}

/** With its request left in the spool until it is wanted. */
export interface Spooled extends Omit<Recorded, "request"> {
  request(): DecisionRequest;
  /** False for a decision of Sureline's from a run that recorded no action at all. */
  awaitsAction: boolean;
}

export interface Recordings {
  /** By decision id, in the order read. */
  readonly decisions: ReadonlyMap<string, Spooled>;
  readonly withoutInputs: number;
  /** Over all decisions, with their inputs or not. */
  readonly handOvers: HandOvers;
  /** By run id, the `episode_id` of its metadata. */
  readonly episodes: ReadonlyMap<string, string>;
  readonly warnings: readonly string[];
}

/** Reads journals of either format. Shadows are passed over, and it is an error if no decision has its inputs. */
export async function readRecorded(paths: readonly string[], spool: Spool): Promise<Recordings> {
  const { sources, warnings: early } = await findSources(paths, FORMATS);
  const decisions = new Map<string, Spooled>();
  const episodes = new Map<string, string>();
  const questions = new QuestionBook(spool);
  const handOvers = new HandOvers();
  let withoutInputs = 0;
  // A label's file can sort before its decision's, as when a labelling process was started first.
  const sequels: Sequel[] = [];
  const warnings = await eachEvent(sources, (event, place, source) => {
    if (event.event === "label") sequels.push(event);
    if (event.event === "action") {
      const { run_id, decision_id, at, status, deadline_missed } = event;
      sequels.push({ event: "action", run_id, decision_id, at, status, deadline_missed });
    }
    if (event.event === "question" && event.definition)
      questions.add(event.hash, event.definition as object as Question);
    const episode = event.event === "run_start" ? event.metadata?.episode_id : undefined;
    if (typeof episode === "string" || typeof episode === "number") episodes.set(event.run_id, String(episode));
    if (event.event !== "decision" || event.shadow_of !== undefined) return;
    if (decisions.has(event.id)) {
      throw inputError(place(), `decision ${quoted(event.id)} appears twice.`, "Leave out the file that is a copy.");
    }
    const { id, state, images, case_id = id } = event;
    const decision = slim(event);
    for (const answer of decision.answers) handOvers.add(answer.question, answer.handedOver);
    const request = state === undefined || images ? undefined : questions.requestOf(decision, state as State, case_id);
    const awaitsAction = source.format !== SURELINE_FORMAT;
    if (request) decisions.set(id, { decision, request, labels: new Map(), awaitsAction });
    else withoutInputs++;
  });
  if (decisions.size === 0) {
    throw inputError(
      paths[0]!,
      "no decision in it has its inputs.",
      "Record with `recordInputs`, for all or a sample.",
    );
  }
  const actingRuns = new Set<string>();
  for (const event of sequels) {
    attach(event, decisions);
    if (event.event === "action") actingRuns.add(decisions.get(event.decision_id)?.decision.run_id ?? event.run_id);
  }
  for (const recorded of decisions.values()) recorded.awaitsAction ||= actingRuns.has(recorded.decision.run_id);
  return { decisions, withoutInputs, handOvers, episodes, warnings: [...early, ...warnings] };
}

function slim(event: DecisionEvent): Recorded["decision"] {
  const { id, run_id, engine, phase, state_hash, deadline_missed, redacted } = event;
  const answers = event.answers.map((answer) => {
    const { question, question_hash, status, value, forced, eligible } = answer;
    return { question, question_hash, status, value, forced, eligible, handedOver: handedOver(answer) };
  });
  return { id, run_id, engine, phase, state_hash, deadline_missed, redacted, answers };
}

function attach(event: Sequel, decisions: ReadonlyMap<string, Spooled>): void {
  const recorded = decisions.get(event.decision_id);
  if (!recorded) return;
  const supersedes = (earlier?: { readonly at: string }): boolean => !(earlier && earlier.at > event.at);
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
  visit: (event: JournalEvent, place: () => string, source: Source) => void,
): Promise<string[]> {
  const warnings: string[] = [];
  for (const source of sources) {
    const { path, format } = source;
    const torn = await eachValue(path, (plain, line, text) => {
      // Inputs are read again with their keys in order, which changes a model's answer.
      const value = /"(state|definition)":/.test(text) ? parseJson(text, plain as Json) : plain;
      const events = format === SURELINE_FORMAT ? [ourEvent(value, path, line)] : eventsOf(value, text, path, line);
      for (const event of events) visit(event, () => `${path}:${line}`, source);
    });
    warnings.push(...torn);
  }
  return warnings;
}

const MOST_SHARED_SETS = 256;

/** Lets decisions that asked the same questions share one object, which is then prepared once. */
class QuestionBook {
  private readonly definitions = new Map<string, () => Question>();
  private readonly sets = new Map<string, Questions>();

  constructor(private readonly spool: Spool) {}

  add(hash: string, definition: Question): void {
    if (!this.definitions.has(hash)) this.definitions.set(hash, this.spool(definition));
  }

  /** Undefined when the wording of a question was not kept. */
  requestOf({ answers }: Recorded["decision"], state: State, caseId: string): Spooled["request"] | undefined {
    if (!answers.every(({ question_hash }) => this.definitions.has(question_hash))) return undefined;
    return this.reader(answers, this.spool(state), caseId);
  }

  private reader(answers: readonly Answer[], state: () => State, caseId: string): Spooled["request"] {
    return () => {
      const narrowed = answers.flatMap(({ question, eligible }) => (eligible ? [[question, eligible] as const] : []));
      const eligible = narrowed.length > 0 ? Object.fromEntries(narrowed) : undefined;
      return { state: state(), questions: this.questionsOf(answers), eligible, caseId };
    };
  }

  private questionsOf(answers: readonly Answer[]): Questions {
    const asked = answers.map(({ question, question_hash }) => [question, question_hash] as const);
    const key = JSON.stringify(asked);
    if (!this.sets.has(key)) {
      if (this.sets.size >= MOST_SHARED_SETS) this.sets.clear();
      this.sets.set(key, sealQuestions(orderedObject(asked.map(([id, hash]) => [id, this.definitions.get(hash)!()]))));
    }
    return this.sets.get(key)!;
  }
}
