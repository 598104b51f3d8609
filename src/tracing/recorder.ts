import { setImmediate as nextTurn } from "node:timers/promises";
import { failure, type Result } from "../core/answer.js";
import {
  type Call,
  type Decision,
  type DecisionRequest,
  decisionOf,
  type Engine,
  type GivenRequest,
  wrapEngine,
} from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { stateHash } from "../core/identity.js";
import { jsonProblem, parseJson } from "../core/json.js";
import { LIMITS } from "../core/limits.js";
import { checkNames, optionCheck } from "../core/options.js";
import { type PreparedQuestion, plainQuestion, prepareQuestions, prepareRequest } from "../core/prepare.js";
import { isFree } from "../core/price.js";
import type { Questions, State } from "../core/question.js";
import { shadow } from "../engines/wrappers/shadow.js";
import { decisionEvent, engineRecord, newEvent, toMicrosecond } from "../journal/events.js";
import type { AnswerRecord, DecisionEvent, EngineRecord } from "../journal/schema.js";
import type { Definition } from "../journal/writer.js";
import type { Gated, GateOf } from "../policy/gate.js";
import { type Journal, type JournalOptions, RunJournal } from "./journal.js";
import { DEFAULT_PHASE, observationTime, type Trace, type TraceOptions } from "./trace.js";

export interface AuditOptions {
  /** The chance that a decision is drawn, from 0 to 1. */
  readonly probability: number;
  /** `accepted` draws only among decisions with an answer that a gate did not hand over. `all` by default. */
  readonly among?: "all" | "accepted";
  /** Keeps the inputs of the decisions drawn, so that someone can label them. */
  readonly recordInputs?: boolean;
  /** Gives numbers from 0 to below 1. `Math.random` by default; seed it in simulations. */
  readonly random?: () => number;
}

export interface RecorderOptions extends JournalOptions {
  /** The phase of calls that name none. */
  readonly phase?: string;
  /** Keeps every state and the wording of questions. Off by default. */
  readonly recordInputs?: boolean;
  /** Gets a copy of each state that is to be kept, and returns what to keep, or undefined for nothing. */
  readonly redact?: (state: State) => State | undefined;
  readonly audit?: AuditOptions;
  /** Is also asked each request, after the caller has its answer, and journalled with `shadow_of`. */
  readonly shadow?: Engine;
}

export interface Recorder<Extra = unknown, Added = unknown> extends Engine<Extra, Added & Trace>, Journal {
  decide<const Q extends Questions>(
    request: GivenRequest<Q>,
    options?: TraceOptions,
  ): Promise<Decision<Q, Extra> & Added & Trace>;
  /** Journals what another engine made of the request behind `of`, when nobody acted on it. */
  shadow(of: Pick<Trace, "id" | "phase">, engine: Named, request: DecisionRequest, decision: Decision): boolean;
  /** Waits for decisions in flight, then closes the engine and the journal. */
  close(): Promise<void>;
}

type Named = Pick<Engine, "name" | "info">;

/** Writes each decision of an engine to a journal before the application sees it. */
export function recorder<Inner extends Engine<Gated>>(
  engine: Inner,
  options?: RecorderOptions,
): GateOf<Inner, Trace, TraceOptions> & Omit<Recorder, "decide">;
export function recorder<Extra, Added>(engine: Engine<Extra, Added>, options?: RecorderOptions): Recorder<Extra, Added>;
export function recorder<Extra, Added>(
  engine: Engine<Extra, Added>,
  options: RecorderOptions = {},
): Recorder<Extra, Added> {
  const recording = new Recording(engine, options);
  const { journal } = recording;
  const traced = wrapEngine<Extra, Added & Trace>(engine, recording.decide.bind(recording));
  const wrapped = options.shadow
    ? shadow(traced, options.shadow, {
        onShadow: (event) => recording.shadow(event.primary, event.engine, event.request, event.shadow),
      })
    : traced;
  const close = (): Promise<void> => recording.close(wrapped);
  return {
    ...wrapped,
    runId: journal.runId,
    failures: journal.failures,
    action: journal.action.bind(journal),
    label: journal.label.bind(journal),
    outcome: journal.outcome.bind(journal),
    sync: journal.sync.bind(journal),
    shadow: recording.shadow.bind(recording),
    close,
    [Symbol.asyncDispose]: close,
  };
}

