import { CommanderError } from "commander";
import { SurelineError } from "../core/errors.js";
import { printable } from "../core/format.js";
import { debugError } from "../core/thrown.js";

export const EXIT = { done: 0, failed: 1, input: 2, service: 3, inconclusive: 4, interrupted: 130 } as const;

/** Prints an error as one line, and gives the exit status for it. */
export function reportError(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.input;
  debugError(error);
  if (error instanceof SurelineError) {
    console.error(`sureline: ${printable(error.message)}`);
    return error.code === "service" ? EXIT.service : EXIT.input;
  }
  const kind = error instanceof Error ? error.name : "error";
  console.error(`sureline: an unexpected ${kind}, which is a fault in Sureline. Set SURELINE_DEBUG=1 to see where.`);
  return EXIT.input;
}
