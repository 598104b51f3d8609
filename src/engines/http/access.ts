import { type SurelineError, usageError } from "../../core/errors.js";
import type { Provider } from "../providers.js";

export interface AccessOptions {
  /** The full URL that requests go to. */
  readonly endpoint?: string;
  readonly apiKey?: string;
  /** The environment variable that holds the key. */
  readonly apiKeyEnv?: string;
}

export interface Access {
  readonly url: URL;
  readonly key?: string;
  /** Why no request can be sent. Building an engine needs no key, so this is raised when one is. */
  readonly problem?: SurelineError;
}

/** Settles where requests go and which key, if any, may go with them. */
export function resolveAccess(provider: Provider, options: AccessOptions, place: string): Access {
  const base = provider.baseUrl && variable(provider.baseUrl.env);
  const homes = [base && base.replace(/\/+$/, "") + provider.baseUrl?.path, provider.endpoint].filter(Boolean);
  const url = checkedUrl(options.endpoint ?? homes[0], place);
  const atHome = homes.some((home) => checkedUrl(home, place).origin === url.origin);

  const names = options.apiKeyEnv !== undefined ? [options.apiKeyEnv] : atHome ? (provider.keyEnv ?? []) : [];
  const key = options.apiKey?.trim() || names.map(variable).find(Boolean);
  const refuse = (problem: string, remedy: string): Access => ({ url, problem: usageError(place, problem, remedy) });
  if (key === undefined) {
    const needed = options.apiKeyEnv !== undefined || (atHome && provider.keyRequired);
    return needed ? refuse(`${names[0]} is not set.`, "Put the API key in that environment variable.") : { url };
  }
  if (!/^[\x21-\x7e]+$/.test(key)) return refuse("the key holds a space or a special character.", "Copy it again.");
  if (url.protocol === "http:" && !isLoopback(url.hostname)) {
    return refuse(`the key would go to ${url.host} unencrypted.`, "Use an https endpoint.");
  }
  return { url, key };
}

export function isLoopback(hostname: string): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127\.\d+\.\d+\.\d+$/.test(hostname);
}

function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

function checkedUrl(text: string | undefined, place: string): URL {
  const example = "Set `endpoint` to a URL such as http://127.0.0.1:8009/v1/systemone.";
  if (text === undefined) throw usageError(place, "it has no endpoint.", example);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw usageError(place, "its endpoint is not an http or https URL.", example);
  }
  if (url.username || url.password || url.search || url.hash) {
    throw usageError(place, "its endpoint has a user, a query or a fragment.", "Remove it; keys go in `api_key_env`.");
  }
  return url;
}
