import type { Engine } from "../core/engine.js";
import { optionCheck } from "../core/options.js";
import type { SelectOptions } from "./select-engine.js";

const checkSelect = optionCheck<SelectOptions>("selectEngine")(
  "engine",
  "config",
  "model",
  "endpoint",
  "rate",
  "onWarning",
);

/** An engine by name: one of a suite or a providers.toml, or a provider with its defaults. */
export async function selectEngine(options: SelectOptions = {}): Promise<Engine> {
  checkSelect(options);
  return (await import("./select-engine.js")).selectEngine(options);
}
