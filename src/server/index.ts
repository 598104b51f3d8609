import { optionCheck } from "../core/options.js";
import type { Gateway, ServeOptions } from "./gateway/options.js";

export type { Gateway, ServeOptions };

const checkServe = optionCheck<ServeOptions>("serve")(
  "suite",
  "engine",
  "model",
  "endpoint",
  "lock",
  "shadow",
  "questions",
  "host",
  "port",
  "token",
  "concurrency",
  "maxBody",
  "onWarning",
  "journal",
  "recordInputs",
  "redact",
  "audit",
);

/** Starts a gateway that speaks System One and OpenAI Decisions in front of an engine, and journals each decision. */
export async function serve(options: ServeOptions = {}): Promise<Gateway> {
  checkServe(options);
  return (await import("./gateway/serve.js")).serve(options);
}
