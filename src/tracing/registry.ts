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
