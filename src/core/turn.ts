import { setImmediate } from "node:timers/promises";

let pending: Promise<void> | undefined;

/**
 * Resolves, for all who wait, once the event loop has read what has arrived. Under load, requests then pass each step
 * together: its code stays in the processor's cache, and a peer is woken once for many writes.
 */
export function endOfTurn(): Promise<void> {
  pending ??= setImmediate().then(() => {
    pending = undefined;
  });
  return pending;
}
