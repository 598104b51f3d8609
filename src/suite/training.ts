import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { failure, type Result } from "../core/answer.js";
import { closeAll, type Engine, type EngineInfo, wrapEngine } from "../core/engine.js";
import { inputError } from "../core/errors.js";
import { writeAtomically } from "../core/files.js";
import { count } from "../core/format.js";
import { likenessHash, stateHash } from "../core/identity.js";
import { prepareQuestions } from "../core/prepare.js";
import { FREE } from "../core/price.js";
import { VERSION } from "../core/version.js";
import type { Learner, TrainingCase } from "../engines/embedded/training.js";
import { lazyEngine } from "../engines/wrappers/lazy.js";
import { linkedUnits, splitUnits } from "../stats/split.js";
import type { BuildContext } from "./builders.js";
import type { Case } from "./case.js";
import type { EngineSettings } from "./engine-settings.js";
import { trainingSets } from "./folds.js";

const FOLDS = 5;
const TOO_RARE = failure(
  "unsupported",
  "untrained_question",
  "No other fold has labels to learn this question from. Label several cases for each answer.",
);

interface Example extends TrainingCase {
  readonly id: string;
  readonly hash: string;
  readonly likeness: string;
}

/** An engine that learns from a suite's labels, and never from the case or the group that it answers. */
export function learnedEngine(name: string, settings: EngineSettings, learn: Learner, context: BuildContext): Engine {
  const { seed = 0, modelFolder, live, signal } = context;
  // Outside a benchmark nothing is scored, so every case can be learned from.
  const suite = live && !context.suite.train ? { cases: [], train: context.suite.cases } : context.suite;
  const cases = examplesOf(suite.cases);
  const examples = suite.train ? withoutOverlap(examplesOf(suite.train), cases, context) : cases;
  if (!examples.some(({ labels }) => Object.keys(labels).length > 0)) {
    const remedy = live
      ? "Declare it in a suite that has labelled cases, or give it the `path` of a saved model."
      : "Give it labelled cases of their own with `train` or --train, or leave it out with --engines.";
    throw inputError(`engine ${name}`, "it learns from labelled text, and there is none.", remedy);
  }
  if (suite.train && cases.length > 0) requireSharedQuestion(name, examples, cases);
  const info: EngineInfo = {
    provider: settings.provider,
    price: FREE,
    remote: false,
    outOfFold: !suite.train,
    version: digestOf([VERSION, settings, seed], examples),
  };
  if (!suite.train) {
    context.assumptions.add(
      `No training set was given, so engines that learn are scored out of fold: each case by a model fitted on other cases (${FOLDS} folds).`,
    );
    return lazyEngine(name, info, () => outOfFold(learn, cases, { name, seed, signal }, info.version!));
  }
  return lazyEngine(name, info, async () => {
    const engine: Engine & { save?(path: string): Promise<void> } = await learn(examples, { name, seed, signal });
    // The engine's name always leads to its latest model. A lock uses the model's own id, which no later run replaces.
    if (modelFolder && engine.save) {
      const [own, latest] = [engine.info!.model!, name].map((file) =>
        join(modelFolder, `${encodeURIComponent(file)}.model`),
      );
      await engine.save(own!);
      writeAtomically(latest!, readFileSync(own!));
    }
    return engine;
  });
}

const known = new WeakMap<readonly Case[], Example[]>();

function examplesOf(cases: readonly Case[]): Example[] {
  if (!known.has(cases)) {
    const stated = cases.filter(({ state }) => state !== undefined);
    known.set(
      cases,
      stated.map(({ id, state, images, questions, labels, group }) => {
        const [hash, likeness] = [stateHash(state!, images), likenessHash(state!, images)];
        return { id, state: state!, images, questions, labels, group, hash, likeness };
      }),
    );
  }
  return known.get(cases)!;
}

function withoutOverlap(train: readonly Example[], cases: readonly Example[], { warnings }: BuildContext): Example[] {
  const states = new Set(cases.map(({ likeness }) => likeness));
  const groups = new Set(cases.map(({ group }) => group));
  const kept = train.filter(
    ({ likeness, group }) => !states.has(likeness) && (group === undefined || !groups.has(group)),
  );
  if (kept.length === 0 && train.length > 0) {
    const remedy = "Give other cases to train on, or a share such as 0.5, or leave `train` out to score out of fold.";
    throw inputError("train", "every training row has the same state or group as one of the cases.", remedy);
  }
  if (kept.length < train.length) {
    const overlap = count(train.length - kept.length, "training row");
    warnings.add(`Training leaves out ${overlap} with the same state or group as one of the cases.`);
  }
  return kept;
}

/** A model knows a question by its wording, so it would fail every case. */
function requireSharedQuestion(name: string, train: readonly Example[], cases: readonly Example[]): void {
  const wordings = (examples: readonly Example[]): string[] =>
    [...new Set(examples.map(({ questions }) => questions))].flatMap((set) =>
      prepareQuestions(set).map(({ hash }) => hash),
    );
  const taught = new Set(wordings(train));
  if (wordings(cases).some((hash) => taught.has(hash))) return;
  const remedy = "Copy the cases' own `questions` into the suite, so that the training rows answer those.";
  throw inputError(`engine ${name}`, "the training rows and the cases share no question, word for word.", remedy);
}

/** Stands for the trained model without training it. */
function digestOf(settings: unknown, examples: readonly Example[]): string {
  const digest = createHash("sha256").update(JSON.stringify(settings));
  let previous: unknown;
  for (const { hash, labels, group, questions } of examples) {
    const wording = questions === previous ? "" : prepareQuestions(questions).map((question) => question.hash);
    digest.update(JSON.stringify([hash, labels, group, wording]));
    previous = questions;
  }
  return digest.digest("hex").slice(0, 16);
}

async function outOfFold(
  learn: Learner,
  cases: readonly Example[],
  fitting: Parameters<Learner>[1],
  version: string,
): Promise<Engine> {
  const { name, seed } = fitting;
  const units = linkedUnits(
    cases.map(({ likeness }) => likeness),
    cases.map(({ group }) => group),
  );
  const strata = cases.map(({ labels }) => Object.values(labels)[0]?.expected);
  const folds = splitUnits(units, { shares: Array(FOLDS).fill(1), strata, seed });
  const models = new Map<number, Engine>();
  for (const [fold, others] of trainingSets(cases, folds, seed)) models.set(fold, await learn(others, fitting));

  const foldOf = new Map(cases.map(({ id }, row) => [id, folds[row]!]));
  // One name for all folds: they are one method, not a model that changed during the run.
  const model = `out-of-fold-${version}`;
  const close = (): Promise<void> => closeAll(models.values());
  return wrapEngine({ name, close } as Engine, async (request, options) => {
    const engine = models.get(foldOf.get(request.caseId ?? "") ?? -1);
    if (!engine)
      throw inputError(`engine ${name}`, "it can answer only the suite's own cases.", "Give the suite `train`.");
    const decision = await engine.decide(request, options);
    const shown = (result: Result): Result => {
      if (!result.ok) return result.code === "untrained_question" ? TOO_RARE : result;
      return result.forced ? result : { ...result, model };
    };
    const answers = Object.entries(decision.answers).map(([id, result]) => [id, shown(result)]);
    return {
      ...decision,
      answers: Object.fromEntries(answers),
      calls: decision.calls.map((call) => ({ ...call, model })),
    };
  });
}
