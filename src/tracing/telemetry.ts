import { createRequire } from "node:module";
import type * as Api from "@opentelemetry/api";
import { isForced } from "../core/define-engine.js";
import { usageError } from "../core/errors.js";
import { own } from "../core/json.js";
import type { PreparedQuestion } from "../core/prepare.js";
import { VERSION } from "../core/version.js";
import { missingPackage } from "../journal/optional.js";
import type { ActionEvent, DecisionEvent, EngineRecord, LabelEvent } from "../journal/schema.js";
import { decisionAttributes, requestAttributes, seriesAttributes } from "./attributes.js";
import { registeredProviders, type TelemetryProviders } from "./registry.js";
import type { TracedDecision } from "./trace.js";

/** One decision on its way through OpenTelemetry. No method throws on OpenTelemetry's account. */
export interface DecisionSpan {
  /** Spread into the decision, so that its action and its label find their way back. */
  readonly handle: object;
  during<T>(call: () => Promise<T>): Promise<T>;
  describe(event: DecisionEvent): void;
  end(): void;
}

export const SCOPE = "sureline";
export const EVALUATION = "gen_ai.evaluation.result";
const ORIGIN = Symbol("origin");
const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];

interface Origin {
  readonly series: Record<string, string>;
  readonly span?: Api.SpanContext;
}

/** Reports through the application's own providers, under the metric names that DecisionMetrics uses. */
export class Telemetry {
  private readonly api = loadApi();
  private made?: ReturnType<typeof instrumentsOf>;
  private madeWith?: Api.MeterProvider;

  constructor(
    private readonly providers: TelemetryProviders,
    private readonly onError: (error: unknown) => void,
  ) {}

  begin(engine: EngineRecord, phase: string, questions: readonly PreparedQuestion[]): DecisionSpan {
    const { context, trace, SpanKind, SpanStatusCode } = this.api;
    this.safely(() => checkGlobalsSeen(this.api, this.providers));
    const series = seriesAttributes(engine, phase);
    const forced = questions.every(isForced);
    const start = (): Api.Span =>
      this.instruments.tracer.startSpan(`decide ${engine.requested_model ?? engine.name}`, {
        kind: SpanKind.CLIENT,
        attributes: { ...series, ...requestAttributes(engine) },
      });
    const span = forced ? undefined : this.safely(start);
    const active = span && this.safely(() => trace.setSpan(context.active(), span));
    return {
      handle: { [ORIGIN]: { series, span: this.safely(() => span?.spanContext()) } satisfies Origin },
      during: (call) => (active ? context.with(active, call) : call()),
      describe: (event) => {
        if (forced) return;
        const attributes = decisionAttributes(event);
        const message = attributes["error.type"];
        this.safely(() => span?.setAttributes(attributes));
        if (message) this.safely(() => span?.setStatus({ code: SpanStatusCode.ERROR, message: String(message) }));
        const { "decision.status": status, "decision.question_type": type } = attributes;
        this.safely(() =>
          this.measure(event, { ...series, "decision.status": status, "decision.question_type": type }),
        );
      },
      end: () => this.safely(() => span?.end()),
    };
  }

  action(event: ActionEvent, decision: string | TracedDecision): void {
    this.safely(() => {
      const attributes = { ...originOf(decision)?.series, "decision.status": event.status };
      const { actions, observationAge } = this.instruments;
      actions.add(1, attributes);
      if (event.observation_age_ms !== undefined) observationAge.record(event.observation_age_ms / 1000, attributes);
    });
  }

  /** The decision's span has ended, so the event stands on a child of it, or alone when only an id is known. */
  label(event: LabelEvent, decision: string | TracedDecision): void {
    this.safely(() => checkGlobalsSeen(this.api, this.providers));
    this.safely(() => {
      const { context, trace } = this.api;
      const result = typeof decision === "string" ? undefined : own(decision.answers, event.question!);
      const right = result?.ok && (event.acceptable ?? [event.expected]).includes(String(result.value));
      const attributes: Api.Attributes = {
        "gen_ai.evaluation.name": event.question ?? "label",
        "gen_ai.evaluation.score.label": result ? (right ? "correct" : "incorrect") : event.expected,
        ...(result && { "gen_ai.evaluation.score.value": right ? 1 : 0 }),
        "gen_ai.response.id": event.decision_id,
        "decision.id": event.decision_id,
        "decision.expected": event.expected,
      };
      const origin = originOf(decision)?.span;
      const parent = origin ? trace.setSpanContext(context.active(), origin) : context.active();
      const span = this.instruments.tracer.startSpan(
        "label",
        { attributes: { "decision.id": event.decision_id } },
        parent,
      );
      span.addEvent(EVALUATION, attributes).end();
      this.providers.loggerProvider
        ?.getLogger(SCOPE, VERSION)
        .emit({ eventName: EVALUATION, attributes, context: parent });
    });
  }

