import type { State } from "../../core/question.js";
import { featuresOf } from "./features.js";
import { type Vocabulary, vectoriser, type Weighting } from "./vocabulary.js";
import type { Vector } from "./weights.js";

/** Chosen on held-out parts of the Banking77 and CLINC150 training sets. */
const WEIGHTING: Weighting = {
  blocks: [
    { share: 0.5, kinds: { word: 1, symbol: 1, bigram: 0.6, pair: 0.4 } },
    { share: 0.5, kinds: { shortGram: 1, longGram: 1 } },
    { share: 0.25, kinds: { field: 1 } },
  ],
  rarity: (count, texts) => (1 + Math.log((texts + 1) / (count + 1))) ** 0.6,
};

/** The vectors that heads learn from. */
export function ngramVectoriser(vocabulary: Vocabulary): (state: State) => Vector {
  const vectorOf = vectoriser(vocabulary, WEIGHTING);
  return (state) => vectorOf(featuresOf(state));
}
