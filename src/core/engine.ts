import type { AnswerOf, Failure, FailureKind, Result } from "./answer.js";
import type { JsonObject } from "./json.js";
import type { Image, OptionOf, Questions, State } from "./question.js";

export interface DecisionRequest<Q extends Questions = Questions, S = State> {
  /** Text, or an object or array of plain JSON values. */
  readonly state: S;
  readonly questions: Q;
  /** The options of a choice that may be picked this time. Only those are sent, and it stays the same question. */
  readonly eligible?: { readonly [Id in keyof Q]?: readonly NoInfer<OptionOf<Q[Id]>>[] };
  readonly images?: readonly Image[];
  /** Set by `bench`, for engines that look an answer up. It is never sent. */
  readonly caseId?: string;
}

/** A request as an application writes it. No `interface` passes for JSON, so its state is checked when it is asked. */
export type GivenRequest<Q extends Questions> = DecisionRequest<Q, string | object>;

export interface DecideOptions {
  readonly signal?: AbortSignal;
}

/** One request to a model. A retry or a cascade makes several for one decision. */
export interface Call {
  readonly engine: string;
  readonly requestedModel: string | null;
  readonly model: string | null;
  /** `ok` when it answered at least one question. */
  readonly status: "ok" | FailureKind;
  readonly code?: string;
  readonly latencyMs: number | null;
  readonly inputTokens: number | null;
  readonly outputTokens: number | null;
  readonly costUsd: number | null;
  readonly requestId?: string;
}

/** `Extra` is what a wrapper adds to each result, such as a gate's verdict. */
export interface Decision<Q extends Questions = Questions, Extra = unknown> {
  readonly answers: { readonly [Id in keyof Q]: (AnswerOf<Q[Id]> | Failure) & Extra };
  readonly calls: readonly Call[];
  /** Time spent in calls, without our own queues and pauses. */
  readonly latencyMs: number | null;
  readonly costUsd: number | null;
}

export interface Price {
  readonly inputPerMillionUsd: number;
  readonly outputPerMillionUsd: number;
  readonly source?: string;
  readonly checkedAt?: string;
}

/** What an engine says about itself. All of it goes into journals, so it holds no secret. */
export interface EngineInfo {
  readonly provider?: string;
  /** The model asked for. */
  readonly model?: string;
  readonly deployment?: string;
  readonly endpoint?: string;
  /** The weights behind `model`, from the configuration. */
  readonly checkpoint?: string;
  /** Replies repeat the name asked for, so they do not show which weights answered. */
  readonly echoesAlias?: boolean;
  /** Absent when unknown. */
  readonly price?: Price;
  /** Decimal places that it rounds probabilities to. */
  readonly decimals?: number;
  /** It reads all questions together, so changing one can change the answers to the others. */
  readonly joint?: boolean;
  /** True when it waits on another process, so calls can overlap; false when it computes in this one. */
  readonly remote?: boolean;
  /** Each case is answered by a model fitted on the other cases, so its scores describe no model that can ship. */
  readonly outOfFold?: boolean;
  /** Stands for whatever else changes its answers. A run reuses answers only while this stays the same. */
  readonly version?: string;
  readonly details?: JsonObject;
}

/** A request as it would be sent, without its credentials. */
export interface RequestPreview {
  readonly url: string;
  readonly body: string;
}

/** Hashes of the states, case and spacing aside, and of the groups that a learned engine was fitted on. It is never scored on those. */
export interface TrainedOn {
  readonly states: ReadonlySet<string>;
  readonly groups: ReadonlySet<string>;
}

/** Anything that answers questions. `Extra` is added to each result and `Added` to each decision. */
export interface Engine<Extra = unknown, Added = unknown> {
  readonly name: string;
  readonly info?: EngineInfo;
  readonly trainedOn?: TrainedOn;
  /** Loads what the first decision needs, and rejects if none could work, as with a missing key. Optional to call. */
  ready?(): Promise<void>;
  /** Resolves with an answer or a failure for each question. Rejects only on cancellation or a malformed request. */
  decide<const Q extends Questions>(
    request: GivenRequest<Q>,
    options?: DecideOptions,
  ): Promise<Decision<Q, Extra> & Added>;
  /** What `decide` would send; undefined when it would send nothing. */
  preview?(request: DecisionRequest): RequestPreview | undefined;
  close?(): Promise<void>;
}

/** `decide` as a wrapper sees it, when it does not know the questions. */
export type Decide<Extra = unknown, Added = unknown> = (
  request: DecisionRequest,
  options?: DecideOptions,
) => Promise<Decision<Questions, Extra> & Added>;

/** An engine with `inner`'s identity and another `decide`, which must give each question a result of its type. */
export function wrapEngine<Extra, Added>(inner: Engine, decide: Decide<Extra, Added>): Engine<Extra, Added> {
  return {
    name: inner.name,
    info: inner.info,
    trainedOn: inner.trainedOn,
    ready: inner.ready?.bind(inner),
    decide: decide as Engine<Extra, Added>["decide"],
    preview: inner.preview?.bind(inner),
    close: inner.close?.bind(inner),
  };
}

/** Totals every call. One unknown makes the total unknown. */
export function decisionOf<R extends Result>(
  answers: Readonly<Record<string, R>>,
  calls: readonly Call[],
): Omit<Decision, "answers"> & { readonly answers: Readonly<Record<string, R>> } {
  let latencyMs: number | null = 0;
  let costUsd: number | null = 0;
  for (const call of calls) {
    latencyMs = latencyMs === null || call.latencyMs === null ? null : latencyMs + call.latencyMs;
    costUsd = costUsd === null || call.costUsd === null ? null : costUsd + call.costUsd;
  }
  return { answers, calls, latencyMs, costUsd };
}

/** The same failure for every question, with no call made. */
export function failedDecision(request: DecisionRequest, failure: Failure): Decision {
  return decisionOf(Object.fromEntries(Object.keys(request.questions).map((id) => [id, failure])), []);
}

export async function closeAll(parts: Iterable<Pick<Engine, "close"> | undefined>): Promise<void> {
  await Promise.all(Array.from(parts, (part) => part?.close?.()));
}
