import { type SurelineError, usageError } from "../../core/errors.js";
import type { Provider } from "../provider.js";

export interface AccessOptions {
  readonly model?: string;
  /** The full URL that requests go to. */
  readonly endpoint?: string;
  readonly apiKey?: string;
  /** The environment variable that holds the key. */
  readonly apiKeyEnv?: string;
  /** A header that takes the bare key in place of a bearer token, such as Azure's `api-key`. */
  readonly apiKeyHeader?: string;
  /** Cloudflare's account, or the variable that holds it. */
  readonly accountId?: string;
  readonly accountIdEnv?: string;
}

export interface Access {
  readonly url: URL;
  readonly key?: string;
  /** The key's header, or nothing. */
  readonly credentials: Readonly<Record<string, string>>;
  /** What to do if the server turns the credentials down. */
  readonly keyRemedy: string;
  /** Why no request can be sent. Building an engine needs no key, so this is raised when one is. */
  readonly problem?: SurelineError;
}

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
const USUAL_NAME = /^(?!.*[A-Z\d]{16})[A-Z\d_]+$/;

/** Settles where requests go and which key, if any, may go with them. */
export function resolveAccess(provider: Provider, options: AccessOptions, place: string): Access {
  const { apiKeyEnv, apiKeyHeader = provider.keyHeader } = options;
  // A key pasted in place of its variable's name must not be repeated in a message.
  if (apiKeyEnv !== undefined && !VARIABLE_NAME.test(apiKeyEnv)) {
    throw usageError(place, "`api_key_env` is not a variable's name.", "Give the name there, and never the key.");
  }
  if (apiKeyHeader !== undefined && !/^[\w-]+$/.test(apiKeyHeader)) {
    throw usageError(place, "`api_key_header` is not a header's name.", "Give a name such as api-key.");
  }
  const accountEnv = options.accountIdEnv ?? provider.accountEnv;
  const account = options.accountId?.trim() || (accountEnv && variable(accountEnv));
  const base = baseEndpoint(provider);
  const preset = provider.endpoint
    ?.replace("{account}", encodeURIComponent(account || "ACCOUNT_ID"))
    .replace("{model}", encodeURIComponent(options.model ?? ""));
  const url = chosenUrl(provider, options.endpoint, base, preset, place);
  const atHome = [base, provider.keyOrigin ?? preset].some(
    (home) => home && URL.canParse(home) && new URL(home).origin === url.origin,
  );

  const names = apiKeyEnv !== undefined ? [apiKeyEnv] : atHome ? (provider.keyEnv ?? []) : [];
  const source = options.apiKey?.trim() ? "`apiKey`" : names.find(variable);
  const key = options.apiKey?.trim() || (source && variable(source));
  const keyRemedy = source ? `Check the key in ${source}.` : absentKeyRemedy(provider, names);
  const open = { url, credentials: {}, keyRemedy };
  const refuse = (problem: string, remedy: string): Access => ({
    ...open,
    problem: usageError(place, problem, remedy),
  });
  if (!key && (apiKeyEnv !== undefined || (atHome && provider.keyRequired))) {
    // Many keys would pass for a variable's name, so only a name of the usual kind is repeated.
    const name = USUAL_NAME.test(names[0]!) ? names[0] : "the variable named in `api_key_env`";
    return refuse(`${name} is not set.`, "Put the API key in that environment variable.");
  }
  if (accountEnv && !account && options.endpoint === undefined) {
    return refuse(
      `${accountEnv} is not set.`,
      "Put the account's id in that environment variable, or in `account_id`.",
    );
  }
  if (!key) return open;
  if (!/^[\x21-\x7e]+$/.test(key)) {
    return refuse(`the key in ${source} holds a space or a special character.`, "Copy it again.");
  }
  if (url.protocol === "http:" && !isLoopback(url.hostname)) {
    return refuse(`the key would go to ${url.host} unencrypted.`, "Use an https endpoint.");
  }
  return { ...open, key, credentials: apiKeyHeader ? { [apiKeyHeader]: key } : { authorization: `Bearer ${key}` } };
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|::1|\[::1\]|127(?:\.(?:25[0-5]|2[0-4]\d|1?\d?\d)){3})$/i.test(host);
}

export function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

function absentKeyRemedy({ keyEnv }: Provider, names: readonly string[]): string {
  if (names.length > 0) return `Put the key in ${names[0]}.`;
  const withheld = keyEnv ? `${keyEnv[0]} goes only to the provider's own address. ` : "";
  return `${withheld}Name the variable that holds this endpoint's key in \`api_key_env\`.`;
}

function baseEndpoint({ baseUrl }: Provider): string | undefined {
  const base = baseUrl && variable(baseUrl.env)?.replace(/\/+$/, "");
  // Databricks' tools take a bare host name.
  return base && `${base.includes("://") ? "" : "https://"}${base}${baseUrl?.path}`;
}

function chosenUrl(
  { baseUrl }: Provider,
  endpoint: string | undefined,
  base: string | undefined,
  preset: string | undefined,
  place: string,
): URL {
  const example = "Set `endpoint` to a URL such as http://127.0.0.1:8009/v1/systemone.";
  const text = endpoint ?? base ?? preset;
  if (text === undefined) {
    throw baseUrl
      ? usageError(place, `${baseUrl.env} is not set.`, "Put the workspace's URL in that environment variable.")
      : usageError(place, "it has no endpoint.", example);
  }
  const subject = endpoint === undefined ? baseUrl?.env : "its endpoint";
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw usageError(place, `${subject} is not an http or https URL.`, example);
  }
  if (url.username || url.password || url.search || url.hash) {
    throw usageError(place, `${subject} has a user, a query or a fragment.`, "Remove it; keys go in `api_key_env`.");
  }
  return url;
}
