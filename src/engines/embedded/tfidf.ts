import { defineEngine } from "../../core/define-engine.js";
import { FREE } from "../../core/price.js";
import { softmax } from "../../stats/temperature.js";
import { fitHead, type Head, logitsOf } from "./head.js";
import { modelId, readModel, writeModel } from "./model-file.js";
import {
  eligibleOnly,
  learnedFor,
  TEXT_ONLY,
  type TrainedEngine,
  type TrainedOn,
  type TrainingCase,
  type TrainingOptions,
  trainingSet,
  UNTRAINED,
} from "./training.js";
import { fitVocabulary, type Vocabulary, vectoriser } from "./vocabulary.js";

export interface SavableEngine extends TrainedEngine {
  save(path: string): Promise<void>;
}

interface TfidfModel {
  readonly vocabulary: Vocabulary;
  readonly heads: readonly Head[];
  readonly trainedOn: TrainedOn;
}

/** Learns a calibrated linear model over word and character n-grams for each question that has labels. */
export async function trainTfidf(
  cases: readonly TrainingCase[],
  { name = "tfidf", seed = 0 }: TrainingOptions = {},
): Promise<SavableEngine> {
  const { states, units, tasks, trainedOn } = trainingSet(cases.filter(({ images }) => !images?.length));
  const vocabulary = fitVocabulary(states);
  const vectors = states.map(vectoriser(vocabulary));
  const heads = tasks.map((task) => fitHead(task, vectors, units, vocabulary.hashes.length, seed));
  return tfidfEngine(name, { vocabulary, heads, trainedOn });
}

export async function loadTfidf(path: string, { name = "tfidf" }: { name?: string } = {}): Promise<SavableEngine> {
  return tfidfEngine(name, await readModel<TfidfModel>(path, "tfidf"));
}

function tfidfEngine(name: string, content: TfidfModel): SavableEngine {
  const model = modelId("tfidf", content);
  const heads = new Map(content.heads.map((head) => [head.key, head]));
  const vectorOf = vectoriser(content.vocabulary);
  const engine = defineEngine({
    name,
    info: { provider: "tfidf", model, version: model, price: FREE },
    answer({ state, images, questions }) {
      if (images?.length) return { failure: TEXT_ONLY, sent: false };
      const vector = vectorOf(state);
      const answers = questions.map((question) => {
        const head = learnedFor(heads, question);
        const probabilities = head && softmax(eligibleOnly(logitsOf(head, vector), head.outcomes, question));
        return [question.id, probabilities ? { probabilities } : UNTRAINED];
      });
      return { model, answers: Object.fromEntries(answers) };
    },
  });
  return { ...engine, trainedOn: content.trainedOn, save: (path) => writeModel(path, "tfidf", content) };
}
