import { randomUUID } from "node:crypto";
import { inputError, SurelineError, systemCode, usageError } from "../core/errors.js";
import { isRecord, type JsonObject, jsonProblem } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import { optionCheck } from "../core/options.js";
import { thrownText } from "../core/thrown.js";
import { MiB } from "../core/units.js";
import { VERSION } from "../core/version.js";
import { ACTION_STATUSES, type ActionStatus, newEvent, toMicrosecond } from "../journal/events.js";
import type { ActionEvent, JournalEvent, LabelEvent } from "../journal/schema.js";
import { type Definition, JournalWriter } from "../journal/writer.js";
import type { TelemetryProviders } from "./registry.js";
import { Telemetry } from "./telemetry.js";
import type { TracedDecision } from "./trace.js";

export interface JournalOptions {
  /** A folder that any number of processes may share, or one new `.jsonl` file. `journal` by default. */
  readonly journal?: string;
  readonly runId?: string;
  /** About the run: application, hardware, checkpoint. */
  readonly metadata?: JsonObject;
  /** False makes `journal` one file whatever its name. */
  readonly rotate?: boolean;
  /** In a folder, a new file is started at this size, 128 MiB by default, and at midnight UTC. */
  readonly rotateBytes?: number;
  /** Told of each failure to record or export. By default, a process warning at most once a minute. */
  readonly onError?: (error: SurelineError) => void;
  /** Throws when the journal cannot be written, for applications that must not act without a record. */
  readonly strict?: boolean;
  /** Also reports to OpenTelemetry: true for the global providers, or name your own. */
  readonly telemetry?: boolean | TelemetryProviders;
}

export interface ActionOptions {
  readonly reason?: string;
  readonly details?: JsonObject;
}

/** An option's name, true or false, or a level from 0. */
export type LabelValue = string | boolean | number;

export interface LabelOptions {
  /** Needed when the decision had several questions. */
  readonly question?: string;
  /** Other answers that count as right. */
  readonly acceptable?: readonly LabelValue[];
  /** Where it came from, such as `human`, `teacher` or `audit`. */
  readonly source?: string;
  readonly labeler?: string;
}

/** How many times each thing has gone wrong. */
export interface Failures {
  journal: number;
  redactor: number;
  telemetry: number;
}

/** A run's record of what came of decisions. Each method returns whether its event was written. */
export interface Journal extends AsyncDisposable {
  readonly runId: string;
  readonly failures: Readonly<Failures>;
  /** What the application did with a decision. The latest action stands. */
  action(decision: string | TracedDecision, status: ActionStatus, options?: ActionOptions): boolean;
  /** The right answer. The latest label stands. */
  label(decision: string | TracedDecision, expected: LabelValue, options?: LabelOptions): boolean;
  /** How the run ended. */
  outcome(outcome: string, metrics?: JsonObject): boolean;
  /** Resolves when all that was recorded would survive a power cut. */
  sync(): Promise<void>;
  close(): Promise<void>;
}

const checkJournal = optionCheck<JournalOptions>("openJournal")(
  "journal",
  "runId",
  "metadata",
  "rotate",
  "rotateBytes",
  "onError",
  "strict",
  "telemetry",
);

/** Records actions and labels with no engine, as from another process days later. */
export function openJournal(options: JournalOptions = {}): Journal {
  checkJournal(options);
  return new RunJournal(options, false);
}

const LOOK_CLOSER = "`onError` gets it as this error's cause.";
const WARN_EVERY_MS = 60_000;
const DISK_FULL = ["ENOSPC", "EDQUOT"];

export class RunJournal implements Journal {
  readonly runId: string;
  readonly failures: Failures = { journal: 0, redactor: 0, telemetry: 0 };
  /** @internal */
  readonly telemetry?: Telemetry;
  private readonly writer: JournalWriter;
  private readonly warnedAt = new Map<keyof Failures, number>();
  private closed = false;

  constructor(
    private readonly options: JournalOptions,
    recordInputs: boolean,
  ) {
    const { journal = "journal", runId = randomUUID(), rotateBytes = 128 * MiB } = options;
    if (!(rotateBytes > 0)) throw usageError("rotateBytes", "it is not a size.", "Give bytes, above 0.");
    this.runId = checkedText("runId", runId);
    const metadata = JSON.parse(JSON.stringify(checkedObject("metadata", options.metadata ?? {})));
    const start = { sureline: VERSION, metadata, record_inputs: recordInputs };
    if (options.telemetry) {
      const providers = options.telemetry === true ? {} : options.telemetry;
      this.telemetry = new Telemetry(providers, (error) => this.report("telemetry", error));
    }
    this.writer = new JournalWriter({
      path: checkedText("journal", journal),
      rotates: options.rotate ?? !journal.endsWith(".jsonl"),
      rotateBytes,
      first: { key: "run", event: () => newEvent("run_start", runId, start) },
      onSyncError: (error) => this.report("journal", error),
    });
    try {
      this.writer.open();
    } catch (error) {
      // A wrong path never mends, so it stops the application at its start. A full disk may.
      if (options.strict || !DISK_FULL.includes(systemCode((error as Error).cause) ?? "")) throw error;
      this.report("journal", error);
    }
  }

