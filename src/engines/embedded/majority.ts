import { defineEngine } from "../../core/define-engine.js";
import { hashOf } from "../../core/identity.js";
import { learnedAnswers, localInfo } from "./local-engine.js";
import { frequencies, type TrainedEngine, type TrainingCase, type TrainingOptions, trainingSet } from "./training.js";

/** The floor that any model must beat: it ignores the state, and answers with how often each label occurred. */
export async function trainMajority(
  cases: readonly TrainingCase[],
  { name = "majority" }: TrainingOptions = {},
): Promise<TrainedEngine> {
  const { tasks, trainedOn } = trainingSet(cases);
  const learned = tasks.map((task) => ({ key: task.key, outcomes: task.question.outcomes, shares: frequencies(task) }));
  const model = `majority-${hashOf(learned)}`;
  const answer = learnedAnswers(learned);
  const engine = defineEngine({
    name,
    info: localInfo("majority", model),
    answer: ({ questions }) => ({ model, answers: answer(questions, ({ shares }) => shares) }),
  });
  return { ...engine, trainedOn };
}
