import type { Engine } from "../../core/engine.js";
import { lazyEngine } from "../wrappers/lazy.js";
import { LEXICAL_INFO } from "./local-engine.js";
import type { trainMajority as TrainMajority } from "./majority.js";
import type { loadTfidf as LoadTfidf, trainTfidf as TrainTfidf } from "./tfidf.js";
import type { loadEmbedding as LoadEmbedding, trainEmbedding as TrainEmbedding } from "./trained-embedding.js";

export { type EmbeddingOptions, embedding } from "./embedding.js";
export type { TrainEmbeddingOptions } from "./trained-embedding.js";
export type { SavableEngine, TrainedEngine, TrainingCase, TrainingOptions } from "./training.js";

// Model code loads when it is first used.

/** Needs no labels: it picks the option whose name and description share the most with the state. */
export function lexical({ name = "lexical" }: { readonly name?: string } = {}): Engine {
  return lazyEngine(name, LEXICAL_INFO, async () => (await import("./lexical.js")).lexical({ name }));
}

/** Learns a calibrated linear model over word and character n-grams for each question that has labels. */
export const trainTfidf: typeof TrainTfidf = async (...args) => (await import("./tfidf.js")).trainTfidf(...args);

/** Reads what a `tfidf` engine's `save` wrote. */
export const loadTfidf: typeof LoadTfidf = async (...args) => (await import("./tfidf.js")).loadTfidf(...args);

/** Ignores the state, and answers with how often each label occurred. */
export const trainMajority: typeof TrainMajority = async (...args) =>
  (await import("./majority.js")).trainMajority(...args);

/** Learns a calibrated linear head over sentence embeddings for each question that has labels. */
export const trainEmbedding: typeof TrainEmbedding = async (...args) =>
  (await import("./trained-embedding.js")).trainEmbedding(...args);

/** Reads what a trained `embedding` engine's `save` wrote. */
export const loadEmbedding: typeof LoadEmbedding = async (...args) =>
  (await import("./trained-embedding.js")).loadEmbedding(...args);
