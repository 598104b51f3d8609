import type { Price } from "../core/engine.js";
import { own } from "../core/json.js";
import { costOf } from "../core/price.js";
import { modelFacts, type Provider } from "../engines/provider.js";
import { PROVIDERS } from "../engines/providers.js";
import type { CallRecord, DecisionEvent, EngineRecord } from "../journal/schema.js";

export function samePrice({ price: a }: EngineRecord, { price: b }: EngineRecord): boolean {
  return (
    a?.input_per_million_usd === b?.input_per_million_usd && a?.output_per_million_usd === b?.output_per_million_usd
  );
}

/** A decision that was made at the engine's `earlier` price, with its costs worked out at the price it has `now`. */
export function repriced(event: DecisionEvent, earlier: EngineRecord, now: EngineRecord): DecisionEvent {
  const calls = event.calls.map((call) => ({ ...call, cost_usd: costNow(call, earlier, now) }));
  const isKnown = calls.every(({ cost_usd }) => cost_usd !== null);
  return { ...event, calls, cost_usd: isKnown ? knownCost(calls) : null };
}

export function knownCost(calls: readonly CallRecord[]): number {
  return calls.reduce((sum, call) => sum + (call.cost_usd ?? 0), 0);
}

function costNow(call: CallRecord, earlier: EngineRecord, now: EngineRecord): number | null {
  // A request that was turned away was not billed at any price.
  if (call.cost_usd === 0 && call.status !== "ok" && call.input_tokens === null) return 0;
  // A cascade has only the sum of its stages' prices, which does not say whose has changed.
  if (call.engine !== now.name) return null;
  const provider = own<Provider>(PROVIDERS, now.provider ?? "");
  const listed = provider && modelFacts(provider, call.model).price;
  const at = (price: Price | undefined): number | null => costOf(price, call.input_tokens, call.output_tokens);
  // A bill of 0 gives way to a price, as it does when a call is made.
  const isVendorsBill = Boolean(call.cost_usd) && ![at(priceOf(earlier)), at(listed)].includes(call.cost_usd);
  return isVendorsBill ? call.cost_usd : at(priceOf(now) ?? listed);
}

function priceOf({ price }: EngineRecord): Price | undefined {
  if (!price) return undefined;
  return { inputPerMillionUsd: price.input_per_million_usd, outputPerMillionUsd: price.output_per_million_usd };
}
