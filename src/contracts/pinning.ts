import { SurelineError, usageError } from "../core/errors.js";
import { quoted } from "../core/nearest.js";
import { isAlias, matchesPinned } from "../engines/model-names.js";
import type { Naming } from "../formats/jevcheck/replay.js";

export type Role = "baseline" | "candidate";

/** The name, trimmed, once it is known to be allowed. */
export function pinnedName(
  given: string | null | undefined,
  role: Role,
  allowUnpinned: boolean,
  provider?: string,
): string {
  const name = given?.trim();
  if (!name) {
    const remedy =
      role === "baseline"
        ? 'Set "baseline_model" in the contract, or give --baseline-model.'
        : "Give --candidate-model to eval, --to to compare, or `model` in code.";
    throw usageError(`${role} model`, "none is named.", remedy);
  }
  if (allowUnpinned || !isAlias(name, provider)) return name;
  const remedy = "Name a version, such as jev-1.14.0, or give --allow-unpinned.";
  throw usageError(`${role} model`, `${quoted(name)} is unpinned: it can change under you.`, remedy);
}

/** Refuses a reply that did not come from the model asked for. */
export function requireIdentity(asked: string, answered: string, naming: Naming, place: () => string): void {
  const refuse = (problem: string, remedy: string): never => {
    throw new SurelineError("identity", { place: place(), problem, remedy });
  };
  if (isAlias(asked, naming.provider)) {
    if (!isAlias(answered, naming.provider) || (naming.echoesAlias && answered === asked)) return;
    refuse(`the reply names ${quoted(answered)}, which is no fixed version.`, "Ask for a pinned model.");
  }
  if (matchesPinned(naming.provider, asked, answered)) return;
  refuse(
    `${quoted(answered)} answered, not ${quoted(asked)}.`,
    "Use the right model's answers, or give this name to --baseline-model, --candidate-model or --to.",
  );
}
