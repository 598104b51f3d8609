import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { usageError } from "../core/errors.js";
import { writeAtomically } from "../core/files.js";
import { hashOf } from "../core/identity.js";
import { parseObject } from "../core/json.js";
import { checkNames } from "../core/options.js";
import { fields } from "./dialects/dialect.js";
import { variable } from "./http/access.js";
import { CLIENT_OPTIONS, type ClientOptions, HttpClient } from "./http/client.js";
import { fetchModels, type ListedModel } from "./http/model-list.js";
import { isAlias } from "./model-names.js";
import { PROVIDERS, type ProviderName, providerNamed } from "./providers.js";

export interface DiscoveryOptions extends ClientOptions {
  /** Asks the server even when the cache is fresh. */
  readonly refresh?: boolean;
  /** By default `sureline` in $XDG_CACHE_HOME, or in ~/.cache. */
  readonly cacheFolder?: string;
}

export interface Discovery {
  /** The newest model that can be pinned, or else the alias. */
  readonly model: string | null;
  readonly models: readonly ListedModel[];
  /** With `alias`, no list could be had. */
  readonly source: "server" | "cache" | "alias";
  readonly fetchedAt: string | null;
  /** Why the server's list could not be had. An older list from the cache may stand in. */
  readonly problem: string | null;
}

const FRESH_MS = 24 * 60 * 60 * 1000;
const TIMEOUT_MS = 5_000;
const FORMAT = "sureline-models-1";

/** The models that a provider lists, cached for 24 hours. A provider that cannot be reached is no error. */
export async function discoverModels(name: ProviderName, options: DiscoveryOptions = {}): Promise<Discovery> {
  const provider = providerNamed(name);
  if (!provider.discovery) {
    const listing = Object.values(PROVIDERS).flatMap((one) => (one.discovery ? one.name : []));
    throw usageError(name, "it is not known to list its models.", `These do: ${listing.join(", ")}.`);
  }
  checkNames("discoverModels", options, [...CLIENT_OPTIONS, "refresh", "cacheFolder"]);
  const client = new HttpClient(provider, options);
  const folder = options.cacheFolder ?? join(variable("XDG_CACHE_HOME") ?? join(homedir(), ".cache"), "sureline");
  const path = join(folder, `models-${hashOf(client.access.url.href)}.json`);
  const found = (source: Discovery["source"], list?: Listing, problem: string | null = null): Discovery => {
    const models = list?.models ?? [];
    const model = newestPinned(models, name) ?? provider.alias ?? null;
    return { model, models, source, fetchedAt: list?.fetched_at ?? null, problem };
  };

  const cached = await readListing(path);
  const age = Date.now() - Date.parse(cached?.fetched_at ?? "");
  if (!options.refresh && age >= 0 && age < FRESH_MS) return found("cache", cached);
  const { models = [], failure } = await fetchModels(client, options.timeoutMs ?? TIMEOUT_MS).finally(client.close);
  if (models.length === 0) return found(cached ? "cache" : "alias", cached, failure?.message ?? "The list is empty.");
  const listing = { format: FORMAT, fetched_at: new Date().toISOString(), models };
  try {
    writeAtomically(path, JSON.stringify(listing));
  } catch {
    // Without a cache the server is asked again, which is only slower.
  }
  return found("server", listing);
}

interface Listing {
  readonly fetched_at: string;
  readonly models: readonly ListedModel[];
}

async function readListing(path: string): Promise<Listing | undefined> {
  const { format, fetched_at, models } = fields(parseObject(await readFile(path, "utf8").catch(() => "")));
  const isSound = Array.isArray(models) && models.every((model) => typeof fields(model).name === "string");
  return format === FORMAT && typeof fetched_at === "string" && isSound ? { fetched_at, models } : undefined;
}

function newestPinned(models: readonly ListedModel[], provider: string): string | undefined {
  const pinned = models.filter(({ name, releaseDate }) => releaseDate && !isAlias(name, provider));
  return pinned.sort((a, b) => Date.parse(b.releaseDate!) - Date.parse(a.releaseDate!))[0]?.name;
}
