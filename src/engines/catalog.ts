import { variable } from "./http/access.js";
import { modelFacts, type Provider } from "./provider.js";

/** A preset as `sureline providers` gives it. A limit or a price that no source gives is null. */
export function describeProvider(provider: Provider) {
  const { limits = {}, keyEnv = [], baseUrl } = provider;
  return {
    provider: provider.name,
    title: provider.title,
    dialect: provider.dialect.name,
    endpoint: provider.endpoint ?? (baseUrl ? `$${baseUrl.env}${baseUrl.path}` : null),
    base_url_env: baseUrl?.env ?? null,
    key_env: keyEnv,
    key_required: Boolean(provider.keyRequired && !provider.keyOrigin),
    /** The variable that holds a key now. */
    key_found_in: keyEnv.find(variable) ?? null,
    model: provider.model ?? null,
    model_required: provider.modelRule === "required",
    lists_models: provider.discovery !== undefined,
    limits: {
      questions: limits.questions ?? null,
      options: limits.options ?? null,
      levels: limits.levels ?? null,
      context_tokens: modelFacts(provider, provider.model).contextTokens ?? limits.contextTokens ?? null,
      state_characters: limits.stateCharacters ?? null,
      body_bytes: limits.bodyBytes ?? null,
      images: limits.images !== undefined,
    },
    prices: Object.entries(provider.models ?? {}).flatMap(([model, { price }]) =>
      price
        ? {
            model,
            input_per_million_usd: price.inputPerMillionUsd,
            source: price.source!,
            checked_at: price.checkedAt!,
          }
        : [],
    ),
  };
}

export type ProviderDescription = ReturnType<typeof describeProvider>;
