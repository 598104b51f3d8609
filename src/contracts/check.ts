import { closeAll } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { checkReplaceable, requireWritable, sameFile } from "../core/files.js";
import { requireWhole } from "../core/ranges.js";
import { readContract } from "../formats/jevcheck/contract.js";
import { REPLAY_START, type Recorded, writeReplay } from "../formats/jevcheck/replay.js";
import { judgeCase } from "./judge-case.js";
import type { AnswerSource, CommonOptions, ContractOptions, RecordOptions } from "./options.js";
import { pinnedName } from "./pinning.js";
import type { ContractReport, ModelNames, Recording } from "./results.js";
import type { Outcome } from "./rules.js";
import { answeringModels, openSide, type Side, type SideContext } from "./side.js";

const MOST_REPEATS = 100;
const MOST_IN_FLIGHT = 1_024;

export async function runCheck(options: ContractOptions): Promise<ContractReport> {
  const context = await contextOf(options);
  const { contract } = context;
  const baselineModel = baselineModelOf(options, context);
  const sources = sourcesOf(options, baselineModel);
  let baseline: Side | undefined;
  let candidate: Side | undefined;
  try {
    // Both are opened first, so that a bad file or a missing key is found before any call is paid for.
    baseline = sources.baseline && (await openSide("baseline", sources.baseline, context));
    candidate = await openSide("candidate", sources.candidate, context);
    const before = await baseline?.replies();
    const after = await candidate.replies();
    const results = contract.cases.map((one, at) => judgeCase(context, one, after[at]!, before?.[at]));
    const total = (outcome: Outcome): number => results.filter((result) => result.outcome === outcome).length;
    return {
      v: 1,
      mode: baseline ? "compare" : "eval",
      name: contract.name,
      verdict: total("flip") + total("regression") > 0 ? "breaking" : "compatible",
      baseline: namesOf(baseline?.model ?? baselineModel!, before ?? []),
      candidate: namesOf(candidate.model, after),
      cases: results.length,
      unchanged: total("unchanged"),
      confidence_regressions: total("regression"),
      answer_flips: total("flip"),
      fixed: total("fixed"),
      unstable: total("unstable"),
      results,
      warnings: [...context.warnings],
    };
  } finally {
    await closeAll([baseline, candidate]);
  }
}

/** The file is replaced only once every case has its answer. */
export async function runRecord(options: RecordOptions): Promise<Recording> {
  const { out, answers, engine } = options;
  if ([options.contract, options.config].some((input) => typeof input === "string" && sameFile(input, out))) {
    throw usageError(out, "the recording would replace a file that it is made from.", "Choose another --out.");
  }
  requireWritable(out);
  checkReplaceable(out, "a replay file", REPLAY_START);
  const context = await contextOf(options);
  const { name, cases, baselineModel } = context.contract;
  const side = await openSide("baseline", { model: options.model || (baselineModel ?? ""), answers, engine }, context);
  try {
    const replies = await side.replies();
    writeReplay(out, cases, replies);
    const baseline = namesOf(side.model, replies);
    return { v: 1, mode: "record", name, baseline, cases: cases.length, out, warnings: [...context.warnings] };
  } finally {
    await side.close?.();
  }
}

async function contextOf(options: CommonOptions): Promise<SideContext> {
  requireWhole("repeats", options.repeats, 1, MOST_REPEATS);
  requireWhole("concurrency", options.concurrency, 1, MOST_IN_FLIGHT);
  const contract = await readContract(options.contract);
  return { ...options, contract, allowUnpinned: options.allowUnpinned ?? contract.allowUnpinned, warnings: new Set() };
}

/** Undefined when the baseline has an engine of its own and no model is named, so that the engine supplies it. */
function baselineModelOf({ baseline, baselineModel }: ContractOptions, context: SideContext): string | undefined {
  if (baseline?.model && baselineModel && baseline.model.trim() !== baselineModel.trim()) {
    throw usageError("baseline model", "--from-model and --baseline-model disagree.", "Give one of them.");
  }
  const named = baseline?.model || baselineModel;
  if (!named && baseline?.engine) return undefined;
  return pinnedName(named || context.contract.baselineModel, "baseline", context.allowUnpinned);
}

/** An engine named once serves whichever sides are live. */
function sourcesOf(options: ContractOptions, model?: string): { baseline?: AnswerSource; candidate: AnswerSource } {
  const { baseline } = options;
  if (!baseline) return { candidate: options };
  if (baseline.answers !== undefined || baseline.engine)
    return { baseline: { ...baseline, model }, candidate: options };
  const candidate = options.answers === undefined ? options : { ...options, engine: undefined };
  return { baseline: { model, engine: options.engine }, candidate };
}

function namesOf(requested: string, replies: readonly Recorded[]): ModelNames {
  return { requested, answered: answeringModels(replies) };
}
