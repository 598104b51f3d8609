import type { Engine } from "../core/engine.js";
import { type HttpEngineOptions, httpEngine } from "./http/http-engine.js";
import { PROVIDERS } from "./providers.js";

export type { HttpEngineOptions } from "./http/http-engine.js";
export { rateLimit } from "./wrappers/rate-limit.js";
export { retry } from "./wrappers/retry.js";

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
