import { isCandidateState } from "../../core/candidate.js";
import { defineEngine } from "../../core/define-engine.js";
import type { Engine } from "../../core/engine.js";
import { textOf } from "../../core/json.js";
import type { PreparedQuestion } from "../../core/prepare.js";
import { readAnswers } from "../dialects/dialect.js";
import { modestProbabilities } from "./doubt.js";
import { featuresOf } from "./features.js";
import { IMAGES_UNSUPPORTED, LEXICAL_INFO } from "./local-engine.js";
import { optionTexts } from "./option-texts.js";
import { fitVocabulary, vectoriser, type Weighting } from "./vocabulary.js";
import { scoreInto, WeightsBuilder } from "./weights.js";

/** Punctuation and very short character n-grams are left out: they match any text. */
const WEIGHTING: Weighting = {
  blocks: [{ share: 1, kinds: { word: 1, bigram: 0.5, longGram: 1 } }],
  rarity: (count, texts) => Math.log((texts + 1) / (count + 0.5)) ** 0.7,
};
/** About the gap in cosine at which the best option becomes as likely as all the others together. */
const TELLING_GAP = 0.25;

/** A candidate this near its query is as likely to fit as not. */
const EVEN_ODDS_COSINE = 0.25;

type Matcher = (features: readonly number[]) => Float64Array;

/** Needs no labels: it picks the option whose name and description are nearest the state by n-gram cosine. */
export function lexical({ name = "lexical" }: { readonly name?: string } = {}): Engine {
  const matchers = new WeakMap<PreparedQuestion, Matcher>();
  return defineEngine({
    name,
    info: LEXICAL_INFO,
    answer({ state, images, questions }) {
      if (images?.length) return IMAGES_UNSUPPORTED;
      const features = featuresOf(state);
      const answers = readAnswers(questions, (question) => {
        if (question.type === "noul" && isCandidateState(state)) {
          const [cosine] = matcherOf([textOf(state.candidate)])(featuresOf(textOf(state.query)));
          return { probabilities: modestProbabilities(Float64Array.of(EVEN_ODDS_COSINE, cosine!), TELLING_GAP) };
        }
        if (!matchers.has(question)) matchers.set(question, matcherOf(optionTexts(question)));
        return { probabilities: modestProbabilities(matchers.get(question)!(features), TELLING_GAP) };
      });
      return { model: LEXICAL_INFO.model, answers };
    },
  });
}

function matcherOf(texts: readonly string[]): Matcher {
  const vocabulary = fitVocabulary(texts);
  const vectorOf = vectoriser(vocabulary, WEIGHTING);
  const index = new WeightsBuilder(vocabulary.features.length, texts.length);
  for (const [option, text] of texts.entries()) index.add(vectorOf(featuresOf(text)), [option], [1]);
  return (features) => scoreInto(new Float64Array(texts.length), index.weights, vectorOf(features));
}
