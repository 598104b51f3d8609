import { resolve } from "node:path";
import type { Engine } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { own } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import { lexical, loadTfidf, trainMajority, trainTfidf } from "../engines/embedded/index.js";
import { httpEngine } from "../engines/http/http-engine.js";
import type { Provider } from "../engines/provider.js";
import { PROVIDERS } from "../engines/providers.js";
import { circuitBreaker } from "../engines/wrappers/circuit-breaker.js";
import { failover } from "../engines/wrappers/failover.js";
import { embeddingEngine } from "./embedding-engine.js";
import type { EngineSettings } from "./engine-settings.js";
import { httpKeys, httpOptions, type SettingKey } from "./http-settings.js";
import type { Suite } from "./load.js";
import { predictionsEngine } from "./predictions.js";
import { learnedEngine } from "./training.js";

export interface BuildContext {
  readonly suite: Suite;
  readonly seed?: number;
  /** The most requests a second to each remote engine. */
  readonly rate?: number;
  /** Where a model trained on `train` is saved, so that the one measured is the one shipped. */
  readonly modelFolder?: string;
  /** The engine will be asked about new states, and not scored on the suite's cases. */
  readonly live?: boolean;
  /** Stops a fit. */
  readonly signal?: AbortSignal;
  readonly assumptions: Set<string>;
  readonly warnings: Set<string>;
  /** Another engine of the suite, for one that is made of others. */
  open(name: string): Promise<Engine>;
}

interface Builder {
  /** The settings that mean something to it. */
  readonly keys: readonly SettingKey[];
  readonly readsCases?: (settings: EngineSettings) => boolean;
  build(name: string, settings: EngineSettings, context: BuildContext): Engine | Promise<Engine>;
}

const BUILDERS: Readonly<Record<string, Builder>> = {
  tfidf: {
    keys: ["path"],
    readsCases: ({ path }) => path === undefined,
    build: (name, settings, context) =>
      settings.path === undefined
        ? learnedEngine(name, settings, trainTfidf, context)
        : loadTfidf(resolve(context.suite.folder, settings.path), { name }),
  },
  embedding: {
    keys: ["model", "features", "pooling", "path"],
    readsCases: ({ path, features }) => path === undefined && features !== "descriptions",
    build: embeddingEngine,
  },
  lexical: { keys: [], build: (name) => lexical({ name }) },
  majority: {
    keys: [],
    readsCases: () => true,
    build: (name, settings, context) => learnedEngine(name, settings, trainMajority, context),
  },
  predictions: {
    keys: ["path", "columns", "model", "probability_decimals"],
    readsCases: () => true,
    build: (name, settings, { suite, assumptions }) => predictionsEngine(name, settings, suite, assumptions),
  },
  module: {
    keys: ["path", "model", "options"],
    build: async (...given) => (await import("./module-engine.js")).moduleEngine(...given),
  },
  cascade: {
    keys: ["stages", "below", "grey_zone"],
    build: async (...given) => (await import("./cascade.js")).buildCascade(...given),
  },
  failover: { keys: ["sources", "failover_on"], build: buildFailover },
};

export const PROVIDER_NAMES: readonly string[] = [...Object.keys(BUILDERS), ...Object.keys(PROVIDERS)];

export function buildEngine(name: string, settings: EngineSettings, context: BuildContext): Engine | Promise<Engine> {
  const builder = builderOf(settings.provider);
  if (!builder) {
    const problem = `there is no provider ${quoted(settings.provider)}.`;
    throw usageError(`engine ${name}`, problem, suggest(settings.provider, PROVIDER_NAMES));
  }
  const [stray] = strayKeys(settings);
  if (stray) {
    const keys = builder.keys.length <= 5 ? ` It takes ${builder.keys.join(", ") || "no settings"}.` : "";
    throw usageError(`engine ${name}`, `\`${stray}\` does not apply to ${settings.provider}.`, `Remove it.${keys}`);
  }
  return builder.build(name, settings, context);
}

/** The settings that are given and mean nothing to the provider. */
export function strayKeys(settings: EngineSettings): SettingKey[] {
  const keys = builderOf(settings.provider)?.keys;
  const given = (Object.keys(settings) as SettingKey[]).filter(
    (key) => key !== "provider" && settings[key] !== undefined,
  );
  return keys ? given.filter((key) => !keys.includes(key)) : [];
}

/** Whether an engine, or one of its parts, learns from the suite's cases or looks them up. */
export function readsCases(name: string, engines: Suite["engines"], seen = new Set<string>()): boolean {
  if (seen.has(name)) return false;
  seen.add(name);
  const settings = engines.get(name) ?? { provider: name };
  const parts = settings.stages ?? settings.sources ?? [];
  return builderOf(settings.provider)?.readsCases?.(settings) || parts.some((part) => readsCases(part, engines, seen));
}

function builderOf(name: string): Builder | undefined {
  const provider = own<Provider>(PROVIDERS, name);
  if (!provider) return own(BUILDERS, name);
  return {
    keys: httpKeys(provider),
    build: (engine, settings, { rate }) => httpEngine(provider, { ...httpOptions(engine, settings, provider), rate }),
  };
}

async function buildFailover(name: string, { sources, failover_on }: EngineSettings, context: BuildContext) {
  if (!sources)
    throw usageError(`engine ${name}`, "a failover needs `sources`.", "List its engines, the preferred one first.");
  const engines: Engine[] = [];
  for (const source of sources) engines.push(await context.open(source));
  // Without a breaker, every request would wait out the timeouts of a source that is down.
  const guarded = engines.map((engine, at) => (at < engines.length - 1 ? circuitBreaker(engine) : engine));
  // The suite closes the sources, which other engines may share.
  return { ...failover<unknown, unknown>(guarded, { name, on: failover_on }), close: undefined };
}
