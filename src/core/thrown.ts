import { SurelineError } from "./errors.js";

const MOST_CAUSES = 5;

/** What the user's code threw, in words that can be stored: its own message may quote the state or a key. */
export function thrownText(subject: string, error: unknown): string {
  debugError(error);
  if (error instanceof SurelineError) return error.message;
  return `${subject} threw ${error instanceof Error ? error.name : "a value"}. Set SURELINE_DEBUG=1 to see why.`;
}

/** With SURELINE_DEBUG, prints an error's stack and its causes'. Not its fields, where HTTP clients keep their keys. */
export function debugError(error: unknown): void {
  if (!process.env.SURELINE_DEBUG) return;
  const stacks: string[] = [];
  for (let next = error; next !== undefined && stacks.length <= MOST_CAUSES; next = (next as Error | null)?.cause) {
    stacks.push(typeof next === "object" && next !== null ? ((next as Error).stack ?? "an object") : String(next));
  }
  console.error(stacks.join("\nCaused by "));
}
