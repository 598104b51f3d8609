import { existsSync } from "node:fs";
import { inputError } from "../../core/errors.js";
import { writeAtomically } from "../../core/files.js";
import { isRecord, orderedObject, parseJson } from "../../core/json.js";
import { prepareQuestions } from "../../core/prepare.js";
import { type ContractCaseInput, type ContractInput, readContract } from "../../formats/jevcheck/contract.js";
import type { ExpectationInput } from "../../formats/jevcheck/expectation.js";
import { jsonlSource } from "../../formats/records/json.js";
import { readText } from "../../formats/records/text.js";
import { caseRow, outcomesOf } from "../../tracing/export/case-rows.js";
import type { Recorded } from "../../tracing/recorded.js";
import type { DecisionRow } from "./decisions.js";
import type { Asked, Inputs, LabelRow } from "./source.js";

export interface Keepsake {
  readonly decision: DecisionRow;
  readonly inputs: Inputs;
  readonly labels: readonly LabelRow[];
}

export function isKeepable({ state, questions }: Inputs): boolean {
  return state !== undefined && questions.every(({ definition }) => definition !== undefined);
}

/** With the labels that it has, and never the model's answer. Resolves with false if it was there already. */
export async function addCase(path: string, { decision, inputs, labels }: Keepsake): Promise<boolean> {
  const id = decision.subject;
  if (existsSync(path)) {
    for await (const batch of jsonlSource(path).batches()) {
      if (batch.some(({ value }) => isRecord(value) && value.id === id)) return false;
    }
  }
  const questions = orderedObject(inputs.questions.map((asked) => [asked.id, asked.definition!]));
  const narrowed = inputs.questions.filter((asked) => asked.narrowed);
  const eligible = narrowed.length > 0 ? orderedObject(narrowed.map((asked) => [asked.id, asked.outcomes])) : undefined;
  const truths = prepareQuestions(questions).flatMap((question, at) => {
    const label = labels.find((one) => one.question === question.id);
    if (!label) return [];
    const outcomes = outcomesOf(question, inputs.questions[at]!.outcomes, label);
    if (outcomes.length === 0) throw strayLabel(question.id);
    return [{ question, outcomes, source: "view" }];
  });
  const recorded = { decision: { id }, request: { state: inputs.state, questions, eligible } } as Recorded;
  await appendLine(path, caseRow(recorded, truths, undefined));
  return true;
}

/** It expects each question's label, or else this answer. Resolves with false if it was there already. */
export async function addToContract(path: string, { decision, inputs, labels }: Keepsake): Promise<boolean> {
  const id = decision.subject;
  const exists = existsSync(path);
  if (exists && (await readContract(path)).cases.some((one) => one.id === id)) return false;
  const expect = inputs.questions.flatMap((asked) => {
    const answer = decision.answers.find(({ question }) => question === asked.id);
    const expected = usableLabel(asked, labels)?.expected ?? answer?.value ?? null;
    return expected === null ? [] : [[asked.id, expectationOf(asked, expected)] as const];
  });
  const questions = orderedObject(inputs.questions.map((asked) => [asked.id, offered(asked)]));
  const added: ContractCaseInput = { id, state: inputs.state!, questions, expect: orderedObject(expect) };
  await readContract({ cases: [added] });
  const header = { version: "0.1", baseline_model: decision.answers.find(({ model }) => model)?.model ?? undefined };
  if (path.endsWith(".jsonl")) {
    await appendLine(path, ...(exists ? [] : [{ _meta: true, ...header }]), added);
  } else {
    const contract = exists ? (parseJson(await readText(path)) as object as ContractInput) : { ...header, cases: [] };
    writeAtomically(path, `${JSON.stringify({ ...contract, cases: [...contract.cases, added] }, null, 2)}\n`);
  }
  return true;
}

function usableLabel({ id, outcomes }: Asked, labels: readonly LabelRow[]): LabelRow | undefined {
  const label = labels.find(({ question }) => question === id);
  if (!label || label.acceptable.every((outcome) => outcomes.includes(outcome))) return label;
  throw strayLabel(id);
}

function strayLabel(id: string): Error {
  return inputError(
    id,
    "its label is none of the options, so no engine could get it right.",
    "Add an option for it first.",
  );
}

function expectationOf({ type }: Asked, expected: string): ExpectationInput {
  if (type === "choice") return { choice: expected };
  return type === "noul" ? { noul_true: expected === "true" } : { score: Number(expected) };
}

/** A contract has no `eligible`, so its question lists only the options that were offered. */
function offered({ definition, narrowed, outcomes }: Asked): ContractCaseInput["questions"][string] {
  if (!narrowed || definition!.type !== "choice") return definition!;
  const criteria = Object.entries(definition!.criteria).filter(([option]) => outcomes.includes(option));
  return { ...definition!, type: "choice", criteria: orderedObject(criteria) };
}

async function appendLine(path: string, ...rows: readonly object[]): Promise<void> {
  const earlier = existsSync(path) ? (await readText(path)).trimEnd() : "";
  writeAtomically(path, `${[...(earlier ? [earlier] : []), ...rows.map((row) => JSON.stringify(row))].join("\n")}\n`);
}
