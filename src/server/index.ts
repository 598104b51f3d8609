import type { Gateway, ServeOptions } from "./gateway/options.js";

export type { Gateway, ServeOptions };

/** Starts a gateway that speaks System One and OpenAI Decisions in front of an engine, and journals each decision. */
export async function serve(options?: ServeOptions): Promise<Gateway> {
  return (await import("./gateway/serve.js")).serve(options);
}
