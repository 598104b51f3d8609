import type { Engine } from "../core/engine.js";
import { type HttpEngineOptions, httpEngine, type LlmOptions } from "./http/http-engine.js";
import { PROVIDERS, type ProviderName, providerNamed } from "./providers.js";

export { type AiSdkDecisionModel, type AiSdkOptions, fromAiSdk } from "./adapters/from-ai-sdk.js";
export { type FunctionOptions, type FunctionRequest, fromFunction } from "./adapters/from-function.js";
export { type Discovery, discoverModels } from "./discovery.js";
export type { HttpEngineOptions, LlmOptions } from "./http/http-engine.js";
export type { ProviderName } from "./providers.js";
export { circuitBreaker } from "./wrappers/circuit-breaker.js";
export { failover } from "./wrappers/failover.js";
export { rateLimit } from "./wrappers/rate-limit.js";
export { retry } from "./wrappers/retry.js";
export { type ShadowEvent, shadow } from "./wrappers/shadow.js";

/** An engine for any preset that `sureline providers` lists. */
export function provider(name: ProviderName, options?: HttpEngineOptions): Engine {
  return httpEngine(providerNamed(name), options);
}

/** TypeSafe's hosted Jev. */
export function jev(options?: HttpEngineOptions): Engine {
  return httpEngine(PROVIDERS.jev, options);
}

/** A Kev server. */
export function kev(options?: HttpEngineOptions): Engine {
  return httpEngine(PROVIDERS.kev, options);
}

/** Any server that speaks System One. */
export function systemOne(options: HttpEngineOptions & { readonly endpoint: string }): Engine {
  return httpEngine(PROVIDERS.systemone, options);
}

/** OpenAI Decisions, or any server that speaks its dialect. */
export function openaiDecisions(options?: HttpEngineOptions): Engine {
  return httpEngine(PROVIDERS["openai-decisions"], options);
}

/** A language model behind any OpenAI-compatible chat endpoint. */
export function llm(options: LlmOptions & { readonly model: string }): Engine {
  return httpEngine(PROVIDERS.llm, options);
}
