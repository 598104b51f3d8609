import { failure } from "../../core/answer.js";
import type { Reply } from "../../core/define-engine.js";
import type { EngineInfo } from "../../core/engine.js";
import type { PreparedQuestion } from "../../core/prepare.js";
import { FREE } from "../../core/price.js";
import { readAnswers } from "../dialects/dialect.js";

export function localInfo(provider: string, model: string): EngineInfo {
  return { provider, model, version: model, price: FREE, remote: false };
}

/** `lexical` has no weights: the number changes when its method does. */
export const LEXICAL_INFO: EngineInfo = localInfo("lexical", "lexical-1");

export const IMAGES_UNSUPPORTED: Reply = {
  sent: false,
  failure: failure(
    "unsupported",
    "images",
    "This engine reads only text. Leave the images out, or use an engine that takes them.",
  ),
};

const UNTRAINED = failure(
  "unsupported",
  "untrained_question",
  "The model has no labels for this question with this wording and these options in this order. Ask it as it was " +
    "trained, with `eligible` to narrow a choice, or train again.",
);

/** What was learned for one task. */
export interface Learned {
  readonly key: string;
  readonly outcomes: readonly string[];
}

/** Answers from what was learned for each question, over its eligible outcomes. */
export function learnedAnswers<Item extends Learned>(
  items: readonly Item[],
): (questions: readonly PreparedQuestion[], probabilitiesOf: (item: Item) => Float64Array) => Reply["answers"] {
  const byKey = new Map(items.map((item) => [item.key, item]));
  return (questions, probabilitiesOf) =>
    readAnswers(questions, ({ id, hash, outcomes, positions }) => {
      const item = byKey.get(`${hash} ${id}`) ?? byKey.get(hash);
      if (!item) return UNTRAINED;
      const probabilities = probabilitiesOf(item);
      if (outcomes.length === item.outcomes.length) return { probabilities };
      const eligible = probabilities.filter((_, at) => positions.has(item.outcomes[at]!));
      const sum = eligible.reduce((total, probability) => total + probability, 0);
      return { probabilities: eligible.map((probability) => probability / sum) };
    });
}
