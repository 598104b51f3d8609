import type { Command } from "commander";
import { usageError } from "../../core/errors.js";
import type { ProviderName } from "../../engines/providers.js";
import { example } from "../arguments.js";
import { EXIT } from "../exit.js";
import { print, printJson, warn } from "../output.js";

interface Flags {
  readonly models?: boolean;
  readonly refresh?: boolean;
  readonly endpoint?: string;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description("List the providers that an engine can name. Nothing is sent, unless you ask for --models.")
    .argument("[provider]", "show this one in full")
    .option("--models", "ask the provider which models it has; the list is kept for 24 hours")
    .option("--refresh", "the same, without the kept list")
    .option("--endpoint <url>", "the same, for the server whose decisions go to this URL")
    .option("--json", "print one JSON document")
    .addHelpText("after", example("providers", "providers jev --models"))
    .action((name: string | undefined, flags: Flags) =>
      (flags.models || flags.refresh || flags.endpoint ? listModels : listPresets)(name, flags),
    );
}

async function listPresets(name: string | undefined, { json }: Flags): Promise<void> {
  const [{ PROVIDERS, providerNamed }, { describeProvider }, { PROVIDER_NAMES }, text] = await Promise.all([
    import("../../engines/providers.js"),
    import("../../engines/catalog.js"),
    import("../../suite/builders.js"),
    import("../../report/terminal/providers.js"),
  ]);
  const others = PROVIDER_NAMES.filter((one) => !Object.hasOwn(PROVIDERS, one));
  if (name !== undefined && others.includes(name)) {
    throw usageError(
      name,
      "it is not a service, so it has no key, limits or price.",
      "docs/engines.md has its settings.",
    );
  }
  const providers = (name === undefined ? Object.values(PROVIDERS) : [providerNamed(name)]).map(describeProvider);
  if (json) printJson({ providers, others });
  else print(name === undefined ? text.providersText(providers, others) : text.providerText(providers[0]!));
}

async function listModels(name: string | undefined, { refresh, endpoint, json }: Flags): Promise<void> {
  if (name === undefined)
    throw usageError("--models", "no provider is named.", "Try `sureline providers jev --models`.");
  const found = await (await import("../../engines/discovery.js")).discoverModels(name as ProviderName, {
    refresh,
    endpoint,
  });
  const { model, source, problem } = found;
  const models = found.models.map(({ name, releaseDate, checkpoint }) => ({
    name,
    release_date: releaseDate,
    checkpoint,
  }));
  if (problem) warn(problem);
  if (json) printJson({ provider: name, model, models, source, fetched_at: found.fetchedAt, problem });
  else print((await import("../../report/terminal/providers.js")).discoveryText(found));
  if (source === "alias") process.exitCode = EXIT.service;
}
