import { resolve } from "node:path";
import type { Engine, Price } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { own } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import { lexical } from "../engines/embedded/lexical.js";
import { trainMajority } from "../engines/embedded/majority.js";
import { loadTfidf, trainTfidf } from "../engines/embedded/tfidf.js";
import { httpEngine } from "../engines/http/http-engine.js";
import { PROVIDERS, type Provider } from "../engines/providers.js";
import type { EngineSettings } from "./engine-settings.js";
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
  readonly assumptions: Set<string>;
  readonly warnings: Set<string>;
  /** Another engine of the suite, for one that is made of others. */
  open(name: string): Promise<Engine>;
}

type Builder = (name: string, settings: EngineSettings, context: BuildContext) => Engine | Promise<Engine>;

const BUILDERS: Readonly<Record<string, Builder>> = {
  tfidf: (name, settings, context) =>
    settings.path === undefined
      ? learnedEngine(name, settings, trainTfidf, context)
      : loadTfidf(resolve(context.suite.folder, settings.path), { name }),
  lexical: (name) => lexical({ name }),
  majority: (name, settings, context) => learnedEngine(name, settings, trainMajority, context),
  predictions: (name, settings, { suite }) => predictionsEngine(name, settings, suite),
};

export const PROVIDER_NAMES: readonly string[] = [...Object.keys(BUILDERS), ...Object.keys(PROVIDERS)];

export function buildEngine(name: string, settings: EngineSettings, context: BuildContext): Engine | Promise<Engine> {
  const builder = own(BUILDERS, settings.provider);
  if (builder) return builder(name, settings, context);
  const provider = own<Provider>(PROVIDERS, settings.provider);
  if (!provider) {
    const problem = `there is no provider ${quoted(settings.provider)}.`;
    throw usageError(`engine ${name}`, problem, suggest(settings.provider, PROVIDER_NAMES));
  }
  return httpEngine(provider, {
    name,
    model: settings.model,
    endpoint: settings.endpoint,
    deployment: settings.deployment,
    apiKeyEnv: settings.api_key_env,
    timeoutMs: settings.timeout && settings.timeout * 1000,
    retries: settings.retries,
    rate: context.rate,
    price: priceOf(settings, provider.price),
    decimals: settings.probability_decimals,
    details: settings.details,
  });
}

/** A price that the user set does not borrow the vendor's source and date. */
function priceOf(settings: EngineSettings, listed: Price | undefined): Price | undefined {
  const { input_per_million_usd: input, output_per_million_usd: output } = settings;
  const inputPerMillionUsd = input ?? listed?.inputPerMillionUsd;
  if ((input === undefined && output === undefined) || inputPerMillionUsd === undefined) return listed;
  return {
    inputPerMillionUsd,
    outputPerMillionUsd: output ?? listed?.outputPerMillionUsd ?? 0,
    source: settings.price_source ?? "user configuration",
    checkedAt: settings.price_checked_at,
  };
}
