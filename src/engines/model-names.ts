import { own } from "../core/json.js";
import type { Provider } from "./provider.js";
import { PROVIDERS } from "./providers.js";

/** A name that moves from model to model. */
export function isAlias(model: string, provider?: string | null): boolean {
  return /latest|preview/i.test(model) || model === own<Provider>(PROVIDERS, provider ?? "")?.alias;
}

/**
 * Whether the model that answered is the one pinned: the same name, or a spelling of it that this provider documents,
 * such as OpenRouter's `typesafe/jev-1.13-20260917` for `typesafe/jev-1.13`. Laya names its model in the checkpoint.
 */
export function matchesPinned(
  provider: string | null | undefined,
  requested: string,
  returned: string | null,
  checkpoint?: string | null,
): boolean {
  if (returned === null) return false;
  const [asked, given] = [requested.trim(), returned.trim()];
  if (asked === given) return true;
  const { spelling, fixedName } = own<Provider>(PROVIDERS, provider ?? "") ?? {};
  if (given === fixedName) return asked === checkpoint;
  if (!spelling) return false;
  const names = asked.includes("/") ? [asked] : [asked, (spelling.prefix ?? "") + asked];
  return names.includes(given) || (spelling.date !== undefined && names.includes(given.replace(spelling.date, "")));
}

export function namesItsModel(provider: string | undefined): boolean {
  return !own<Provider>(PROVIDERS, provider ?? "")?.nameless;
}
