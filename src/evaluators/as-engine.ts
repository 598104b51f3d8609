import { randomUUID } from "node:crypto";
import { type Answer, type Failure, failure, type Result, valueOfOutcome } from "../core/answer.js";
import { decisionOf, type Engine, wrapEngine } from "../core/engine.js";
import { likenessHash } from "../core/identity.js";
import { own } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import { prepareQuestions } from "../core/prepare.js";
import { validateAnswer } from "../core/validate.js";
import { vouchFor } from "../engines/wrappers/checked.js";
import { type Evaluation, type Evaluator, type EvaluatorVerdict, idOf } from "./evaluator.js";
import { type CheckedExample, isFractionOf } from "./examples.js";
import { type Field, outcomeOf, questionsOf } from "./view.js";

/** The code of the refusal that stands for a hand-off in a run. Its message is the reason. */
export const HANDED_OFF = "handed_off";

export interface Benched extends CheckedExample {
  /** Stands for the input in the run, which keeps only its hash. */
  readonly state: string;
}

/** An evaluator as an engine for `bench`, which asks about an example by its id and gets an answer for each field. */
export function asEngine(evaluator: Evaluator<unknown, unknown>, examples: ReadonlyMap<string, Benched>): Engine {
  const { fields, info, trainedOn } = evaluator;
  const questions = prepareQuestions(questionsOf(fields));

  function resultFor(evaluation: Evaluation<unknown>, field: Field, position: number): Result {
    if (evaluation.status === "failure") return evaluation.failure;
    // A function's own message may quote the input, so only the reason is kept.
    if (evaluation.status === "handoff") return failure("refused", HANDED_OFF, evaluation.reason);
    const engine = idOf(evaluation.evaluator, evaluation.version);
    const origin = { engine, model: evaluation.model, ...(evaluation.truncated && { truncated: true as const }) };
    const asked = own(evaluation.answers as Record<string, Answer>, field.name);
    if (asked) return { ...withoutMarks(asked), ...origin, model: asked.model };
    const written = writtenAnswer(evaluation, field);
    return "ok" in written ? written : validateAnswer(questions[position]!, written, origin);
  }

  const seen = trainedOn ? [...examples.values()].filter(({ input, group }) => trainedOn(input, group)) : [];
  const shell = {
    name: idOf(evaluator.name, evaluator.version),
    // With no version, bench asks afresh, but only if nothing else names the engine.
    info: { ...info, joint: true, version: info.version ?? randomUUID() },
    trainedOn: trainedOn && { states: new Set(seen.map(({ state }) => likenessHash(state))), groups: new Set() },
    ready: evaluator.ready,
  } as Engine;
  return vouchFor(
    wrapEngine(shell, async ({ caseId }, options) => {
      const evaluation = await evaluator.evaluate(examples.get(caseId!)!.input, options);
      const answers = fields.map((field, at) => [field.name, resultFor(evaluation, field, at)] as const);
      return decisionOf(Object.fromEntries(answers), evaluation.calls);
    }),
  );
}

/** What an inner gate or cascade added is no part of the evaluator's own answer. */
function withoutMarks(answer: Answer): Answer {
  const { band, verdict, escalated, unsure, ...plain } = answer as Answer & Record<string, unknown>;
  return plain as Answer;
}

function writtenAnswer(verdict: EvaluatorVerdict<unknown>, field: Field): { value?: unknown; noul?: number } | Failure {
  const value = own(verdict.value as Record<string, unknown>, field.name);
  if (isFractionOf(field, value)) return { noul: value / field.scale! };
  const outcome = outcomeOf(field, value);
  if (outcome !== undefined) return { value: valueOfOutcome(field.question.type, outcome) };
  return failure("invalid", "missing_answer", `The verdict has no ${quoted(field.name)}.`);
}