  private measure(event: DecisionEvent, attributes: Api.Attributes): void {
    const { requests, duration, tokens, cost, deadlineMisses } = this.instruments;
    // A decision turned down before any request was sent still belongs in a dashboard's error rate.
    if (event.calls.length === 0 && attributes["decision.status"] === "error") requests.add(1, attributes);
    if (event.deadline_missed) deadlineMisses.add(1, attributes);
    for (const call of event.calls) {
      const ofCall = {
        ...attributes,
        "decision.model": call.requested_model ?? attributes["decision.model"],
        "decision.status": call.status === "ok" ? "ok" : "error",
      };
      requests.add(1, ofCall);
      if (call.latency_ms !== null) duration.record(call.latency_ms / 1000, ofCall);
      if (call.cost_usd !== null) cost.add(call.cost_usd, ofCall);
      if (call.input_tokens !== null) tokens.add(call.input_tokens, { ...ofCall, "decision.token_type": "input" });
      if (call.output_tokens !== null) tokens.add(call.output_tokens, { ...ofCall, "decision.token_type": "output" });
    }
  }

  /** Made again when the application starts its SDK: a global meter taken before that stays mute for good. */
  private get instruments(): ReturnType<typeof instrumentsOf> {
    const global = this.api.metrics.getMeterProvider();
    if (!this.made || global !== this.madeWith) this.made = instrumentsOf(this.api, this.providers);
    this.madeWith = global;
    return this.made;
  }

  private safely<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.onError(error);
      return undefined;
    }
  }
}

/** A copy of the API ignores, without a word, the providers that were registered through an older copy. */
export function checkGlobalsSeen(
  { trace, metrics }: typeof Api,
  { tracerProvider, meterProvider }: TelemetryProviders,
): void {
  const registered = registeredProviders();
  const spansLost = !tracerProvider && registered?.trace && registered.trace !== trace.getTracerProvider();
  const metricsLost = !meterProvider && registered?.metrics && registered.metrics !== metrics.getMeterProvider();
  if (!spansLost && !metricsLost) return;
  throw usageError(
    "telemetry",
    `nothing is exported: your SDK uses @opentelemetry/api ${registered.version}, and Sureline found another version.`,
    "Install one version (npm ls @opentelemetry/api), or pass `tracerProvider` and `meterProvider`.",
  );
}

function instrumentsOf(api: typeof Api, { tracerProvider, meterProvider }: TelemetryProviders) {
  const meter = (meterProvider ?? api.metrics).getMeter(SCOPE, VERSION) as Api.Meter;
  // The SDK's default buckets suit milliseconds, and would put every decision in the first.
  const seconds = { unit: "s", advice: { explicitBucketBoundaries: SECONDS } };
  return {
    tracer: (tracerProvider ?? api.trace).getTracer(SCOPE, VERSION) as Api.Tracer,
    requests: meter.createCounter("decision.requests", { unit: "1" }),
    actions: meter.createCounter("decision.actions", { unit: "1" }),
    deadlineMisses: meter.createCounter("decision.deadline_misses", { unit: "1" }),
    tokens: meter.createCounter("decision.tokens", { unit: "{token}" }),
    cost: meter.createCounter("decision.api_cost", { unit: "USD" }),
    duration: meter.createHistogram("decision.duration", seconds),
    observationAge: meter.createHistogram("decision.observation_age", seconds),
  };
}

function originOf(decision: string | TracedDecision): Origin | undefined {
  return (decision as { [ORIGIN]?: Origin })[ORIGIN];
}

/** Required and not imported, since `recorder` returns at once. */
export function loadApi(): typeof Api {
  try {
    return createRequire(import.meta.url)("@opentelemetry/api");
  } catch {
    throw missingPackage("@opentelemetry/api", "telemetry");
  }
}
