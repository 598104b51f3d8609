import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Engine } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { embedding, loadEmbedding, trainEmbedding } from "../engines/embedded/index.js";
import type { Learner } from "../engines/embedded/training.js";
import type { BuildContext } from "./builders.js";
import type { EngineSettings } from "./engine-settings.js";
import { learnedEngine } from "./training.js";

/** A saved model, one that learns from the suite's labels, or one that goes by the options' descriptions alone. */
export function embeddingEngine(
  name: string,
  settings: EngineSettings,
  context: BuildContext,
): Engine | Promise<Engine> {
  const { suite } = context;
  const { path, features, pooling } = settings;
  const folder = settings.model === undefined ? undefined : resolve(suite.folder, settings.model);
  const model =
    folder !== undefined && (settings.model!.startsWith(".") || existsSync(folder)) ? folder : settings.model;
  if (path !== undefined) {
    if (features === undefined && pooling === undefined)
      return loadEmbedding(resolve(suite.folder, path), { name, model });
    throw usageError(
      `engine ${name}`,
      "a saved model has its own `features` and `pooling`.",
      "Remove them, or `path`.",
    );
  }
  if (features === "descriptions") return embedding({ name, model, pooling });
  if (features === undefined && !(suite.train ?? suite.cases).some(({ labels }) => Object.keys(labels).length > 0)) {
    context.assumptions.add(`There are no labels, so ${name} answers from the options' descriptions alone.`);
    return embedding({ name, model, pooling });
  }
  const learn: Learner = (cases, options) => trainEmbedding(cases, { ...options, model, pooling, features });
  return learnedEngine(name, settings, learn, context);
}