  action(decision: string | TracedDecision, status: ActionStatus, { reason, details }: ActionOptions = {}): boolean {
    if (!ACTION_STATUSES.includes(status)) {
      throw inputError(
        "action",
        `${quoted(String(status))} is not a status.`,
        suggest(String(status), ACTION_STATUSES),
      );
    }
    const event: ActionEvent = newEvent("action", this.runId, { decision_id: idOf(decision), status });
    if (reason !== undefined) event.reason = checkedText("reason", reason);
    if (details !== undefined) event.details = checkedObject("details", details);
    if (typeof decision !== "string") {
      const now = performance.now();
      event.observation_age_ms = toMicrosecond(now - decision.observedAt)!;
      event.decision_to_action_ms = toMicrosecond(now - decision.decidedAt)!;
      if (decision.deadlineMs !== null) event.deadline_missed = now - decision.observedAt > decision.deadlineMs;
    }
    const written = this.write(event);
    this.telemetry?.action(event, decision);
    return written;
  }

  label(decision: string | TracedDecision, expected: LabelValue, options: LabelOptions = {}): boolean {
    const { question, acceptable, source, labeler } = options;
    const fields = { decision_id: idOf(decision), expected: outcomeOf(expected) };
    const event: LabelEvent = newEvent("label", this.runId, fields);
    if (question !== undefined) event.question = checkedText("question", question);
    if (acceptable !== undefined) event.acceptable = [...new Set([expected, acceptable].flat().map(outcomeOf))];
    if (source !== undefined) event.source = checkedText("source", source);
    if (labeler !== undefined) event.labeler = checkedText("labeler", labeler);
    if (typeof decision !== "string") event.question = labelledQuestion(decision, event);
    const written = this.write(event);
    this.telemetry?.label(event, decision);
    return written;
  }

  outcome(outcome: string, metrics: JsonObject = {}): boolean {
    const fields = { outcome: checkedText("outcome", outcome), metrics: checkedObject("metrics", metrics) };
    return this.write(newEvent("run_outcome", this.runId, fields));
  }

  write(event: JournalEvent, definitions?: readonly Definition[]): boolean {
    try {
      if (this.closed) throw usageError("journal", "it is closed.", "Close it after the last decision has settled.");
      this.writer.append(event, definitions);
      return true;
    } catch (error) {
      this.report("journal", error);
      if (this.options.strict) throw error;
      return false;
    }
  }

  /** Counts a failure and tells the application. Another's error may quote the state, so only its name is passed on. */
  report(part: keyof Failures, cause: unknown): void {
    const times = ++this.failures[part];
    const error =
      cause instanceof SurelineError
        ? cause
        : new SurelineError(
            "service",
            { place: part, problem: thrownText("it", cause), remedy: LOOK_CLOSER },
            { cause },
          );
    try {
      if (this.options.onError) this.options.onError(error);
      else if (performance.now() - (this.warnedAt.get(part) ?? -Infinity) >= WARN_EVERY_MS) {
        this.warnedAt.set(part, performance.now());
        process.emitWarning(`${error.message} Failures of the ${part} so far: ${times}.`, "SurelineWarning");
      }
    } catch {
      // A faulty handler must not cost the application its decision either.
    }
  }

  sync(): Promise<void> {
    return this.writer.sync();
  }

  close(): Promise<void> {
    this.closed = true;
    return this.writer.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

function idOf(decision: string | TracedDecision): string {
  const id = typeof decision === "string" ? decision : decision?.id;
  if (typeof id === "string" && id !== "") return id;
  throw inputError("decision", "it has no id.", "Pass a decision that a recorder returned, or its id.");
}

function outcomeOf(value: LabelValue): string {
  const known = typeof value === "string" ? value !== "" : typeof value === "boolean" || Number.isInteger(value);
  if (known) return String(value);
  throw inputError("label", "it is not an answer.", "Give an option's name, true or false, or a level from 0.");
}

function labelledQuestion({ answers }: TracedDecision, { question }: LabelEvent): string {
  const asked = Object.keys(answers);
  if (question === undefined ? asked.length === 1 : asked.includes(question)) return question ?? asked[0]!;
  const problem =
    question === undefined ? "the decision has several questions." : `the decision has no ${quoted(question)}.`;
  throw inputError("label", problem, `Set \`question\`. ${suggest(question ?? "", asked)}`);
}

function checkedText(name: string, value: string): string {
  if (typeof value === "string" && value !== "") return value;
  throw inputError(name, "it is empty, or not text.", "Give some text.");
}

function checkedObject(name: string, value: JsonObject): JsonObject {
  const problem = isRecord(value) ? jsonProblem(value) : "is not an object";
  if (problem) throw inputError(name, `it ${problem}.`, "Give an object of plain JSON values.");
  return value;
}