/** A request as it stood when the call began: a game goes on changing its state while it waits. */
interface Asked {
  readonly phase: string;
  readonly stateHash: string;
  readonly questions: readonly PreparedQuestion[];
  /** With all their options, eligible or not. */
  readonly whole: readonly PreparedQuestion[];
  readonly eligible: DecisionRequest["eligible"];
  readonly images: number | undefined;
}

const checkRecorder = optionCheck<RecorderOptions>("recorder")(
  "journal",
  "runId",
  "metadata",
  "rotate",
  "rotateBytes",
  "onError",
  "strict",
  "telemetry",
  "phase",
  "recordInputs",
  "redact",
  "audit",
  "shadow",
);

const checkCall = optionCheck<TraceOptions>("decide")("signal", "phase", "observationId", "observedAt", "deadlineMs");

const CANCELLED = failure("unavailable", "cancelled", "The caller cancelled the request.");

class Recording<Extra, Added> {
  readonly journal: RunJournal;
  private readonly records = new WeakMap<Named, EngineRecord>();
  private inFlight = 0;
  private onIdle?: () => void;
  private closing?: Promise<void>;

  constructor(
    private readonly engine: Engine<Extra, Added>,
    private readonly options: RecorderOptions,
  ) {
    if (typeof engine?.decide !== "function") {
      throw usageError(
        "recorder",
        "its first argument is not an engine.",
        "Await it if it is a promise. With no engine, use openJournal.",
      );
    }
    checkRecorder(options);
    checkAudit(options.audit);
    observationTime({ phase: options.phase }, 0);
    this.journal = new RunJournal(options, options.recordInputs === true);
  }

  async decide(
    request: DecisionRequest,
    options: TraceOptions = {},
  ): Promise<Decision<Questions, Extra> & Added & Trace> {
    checkCall(options);
    const { signal, deadlineMs = null, observationId = request?.caseId } = options;
    const { audit, recordInputs } = this.options;
    signal?.throwIfAborted();
    const started = performance.now();
    const observedAt = observationTime(options, started);
    const asked = askedOf(request, options.phase ?? this.options.phase ?? DEFAULT_PHASE);
    // Drawn before the answer is known, so that nothing in the answer can sway the draw.
    const drawn = audit !== undefined && (audit.random ?? Math.random)() < audit.probability;
    const stateText =
      recordInputs === true || (drawn && audit.recordInputs) ? JSON.stringify(request.state) : undefined;

    const span = this.journal.telemetry?.begin(this.recordOf(this.engine), asked.phase, asked.questions);
    const record = (decision: Decision): Trace => {
      const decidedAt = performance.now();
      const event = this.eventOf(this.engine, asked, decision);
      if (observationId !== undefined) event.case_id = String(observationId);
      event.observation_age_ms = toMicrosecond(decidedAt - observedAt)!;
      if (deadlineMs !== null) {
        event.deadline_ms = deadlineMs;
        event.deadline_missed = decidedAt - observedAt > deadlineMs;
      }
      const sampled = drawn && (audit.among !== "accepted" || event.answers.some(wasNotHandedOver));
      if (sampled) event.sample_probability = audit.probability;
      if (stateText !== undefined && (recordInputs === true || sampled)) this.keepState(event, stateText);
      const recorded = this.write(this.engine, asked, event);
      span?.describe(event);
      const expired = (): boolean => deadlineMs !== null && performance.now() - observedAt > deadlineMs;
      return { id: event.id, phase: asked.phase, observedAt, decidedAt, deadlineMs, sampled, recorded, expired };
    };

    this.inFlight++;
    try {
      let decision: Decision<Questions, Extra> & Added;
      try {
        decision = await (span
          ? span.during(() => this.engine.decide(request, options))
          : this.engine.decide(request, options));
      } catch (error) {
        // Leaving out cancelled calls would hide the slowest ones, and they may have been billed.
        if (signal?.aborted) record(cancelledDecision(this.engine, asked, performance.now() - started));
        throw error;
      }
      return Object.assign({}, decision, record(decision), span?.handle);
    } finally {
      span?.end();
      if (--this.inFlight === 0) this.onIdle?.();
    }
  }

  shadow(of: Pick<Trace, "id" | "phase">, engine: Named, request: DecisionRequest, decision: Decision): boolean {
    const asked = askedOf(request, of.phase);
    const event = this.eventOf(engine, asked, decision);
    event.shadow_of = of.id;
    return this.write(engine, asked, event);
  }

