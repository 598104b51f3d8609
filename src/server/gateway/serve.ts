import { closeAll } from "../../core/engine.js";
import { type Recorder, recorder } from "../../tracing/recorder.js";
import { guard } from "../guard.js";
import { type Listening, listen } from "../listen.js";
import { Admission } from "./admission.js";
import type { Gateway, ServeOptions } from "./options.js";
import { HEALTH_PATH, Routes } from "./routes.js";
import { openStack } from "./stack.js";

const DEFAULT_PORT = 8484;
/** Under the 30 s after which Kubernetes kills a process, with time left to flush. */
const DRAIN_MS = 20_000;
const WARN_EVERY_MS = 60_000;

export async function serve(options: ServeOptions = {}): Promise<Gateway> {
  const { host, token, port = DEFAULT_PORT, journal, recordInputs, redact, audit } = options;
  const { onWarning = (warning: string) => process.emitWarning(warning, "SurelineWarning") } = options;
  // What is wrong with the flags is said before a model is trained.
  guard({ host, token });
  const admission = new Admission(options);
  const warn = throttled(onWarning);

  const stack = await openStack({ ...options, onWarning });
  let server: Listening | undefined;
  let engine: Recorder | undefined;
  let closing: Promise<void> | undefined;
  async function shutDown(): Promise<void> {
    await server?.close(DRAIN_MS);
    await closeAll(engine ? [engine] : [stack.engine, stack.shadow]);
  }
  function close(): Promise<void> {
    closing ??= shutDown();
    return closing;
  }

  try {
    await stack.engine.ready?.();
    await stack.shadow?.ready?.();
    // The port comes first, so that a start that fails leaves no journal. No request is read before `routes` is made.
    server = await listen({
      host,
      port,
      token,
      openPaths: [HEALTH_PATH],
      handle: (request, response) => routes.handle(request, response),
      errorBody: (refusal, request) => routes.errorBody(refusal, request),
      // Another's error may quote the state, so only its name is passed on.
      onFault: (error) => warn("fault", `A request failed with ${(error as Error)?.name}.`),
    });
    const onError = (error: Error): void => warn("journal", error.message);
    engine = recorder(stack.engine, { journal, recordInputs, redact, audit, shadow: stack.shadow, onError });
    const routes = new Routes(engine, stack.questions, admission, warn);
    return { url: server.url, engine: engine.name, close, [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** An outage fails every request, and must not fill the log. */
function throttled(onWarning: (warning: string) => void): (topic: string, warning: string) => void {
  const warnedAt = new Map<string, number>();
  return (topic, warning) => {
    if (performance.now() - (warnedAt.get(topic) ?? -Infinity) < WARN_EVERY_MS) return;
    warnedAt.set(topic, performance.now());
    onWarning(warning);
  };
}
