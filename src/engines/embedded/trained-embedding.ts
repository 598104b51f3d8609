import { defineEngine } from "../../core/define-engine.js";
import type { TrainedOn } from "../../core/engine.js";
import { SurelineError } from "../../core/errors.js";
import { quoted } from "../../core/nearest.js";
import type { State } from "../../core/question.js";
import { cosine, type EmbeddingOptions, encoderSettings, oneOf, PROVIDER, readable } from "./embedding.js";
import { Encoder, type EncoderSettings } from "./encoder.js";
import { fitHeads, type Head, probabilitiesOf, textsToLearn } from "./head.js";
import { IMAGES_UNSUPPORTED, learnedAnswers, localInfo } from "./local-engine.js";
import { modelId, readModel, writeModel } from "./model-file.js";
import { ngramVectoriser } from "./ngram-vectors.js";
import { type SavableEngine, type TrainingCase, type TrainingOptions, trainingSet, withoutImages } from "./training.js";
import { fitVocabulary, type Vocabulary } from "./vocabulary.js";
import type { Vector } from "./weights.js";

export interface TrainEmbeddingOptions extends EmbeddingOptions, TrainingOptions {
  /** What the linear head reads: the embedding alone, or `tfidf`'s n-grams too, which is the default. */
  readonly features?: "embedding" | "embedding+tfidf";
}

/** All that turns a state into the vector that heads read. */
interface Space {
  readonly encoder: EncoderSettings;
  /** The embedding of `PROBE`, by which other weights under the same name are noticed. */
  readonly probe: Float32Array;
  readonly vocabulary: Vocabulary | null;
}

interface EmbeddingModel extends Space {
  readonly heads: readonly Head[];
  readonly trainedOn: TrainedOn;
}

/** Dense vectors overlap more than n-grams do, so the solver needs longer. */
const PASSES = 4;
const PROBE = "Which of these does the customer want, and how soon?";
const SAME_WEIGHTS_COSINE = 0.999;

/** Learns a calibrated linear head over sentence embeddings for each question that has labels. */
export async function trainEmbedding(
  cases: readonly TrainingCase[],
  options: TrainEmbeddingOptions = {},
): Promise<SavableEngine> {
  const features = oneOf("features", options.features ?? "embedding+tfidf", ["embedding", "embedding+tfidf"]);
  const settings = encoderSettings(options);
  const set = trainingSet(withoutImages(cases));
  const texts = textsToLearn(set);
  return engineWith(settings, options.name, async (encoder, probe) => {
    const embeddings = await encoder.encodeAll(
      texts.map((text) => readable(text)),
      options.signal,
    );
    const space = { encoder: settings, probe, vocabulary: features === "embedding" ? null : fitVocabulary(texts) };
    const vectorOf = joiner(space);
    const vectors = texts.map((text, at) => vectorOf(text, embeddings[at]!));
    const width = probe.length + (space.vocabulary?.features.length ?? 0);
    const heads = await fitHeads(set, { vectors, width, passes: PASSES }, options);
    return { ...space, heads, trainedOn: set.trainedOn };
  });
}

/** The file holds the heads and the name of the sentence model, not that model's weights. */
export async function loadEmbedding(
  path: string,
  { name, model }: Pick<EmbeddingOptions, "name" | "model"> = {},
): Promise<SavableEngine> {
  const saved = await readModel<EmbeddingModel>(path, PROVIDER);
  const settings = { ...saved.encoder, model: model ?? saved.encoder.model };
  return engineWith(settings, name, async (_, probe) => {
    if (probe.length === saved.probe.length && cosine(probe, saved.probe) > SAME_WEIGHTS_COSINE) return saved;
    throw new SurelineError("identity", {
      place: path,
      problem: `it was trained on other embeddings than ${quoted(settings.model)} gives now.`,
      remedy: "Point `model` at the weights that it was trained with, or train it again.",
    });
  });
}

async function engineWith(
  settings: EncoderSettings,
  name: string | undefined,
  contentOf: (encoder: Encoder, probe: Float32Array) => Promise<EmbeddingModel>,
): Promise<SavableEngine> {
  const encoder = new Encoder(settings);
  try {
    const { embedding: probe } = await encoder.encode(PROBE);
    return trainedEngine(name ?? PROVIDER, encoder, await contentOf(encoder, probe));
  } catch (error) {
    await encoder.close();
    throw error;
  }
}

function trainedEngine(name: string, encoder: Encoder, content: EmbeddingModel): SavableEngine {
  const model = modelId(PROVIDER, content);
  const vectorOf = joiner(content);
  const answer = learnedAnswers(content.heads);
  const engine = defineEngine({
    name,
    info: { ...localInfo(PROVIDER, model), details: { encoder: content.encoder.model } },
    close: () => encoder.close(),
    async answer({ state, images, questions }) {
      if (images?.length) return IMAGES_UNSUPPORTED;
      const { embedding, truncated } = await encoder.encode(readable(state));
      const vector = vectorOf(state, embedding);
      const answers = answer(questions, (head) => probabilitiesOf(head, vector));
      return { model, answers, truncated: truncated || undefined };
    },
  });
  return { ...engine, trainedOn: content.trainedOn, save: (path) => writeModel(path, PROVIDER, content) };
}

/** The embedding's columns, then the n-grams' if any. Scaled so that the two together have a length of 1. */
function joiner({ probe, vocabulary }: Space): (state: State, embedding: Float32Array) => Vector {
  const dense = Int32Array.from(probe.keys());
  const ngramsOf = vocabulary && ngramVectoriser(vocabulary);
  const scaled = (value: number): number => value * Math.SQRT1_2;
  return (state, embedding) => {
    if (!ngramsOf) return { columns: dense, values: embedding.map(scaled) };
    const ngrams = ngramsOf(state);
    const columns = new Int32Array(dense.length + ngrams.columns.length);
    const values = new Float32Array(columns.length);
    columns.set(dense);
    columns.set(
      ngrams.columns.map((column) => dense.length + column),
      dense.length,
    );
    values.set(embedding);
    values.set(ngrams.values, dense.length);
    return { columns, values: values.map(scaled) };
  };
}