  close(outermost: Engine): Promise<void> {
    this.closing ??= (async () => {
      if (this.inFlight > 0) await new Promise<void>((resume) => Object.assign(this, { onIdle: resume }));
      // A caller that has just been answered gets its turn to record an action.
      await nextTurn();
      try {
        await outermost.close?.();
      } finally {
        await this.journal.close();
      }
    })();
    return this.closing;
  }

  private recordOf(engine: Named): EngineRecord {
    let record = this.records.get(engine);
    if (!record) {
      record = engineRecord(engine);
      this.records.set(engine, record);
    }
    return record;
  }

  private eventOf(engine: Named, asked: Asked, decision: Decision): DecisionEvent {
    const { phase, stateHash, questions, eligible } = asked;
    const context = { runId: this.journal.runId, engine: this.recordOf(engine), phase, stateHash, questions, eligible };
    const event = decisionEvent(context, decision);
    if (asked.images) event.images = asked.images;
    return event;
  }

  private keepState(event: DecisionEvent, text: string): void {
    const { redact } = this.options;
    // The decision matters more than its state, so a state that would overfill the line is left out.
    if (Buffer.byteLength(text) > LIMITS.lineBytes / 2) return;
    try {
      const state = parseJson(text) as State;
      event.state = redact ? checkedRedaction(redact(state)) : state;
      if (redact && event.state !== undefined) event.redacted = true;
    } catch (error) {
      this.journal.report("redactor", error);
    }
  }

  private write(engine: Named, { whole }: Asked, event: DecisionEvent): boolean {
    const { runId } = this.journal;
    const record = this.recordOf(engine);
    const definitions: Definition[] = [{ key: record.setup, event: () => newEvent("engine", runId, record) }];
    for (const question of whole) definitions.push(questionDefinition(runId, question, event.state !== undefined));
    return this.journal.write(event, definitions);
  }
}

function askedOf(request: DecisionRequest, phase: string): Asked {
  const questions = prepareRequest(request);
  const { state, images, eligible } = request;
  return {
    phase,
    stateHash: stateHash(state, images),
    questions,
    whole: eligible === undefined ? questions : prepareQuestions(request.questions),
    eligible: eligible && { ...eligible },
    images: images?.length,
  };
}

function questionDefinition(runId: string, question: PreparedQuestion, worded: boolean): Definition {
  const { hash, type, outcomes } = question;
  const wording = () => (worded ? { ...plainQuestion(question) } : undefined);
  return {
    key: worded ? `${hash} worded` : hash,
    event: () => newEvent("question", runId, { hash, type, outcomes: [...outcomes], definition: wording() }),
  };
}

/** A policy makes promises about its `confirm` and `warn` bands too. With no gate, every answer counts. */
function wasNotHandedOver({ verdict, status }: AnswerRecord): boolean {
  return verdict ? verdict.band !== "hand_over" : status === "ok";
}

function checkedRedaction(state: State | undefined): State | undefined {
  const problem = state instanceof Promise ? "is a promise" : jsonProblem(state);
  if (problem) throw usageError("redact", `its result ${problem}.`, "Return plain JSON values, at once.");
  return state;
}

function cancelledDecision({ name, info }: Named, { questions }: Asked, latencyMs: number): Decision {
  const call: Call = {
    engine: name,
    requestedModel: info?.model ?? null,
    model: null,
    status: CANCELLED.kind,
    code: CANCELLED.code,
    latencyMs,
    inputTokens: null,
    outputTokens: null,
    costUsd: isFree(info?.price) ? 0 : null,
  };
  return decisionOf<Result>(Object.fromEntries(questions.map(({ id }) => [id, CANCELLED])), [call]);
}

function checkAudit(audit: AuditOptions | undefined): void {
  if (audit === undefined) return;
  checkNames("audit", audit, ["probability", "among", "recordInputs", "random"]);
  if (!(typeof audit.probability === "number" && audit.probability >= 0 && audit.probability <= 1)) {
    throw usageError("audit.probability", "it is not a probability.", "Give a number from 0 to 1, such as 0.02.");
  }
  if (![undefined, "all", "accepted"].includes(audit.among)) {
    throw usageError("audit.among", "it is not known.", 'Use "all" or "accepted".');
  }
}
