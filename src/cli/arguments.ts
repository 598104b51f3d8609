import { InvalidArgumentError } from "commander";

// Ranges are checked by the library, which has the same duty to callers in code.

export function number(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("Give a number.");
  return Number(text);
}

/** Comma-separated, and the flag may be repeated. */
export function list(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())].filter(Boolean);
}

export const DEFAULT_SUITE = "sureline.yaml";

export function example(...commands: readonly string[]): string {
  return `\nExample${commands.length > 1 ? "s" : ""}:\n${commands.map((command) => `  sureline ${command}`).join("\n")}`;
}
