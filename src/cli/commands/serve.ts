import { once } from "node:events";
import { type Command, Option } from "commander";
import { usageError } from "../../core/errors.js";
import type { ServeOptions } from "../../server/gateway/options.js";
import { example, number, share } from "../arguments.js";
import { interruptible } from "../interrupt.js";
import { note, print, warn } from "../output.js";

export function define(command: Command): void {
  command
    .description(
      "Serve System One and OpenAI Decisions in front of an engine. An application changes only its base URL.",
    )
    .argument("[suite]", "a suite file or a providers.toml (default: sureline.yaml, if there is one)")
    .option("--config <file>", "the same, as a flag")
    .option("--engine <name>", "an engine of the suite, or a provider (default: the lock's choice)")
    .option("--model <name>", "in place of the engine's own")
    .option("--endpoint <url>", "in place of the engine's own")
    .option("--lock <file>", "add this lock's verdict to each answer")
    .option("--journal <dir>", "where decisions are recorded", "journal")
    .option("--record-inputs", "keep every state and question in the journal")
    .option("--audit-rate <share>", "draw this share of decisions for audit, such as 0.02 or 2%", share)
    .addOption(
      new Option("--audit-among <which>", "the decisions to draw from (default: all)").choices(["all", "accepted"]),
    )
    .option("--audit-inputs", "keep the inputs of the decisions drawn, so that someone can label them")
    .option("--shadow <name>", "also ask this engine, after each reply, and journal its answers")
    .option("--port <number>", "0 takes any free port (default: 8484)", number)
    .option("--host <address>", "any but loopback needs a token in SURELINE_TOKEN (default: 127.0.0.1)")
    .option("--concurrency <count>", "requests past this many at once get a 429 (default: 256)", number)
    .option("--max-body <MiB>", "the largest request, as sent and decompressed (default: 8)", number)
    .addHelpText(
      "after",
      example("serve --engine jev", "serve --lock sureline.lock.json --audit-rate 0.02 --audit-inputs --shadow tfidf"),
    )
    .action(run);
}

interface Flags extends ServeOptions {
  readonly config?: string;
  readonly auditRate?: number;
  readonly auditAmong?: "all" | "accepted";
  readonly auditInputs?: boolean;
}

async function run(named: string | undefined, flags: Flags): Promise<void> {
  if (named !== undefined && flags.config !== undefined) {
    throw usageError("--config", "a suite is named already.", "Give only one of them.");
  }
  const [suite, audit] = [named ?? flags.config, auditOf(flags)];
  const gateway = await (await import("../../server/gateway/serve.js")).serve({
    ...flags,
    suite,
    audit,
    onWarning: warn,
  });
  await interruptible(async (signal) => {
    note(`Serving ${gateway.engine}${flags.lock ? ` under ${flags.lock}` : ""}. Decisions go to ${flags.journal}.`);
    print(gateway.url);
    await once(signal, "abort");
    note("Finishing the requests under way.");
    await gateway.close();
  });
}

function auditOf({ auditRate: probability, auditAmong: among, auditInputs }: Flags): ServeOptions["audit"] {
  if (probability !== undefined) return { probability, among, recordInputs: auditInputs };
  if (!among && !auditInputs) return undefined;
  throw usageError("--audit-rate", "the other audit flags need it.", "Give a share, such as 0.02.");
}
