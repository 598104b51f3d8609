import type { Engine, EngineInfo, Price, TrainedOn } from "../../core/engine.js";
import { closeAll } from "../../core/engine.js";
import { hashOf, modelIdentity } from "../../core/identity.js";

/**
 * All of an engine that is made of others, but its `decide`. `rule` is whatever chooses among the parts: with their
 * identities it makes the version, so a run asks again when any of them changes.
 */
export function compositeOf(name: string, parts: readonly Engine[], rule: unknown, own: EngineInfo): Engine {
  const infos = parts.map(({ info = {} }) => info);
  const info: EngineInfo = {
    price: priceOfAll(infos),
    remote: infos.some(({ remote }) => remote) || (infos.every(({ remote }) => remote === false) ? false : undefined),
    joint: infos.some(({ joint }) => joint),
    echoesAlias: infos.some(({ echoesAlias }) => echoesAlias),
    outOfFold: infos.some(({ outOfFold }) => outOfFold),
    version: hashOf([rule, infos.map(modelIdentity)]),
    ...own,
  };
  return {
    name,
    info,
    trainedOn: trainedOnAny(parts),
    preview: parts[0]!.preview?.bind(parts[0]),
    async ready() {
      for (const part of parts) await part.ready?.();
    },
    close: () => closeAll(parts),
  } as Engine;
}

/** The most that a token can cost, which is what a cap on spending must set aside. Each call is billed at its own price. */
function priceOfAll(infos: readonly EngineInfo[]): Price | undefined {
  const prices = infos.flatMap(({ price }) => price ?? []);
  if (prices.length < infos.length) return undefined;
  return {
    inputPerMillionUsd: prices.reduce((sum, price) => sum + price.inputPerMillionUsd, 0),
    outputPerMillionUsd: prices.reduce((sum, price) => sum + price.outputPerMillionUsd, 0),
    source: "the sum of its parts' prices",
  };
}

function trainedOnAny(engines: readonly Engine[]): TrainedOn | undefined {
  const all = engines.flatMap(({ trainedOn }) => trainedOn ?? []);
  if (all.length <= 1) return all[0];
  return {
    states: new Set(all.flatMap(({ states }) => [...states])),
    groups: new Set(all.flatMap(({ groups }) => [...groups])),
  };
}
