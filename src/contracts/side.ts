import { inputError, SurelineError, usageError } from "../core/errors.js";
import { count } from "../core/format.js";
import { own } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import { type Contract, type ContractCase, caseHash } from "../formats/jevcheck/contract.js";
import { type Recorded, readReplay } from "../formats/jevcheck/replay.js";
import type { AnswerSource, CommonOptions } from "./options.js";
import { pinnedName, type Role, requireIdentity } from "./pinning.js";

/** A model's replies to a contract. Opening one makes every check that costs nothing. */
export interface Side {
  /** The model asked for. */
  readonly model: string;
  /** In the order of the cases. */
  replies(): Promise<readonly Recorded[]>;
  close?(): Promise<void>;
}

export interface SideContext extends Omit<CommonOptions, "contract"> {
  readonly contract: Contract;
  readonly allowUnpinned: boolean;
  readonly warnings: Set<string>;
}

export async function openSide(role: Role, source: AnswerSource, context: SideContext): Promise<Side> {
  const { answers: path } = source;
  if (path === undefined) return (await import("./live.js")).liveSide(role, source, context);
  if (source.engine !== undefined) {
    throw usageError(role, "it has both a replay file and an engine.", "Give one of them.");
  }
  const model = pinnedName(source.model, role, context.allowUnpinned);
  const replies = await replayed(path, context.contract);
  for (const [at, recorded] of replies.entries()) {
    const one = context.contract.cases[at]!;
    const place = (): string => `${path}, case ${quoted(one.id)}`;
    for (const sample of recorded.samples) requireIdentity(model, sample.model, recorded, place);
    if (role === "baseline") requireComplete(one, recorded, place);
  }
  const { repeats = 1 } = context;
  if (replies.some(({ samples }) => samples.length < repeats)) {
    const loss = role === "baseline" ? ", so it shows less of the baseline's own variation" : "";
    context.warnings.add(`${path} holds fewer than ${repeats} repeats${loss}. Record it with --repeats.`);
  }
  return { model, replies: async () => replies };
}

/** The names that the replies gave, in order of first appearance. */
export function answeringModels(replies: readonly Recorded[]): string[] {
  return [...new Set(replies.flatMap(({ samples }) => samples.map(({ model }) => model)))];
}

async function replayed(path: string, { cases }: Contract): Promise<Recorded[]> {
  const replay = await readReplay(path);
  const missing = cases.filter(({ id }) => !replay.has(id));
  if (missing.length > 0) throw inputError(path, `it has no answers for ${listed(missing)}.`, "Record it again.");
  const stale = cases.filter((one) => {
    const recordedHash = replay.get(one.id)!.caseHash;
    return recordedHash !== undefined && recordedHash !== caseHash(one);
  });
  if (stale.length > 0) {
    const problem = `its answers are stale for ${listed(stale)}: the state or a question changed after recording.`;
    throw new SurelineError("identity", { place: path, problem, remedy: "Record it again." });
  }
  return cases.map(({ id }) => replay.get(id)!);
}

function listed(cases: readonly ContractCase[]): string {
  const ids = cases.slice(0, 5).map(({ id }) => quoted(id));
  return `${count(cases.length, "case")} (${ids.join(", ")}${cases.length > ids.length ? ", …" : ""})`;
}

function requireComplete({ prepared, expectations }: ContractCase, { samples }: Recorded, place: () => string): void {
  for (const { answers } of samples) {
    for (const question of prepared) {
      const type = own(answers, question.id)?.type;
      if (type === question.type) continue;
      if (type === undefined && !expectations.some((expected) => expected.question === question)) continue;
      const problem = `the baseline has no ${question.type} answer to ${quoted(question.id)}.`;
      throw inputError(place(), problem, "Record it again.");
    }
  }
}
