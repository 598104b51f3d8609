import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { count } from "../core/format.js";
import { groupBy } from "../core/group.js";
import { routeOf } from "../engines/wrappers/cascade.js";
import { isIncomplete } from "../run/engine-result.js";
import { isAnswered, isLabelled } from "../run/metrics.js";
import { evidenceUnits, type Observation, offeredOutcomes } from "../run/observation.js";
import type { RunEngine } from "../run/plan.js";
import type { Run } from "../run/run.js";
import { oneRowPerGroup } from "../stats/nested-rules.js";
import { setHashes } from "./apply.js";
import type { Policy, Stage, Targets } from "./lock.js";
import { hasMargin } from "./verdict.js";

export type Rows = readonly Observation[];

/** What a run shows of one engine on one question. */
export interface Evidence {
  readonly engine: RunEngine;
  /** Every labelled answer and failure, each naming its stage. A forced answer shows nothing about a model, and is left out. */
  readonly labelled: Rows;
  /** One of those for each case or group, so that they are independent. */
  readonly sample: Rows;
  readonly unit: Policy["unit"];
  /** Who answered, without lines as yet. */
  readonly stages: readonly Stage[];
  /** Why nothing can be certified from these answers, whatever their labels; null if something can. */
  readonly obstacle: string | null;
}

export function evidenceOf(run: Run, engine: RunEngine, question: string): Evidence {
  const { hash } = run.plan.questions.find(({ id }) => id === question)!;
  const rows = run.observations(engine.name, question).map((row) => compact(row, engine));
  const labelled = rows.filter((row) => isLabelled(row) && !row.answer.forced);
  const answered = rows.filter((row) => isAnswered(row) && !row.answer.forced);
  const byStage = groupBy(answered, ({ answer }) => answer.engine!);
  const names = [...new Set([...(routeOf(engine.details)?.stages ?? []), ...byStage.keys()])];
  const setHashOf = setHashes(run.plan);
  const sets = engine.joint ? [...new Set(rows.map((row) => setHashOf(row.case)))] : [];
  const stages = names.map((name) => stageOf(run, engine, name, byStage.get(name) ?? [], sets[0] ?? null));
  const obstacle = obstacleTo(engine, rows, byStage, sets.length, hash);
  return { engine, labelled, sample: independent(labelled), unit: unitOf(labelled), stages, obstacle };
}

/** A copy that names its stage. Copies share one shape and lie side by side, which makes the many passes quick. */
function compact(row: Observation, engine: RunEngine): Observation {
  const { answer } = row;
  return {
    ...row,
    answer: {
      question: answer.question,
      question_hash: answer.question_hash,
      type: answer.type,
      status: answer.status,
      eligible: answer.eligible,
      value: answer.value,
      probability: answer.probability,
      probabilities: answer.probabilities,
      engine: answer.engine ?? engine.name,
      model: answer.model,
      checkpoint: answer.checkpoint,
      forced: answer.forced,
      truncated: answer.truncated,
      escalated: answer.escalated,
      unsure: answer.unsure,
    },
  };
}

/** One row of each case or group, drawn without a look at answers or labels. */
export function independent(rows: Rows): Rows {
  const units = evidenceUnits(rows);
  return units ? oneRowPerGroup(units).map((at) => rows[at]!) : rows;
}

/** Whether some threshold would accept this answer. Failures and the rest are no evidence for or against one. */
export function isAcceptable({ answer }: Observation, { min_margin }: Targets): boolean {
  const rated = answer.status === "ok" && typeof answer.probability === "number";
  return rated && !answer.unsure && hasMargin(answer, min_margin);
}

function unitOf(rows: Rows): Policy["unit"] {
  return rows.some((row) => row.case.group !== undefined) ? "group" : "case";
}

function stageOf(run: Run, whole: RunEngine, name: string, answered: Rows, set: string | null): Stage {
  const record = run.plan.engines.find((engine) => engine.name === name);
  const { model = null, checkpoint = null } = answered[0]?.answer ?? {};
  const saved = resolve(run.folder, "models", `${encodeURIComponent(model ?? "")}.model`);
  return {
    engine: name,
    provider: record?.provider ?? null,
    model,
    checkpoint,
    binding: checkpoint !== null ? "checkpoint" : model === null || (record ?? whole).echoes_alias ? "none" : "model",
    question_set_hash: set,
    fewest_options: answered.reduce((fewest, row) => Math.min(fewest || Infinity, offeredOutcomes(row).length), 0),
    truncated: answered.some(({ answer }) => answer.truncated),
    model_file: !(record ?? whole).out_of_fold && existsSync(saved) ? saved : null,
    lines: [],
  };
}

function obstacleTo(
  engine: RunEngine,
  rows: Rows,
  byStage: Map<string, Rows>,
  questionSets: number,
  hash: string,
): string | null {
  if (engine.out_of_fold) {
    return "Scored out of fold, by models that will never ship. Run bench again with `--train 0.5` (in a suite, `train: {share: 0.5}`) or a training file.";
  }
  if (rows.length === 0) return "It has not been asked this question. Run bench again with the same --out.";
  if (isIncomplete(rows))
    return "Over 5% of its answers were unavailable. Run bench again with the same --out to ask those again.";
  for (const ofStage of byStage.values()) {
    const { model, checkpoint } = ofStage[0]!.answer;
    if (ofStage.every(({ answer }) => answer.model === model && answer.checkpoint === checkpoint)) continue;
    const models = new Set(ofStage.map(({ answer }) => `${answer.model} ${answer.checkpoint}`));
    return `${count(models.size, "model")} answered as one. Pin the model and use a new --out.`;
  }
  if (rows.some((row) => row.question.hash !== hash)) {
    return "The question's wording or options differ between cases. Ask one question, and narrow it with `eligible`.";
  }
  if (questionSets > 1)
    return "It reads all questions together, and they differ between cases. Ask every case the same.";
  if (byStage.size === 0) return "It answered no case. See why with `sureline bench`.";
  if (![...byStage.values()].some((ofStage) => ofStage.some(({ answer }) => typeof answer.probability === "number"))) {
    return "It gives no probabilities, so there is nothing to put a threshold on. Use an engine that does.";
  }
  return rows.some(isLabelled) ? null : "No case has a label for this question. Add some, and run bench again.";
}
