import { setTimeout as sleep } from "node:timers/promises";
import { type Engine, wrapEngine } from "../../core/engine.js";
import { usageError } from "../../core/errors.js";

/** Spaces requests evenly. The wait is no part of their latency. */
export function rateLimit<Extra, Added>(
  engine: Engine<Extra, Added>,
  { perSecond }: { readonly perSecond: number },
): Engine<Extra, Added> {
  const pace = pacer(perSecond);
  return wrapEngine(engine, async (request, options) => {
    await pace(options?.signal);
    return engine.decide(request, options);
  });
}

/** Gives a function that waits for the next free slot. */
export function pacer(perSecond: number): (signal?: AbortSignal) => Promise<void> | undefined {
  if (!(perSecond > 0)) throw usageError("rate", `${perSecond} is not a rate.`, "Give requests a second, above 0.");
  let nextSlot = 0;
  return (signal) => {
    const now = performance.now();
    const slot = Math.max(now, nextSlot);
    nextSlot = slot + 1000 / perSecond;
    return slot > now ? sleep(slot - now, undefined, { signal }) : undefined;
  };
}
