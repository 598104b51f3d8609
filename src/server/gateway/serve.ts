import { recorder } from "../../tracing/recorder.js";
import { guard } from "../guard.js";
import { listen } from "../listen.js";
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
  let close = async (): Promise<void> => void (await Promise.all([stack.engine.close?.(), stack.shadow?.close?.()]));
  try {
    await stack.engine.ready?.();
    await stack.shadow?.ready?.();
    const onError = (error: Error): void => warn("journal", error.message);
    const engine = recorder(stack.engine, { journal, recordInputs, redact, audit, shadow: stack.shadow, onError });
    close = engine.close;
    const { handle, errorBody } = new Routes(engine, stack.questions, admission, warn);
    // Another's error may quote the state, so only its name is passed on.
    const onFault = (error: unknown): void => warn("fault", `A request failed with ${(error as Error)?.name}.`);
    const server = await listen({ host, port, token, openPaths: [HEALTH_PATH], handle, errorBody, onFault });
    let closing: Promise<void> | undefined;
    close = () => {
      closing ??= server.close(DRAIN_MS).then(engine.close);
      return closing;
    };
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
