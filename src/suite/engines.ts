import type { Engine } from "../core/engine.js";
import { closeAll } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { quoted, suggest } from "../core/nearest.js";
import { adopted } from "../engines/wrappers/checked.js";
import { type BuildContext, buildEngine, PROVIDER_NAMES } from "./builders.js";
import type { Suite } from "./load.js";

const DEFAULT_ENGINES = ["tfidf", "lexical", "majority"];

export type OpenOptions = Pick<BuildContext, "seed" | "rate" | "modelFolder" | "live" | "signal">;

export interface OpenEngines {
  readonly engines: readonly Engine[];
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
  /** Closes the engines that were built here. The caller's own are left open. */
  close(): Promise<void>;
}

/** Builds a suite's engines. A name that the suite lacks may be a provider's, which gives that provider's defaults. */
export async function openEngines(
  suite: Suite,
  selection: readonly (string | Engine)[] | undefined,
  options: OpenOptions = {},
): Promise<OpenEngines> {
  const wanted = selection ?? (suite.engines.size > 0 ? [...suite.engines.keys()] : DEFAULT_ENGINES);
  checkSelection(wanted);
  const assumptions = new Set<string>();
  const warnings = new Set<string>();
  const built = new Map<string, Engine>();

  async function open(name: string, within: readonly string[]): Promise<Engine> {
    if (within.includes(name)) {
      throw usageError(`engine ${name}`, `it contains itself: ${[...within, name].join(" > ")}.`, "Break the loop.");
    }
    if (!built.has(name)) {
      if (!suite.engines.has(name) && !PROVIDER_NAMES.includes(name)) {
        const own = [...suite.engines.keys()];
        const place = within.length > 0 ? `engine ${within.at(-1)}` : "engines";
        const remedy =
          own.length > 0 ? `${suggest(name, own)} A provider's name also works.` : suggest(name, PROVIDER_NAMES);
        throw usageError(place, `there is no engine ${quoted(name)}.`, remedy);
      }
      const context = {
        ...options,
        suite,
        assumptions,
        warnings,
        open: (part: string) => open(part, [...within, name]),
      };
      built.set(name, await buildEngine(name, suite.engines.get(name) ?? { provider: name }, context));
    }
    return built.get(name)!;
  }

  const close = (): Promise<void> => closeAll(built.values());
  const engines: Engine[] = [];
  try {
    for (const one of wanted) engines.push(typeof one === "string" ? await open(one, []) : adopted(one, options.rate));
  } catch (error) {
    await close();
    throw error;
  }
  return { engines, assumptions: [...assumptions], warnings: [...warnings], close };
}

function checkSelection(wanted: readonly (string | Engine)[]): void {
  if (wanted.length === 0) throw usageError("engines", "none is named.", "Name at least one.");
  const names = wanted.map((one) => {
    if (typeof one === "string") return one;
    if (typeof one?.name === "string" && typeof one.decide === "function") return one.name;
    throw usageError("engines", "one of them is not an engine.", "Give it a `name` and a `decide` function.");
  });
  const repeated = names.find((name, at) => names.indexOf(name) !== at);
  if (repeated !== undefined)
    throw usageError("engines", `two are named ${quoted(repeated)}.`, "Give each its own name.");
}
