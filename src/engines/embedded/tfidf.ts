import { defineEngine } from "../../core/define-engine.js";
import type { TrainedOn } from "../../core/engine.js";
import { fitHeads, type Head, probabilitiesOf, textsToLearn } from "./head.js";
import { IMAGES_UNSUPPORTED, learnedAnswers, localInfo } from "./local-engine.js";
import { modelId, readModel, writeModel } from "./model-file.js";
import { ngramVectoriser } from "./ngram-vectors.js";
import { type SavableEngine, type TrainingCase, type TrainingOptions, trainingSet, withoutImages } from "./training.js";
import { fitVocabulary, type Vocabulary } from "./vocabulary.js";

interface TfidfModel {
  readonly vocabulary: Vocabulary;
  readonly heads: readonly Head[];
  readonly trainedOn: TrainedOn;
}

const PROVIDER = "tfidf";
/** Texts share few n-grams, so the solver converges fast: more passes gain no accuracy. */
const PASSES = 2;

/** Learns a calibrated linear model over word and character n-grams for each question that has labels. */
export async function trainTfidf(
  cases: readonly TrainingCase[],
  options: TrainingOptions = {},
): Promise<SavableEngine> {
  const set = trainingSet(withoutImages(cases));
  const texts = textsToLearn(set);
  const vocabulary = fitVocabulary(texts);
  const vectorOf = ngramVectoriser(vocabulary);
  const data = { vectors: texts.map(vectorOf), width: vocabulary.features.length, passes: PASSES };
  const heads = await fitHeads(set, data, options);
  return tfidfEngine({ vocabulary, heads, trainedOn: set.trainedOn }, options.name, vectorOf);
}

export async function loadTfidf(path: string, { name }: { readonly name?: string } = {}): Promise<SavableEngine> {
  return tfidfEngine(await readModel<TfidfModel>(path, PROVIDER), name);
}

function tfidfEngine(
  content: TfidfModel,
  name = PROVIDER,
  vectorOf = ngramVectoriser(content.vocabulary),
): SavableEngine {
  const model = modelId(PROVIDER, content);
  const answer = learnedAnswers(content.heads);
  const engine = defineEngine({
    name,
    info: localInfo(PROVIDER, model),
    answer({ state, images, questions }) {
      if (images?.length) return IMAGES_UNSUPPORTED;
      const vector = vectorOf(state);
      return { model, answers: answer(questions, (head) => probabilitiesOf(head, vector)) };
    },
  });
  return { ...engine, trainedOn: content.trainedOn, save: (path) => writeModel(path, PROVIDER, content) };
}
