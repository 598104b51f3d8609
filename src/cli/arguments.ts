import { type Command, InvalidArgumentError, Option } from "commander";

// Ranges are checked by the library, which has the same duty to callers in code.

export function number(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("Give a number.");
  return Number(text);
}

/** `0.05` or `5%`. A bare 5 is refused, since it is never a share and is probably a percentage. */
export function share(text: string): number {
  const percentage = /^\s*(\d*\.?\d+)\s*%\s*$/.exec(text)?.[1];
  // Dividing by 100 would not give 0.7% the same double as 0.007.
  const value = Number(percentage === undefined ? text : `${percentage}e-2`);
  if (text.trim() !== "" && value >= 0 && value <= 1) return value;
  const meant = percentage === undefined && value > 1 && value <= 100 ? value : 5;
  throw new InvalidArgumentError(`Give a share from 0 to 1, or a percentage: ${Number(`${meant}e-2`)} or ${meant}%.`);
}

/** Another spelling of `--out`, which help does not teach. */
export function outAlias(flag: string): Option {
  return Object.assign(new Option(`${flag} <path>`).hideHelp(), { attributeName: () => "out" });
}

/** For a flag that is repeated, where a value may hold commas. */
export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

/** Comma-separated, and the flag may be repeated. */
export function list(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())].filter(Boolean);
}

export const DEFAULT_SUITE = "sureline.yaml";

export function example(...commands: readonly string[]): string {
  return `\nExample${commands.length > 1 ? "s" : ""}:\n${commands.map((command) => `  sureline ${command}`).join("\n")}`;
}

export function withAuditSettings(command: Command): Command {
  return command
    .option("--since <time>", "start the audit at this time (2027-01-31T09:00Z)")
    .option("--horizon <days>", "a false alarm has at most a 5% chance in this long (default: 365)", number)
    .option("--grace <days>", "how long a drawn decision may wait for its label (default: 7)", number)
    .option("--memory <mib>", "memory for queries; the rest goes to the temporary folder", number);
}
