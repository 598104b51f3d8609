import type { Engine } from "../core/engine.js";
import type { SelectOptions } from "./select-engine.js";

/** An engine by name: one of a suite or a providers.toml, or a provider with its defaults. */
export async function selectEngine(options?: SelectOptions): Promise<Engine> {
  return (await import("./select-engine.js")).selectEngine(options);
}
