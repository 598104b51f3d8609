/** Where every copy of the OpenTelemetry API keeps what the application has registered. */
const REGISTRY = Symbol.for("opentelemetry.js.api.1");

interface Registered {
  readonly version: string;
  readonly trace?: unknown;
  readonly metrics?: unknown;
}

/** The application's global providers, found without loading the API. */
export function registeredProviders(): Registered | undefined {
  return (globalThis as { [REGISTRY]?: Registered })[REGISTRY];
}

/** Typed loosely, so that Sureline's types resolve where OpenTelemetry is not installed. */
export interface TelemetryProviders {
  readonly tracerProvider?: { getTracer(name: string, version?: string): object };
  readonly meterProvider?: { getMeter(name: string, version?: string): object };
  /** With one, each label is also emitted as a log event. */
  readonly loggerProvider?: { getLogger(name: string, version?: string): { emit(record: object): void } };
}
