import { defineEngine } from "../../core/define-engine.js";
import { hashOf } from "../../core/identity.js";
import { FREE } from "../../core/price.js";
import { softmax } from "../../stats/temperature.js";
import {
  eligibleOnly,
  learnedFor,
  type Task,
  type TrainedEngine,
  type TrainingCase,
  type TrainingOptions,
  trainingSet,
  UNTRAINED,
} from "./training.js";

/** The floor that any model must beat: it ignores the state, and answers with how often each label occurred. */
export async function trainMajority(
  cases: readonly TrainingCase[],
  { name = "majority" }: TrainingOptions = {},
): Promise<TrainedEngine> {
  const { tasks, trainedOn } = trainingSet(cases);
  const learned = new Map(tasks.map((task) => [task.key, { all: task.question.outcomes, logs: logFrequencies(task) }]));
  const model = `majority-${hashOf([...learned])}`;
  const engine = defineEngine({
    name,
    info: { provider: "majority", model, version: model, price: FREE },
    answer({ questions }) {
      const answers = questions.map((question) => {
        const known = learnedFor(learned, question);
        const probabilities = known && softmax(eligibleOnly(known.logs.slice(), known.all, question));
        return [question.id, probabilities ? { probabilities } : UNTRAINED];
      });
      return { model, answers: Object.fromEntries(answers) };
    },
  });
  return { ...engine, trainedOn };
}

/** By Laplace's rule: each outcome counts as seen once more than it was. */
export function logFrequencies({ question, truths }: Pick<Task, "question" | "truths">): Float64Array {
  const counts = new Float64Array(question.outcomes.length).fill(1);
  for (const truth of truths) counts[truth]!++;
  return counts.map((count) => Math.log(count / (truths.length + counts.length)));
}
