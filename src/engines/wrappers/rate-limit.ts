import { setTimeout as sleep } from "node:timers/promises";
import { type Engine, wrapEngine } from "../../core/engine.js";
import { usageError } from "../../core/errors.js";

/** Spaces requests evenly. The wait is no part of their latency. */
export function rateLimit<Extra, Added>(
  engine: Engine<Extra, Added>,
  { perSecond }: { readonly perSecond: number },
): Engine<Extra, Added> {
  if (!(perSecond > 0)) throw usageError("rate", `${perSecond} is not a rate.`, "Give requests a second, above 0.");
  let nextSlot = 0;
  return wrapEngine(engine, async (request, options) => {
    const now = performance.now();
    const slot = Math.max(now, nextSlot);
    nextSlot = slot + 1000 / perSecond;
    if (slot > now) await sleep(slot - now, undefined, { signal: options?.signal });
    return engine.decide(request, options);
  });
}
