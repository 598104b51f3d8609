import type { Price } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { llmDialect } from "../engines/dialects/llm.js";
import type { LlmOptions } from "../engines/http/http-engine.js";
import { modelFacts, type Provider } from "../engines/provider.js";
import { PROVIDERS } from "../engines/providers.js";
import type { EngineSettings } from "./engine-settings.js";

export type SettingKey = keyof EngineSettings;

const PRICE_KEYS = ["input_per_million_usd", "output_per_million_usd", "price_source", "price_checked_at"] as const;

/** The settings that mean something to a provider. */
export function httpKeys(provider: Provider): SettingKey[] {
  const when = (applies: unknown, ...keys: SettingKey[]): SettingKey[] => (applies ? keys : []);
  return [
    ...when(provider.modelRule !== "none", "model"),
    ...(["endpoint", "deployment", "api_key_env", "api_key_header", "timeout", "retries", "details"] as const),
    ...(["probability_decimals", "question_types", "max_options", "context_tokens", "extra_body"] as const),
    ...PRICE_KEYS,
    ...when(provider.accountEnv, "account_id", "account_id_env"),
    ...when(provider === PROVIDERS.ollama, "keep_alive"),
    ...when(provider.dialect === llmDialect, "answer_mode", "normalize_probabilities", "structured_outputs"),
  ];
}

/** An entry of a suite's `engines` as the options that code would pass. */
export function httpOptions(name: string, settings: EngineSettings, provider: Provider): LlmOptions {
  const { keep_alive, extra_body } = settings;
  return {
    name,
    model: settings.model,
    endpoint: settings.endpoint,
    deployment: settings.deployment,
    apiKeyEnv: settings.api_key_env,
    apiKeyHeader: settings.api_key_header,
    accountId: settings.account_id,
    accountIdEnv: settings.account_id_env,
    timeoutMs: settings.timeout && settings.timeout * 1000,
    retries: settings.retries,
    price: priceOf(name, settings, provider),
    decimals: settings.probability_decimals,
    details: settings.details,
    questionTypes: settings.question_types,
    maxOptions: settings.max_options,
    contextTokens: settings.context_tokens,
    extraBody: keep_alive === undefined ? extra_body : { keep_alive, ...extra_body },
    answerMode: settings.answer_mode,
    normalizeProbabilities: settings.normalize_probabilities,
    structuredOutputs: settings.structured_outputs,
  };
}

/** The price that the user set, if any. It does not borrow the vendor's source and date. */
function priceOf(name: string, settings: EngineSettings, provider: Provider): Price | undefined {
  const { input_per_million_usd: input, output_per_million_usd: output } = settings;
  if (input === undefined && output === undefined) return undefined;
  const inputPerMillionUsd = input ?? modelFacts(provider, settings.model ?? provider.model).price?.inputPerMillionUsd;
  // Decision models do not bill output. For a language model it is most of the bill.
  const outputPerMillionUsd = output ?? (provider.dialect === llmDialect && input !== 0 ? undefined : 0);
  if (inputPerMillionUsd === undefined || outputPerMillionUsd === undefined) {
    const missing = inputPerMillionUsd === undefined ? "input" : "output";
    throw usageError(
      `engine ${name}`,
      `its ${missing} tokens have no price.`,
      `Set \`${missing}_per_million_usd\` too.`,
    );
  }
  const source = settings.price_source ?? "user configuration";
  return { inputPerMillionUsd, outputPerMillionUsd, source, checkedAt: settings.price_checked_at };
}
