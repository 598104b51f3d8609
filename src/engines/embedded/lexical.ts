import { defineEngine } from "../../core/define-engine.js";
import type { Engine } from "../../core/engine.js";
import { textOf } from "../../core/json.js";
import { FREE } from "../../core/price.js";
import { softmax } from "../../stats/temperature.js";
import { TEXT_ONLY } from "./training.js";
import { fitVocabulary, vectoriser } from "./vocabulary.js";

const MODEL = "lexical-1";

/** Needs no labels: it picks the option whose name and description share the most n-grams with the state. */
export function lexical({ name = "lexical" }: { name?: string } = {}): Engine {
  return defineEngine({
    name,
    info: { provider: "lexical", model: MODEL, version: MODEL, price: FREE },
    answer({ state, images, questions }) {
      if (images?.length) return { failure: TEXT_ONLY, sent: false };
      const answers = questions.map(({ id, type, outcomes, descriptions }) => {
        const names = outcomes.map((outcome) => outcome.replace(/_|(?<=\p{Ll})(?=\p{Lu})/gu, " "));
        const texts = descriptions.map((text, at) => `${type === "choice" ? names[at] : ""}\n${textOf(text)}`);
        const vectorOf = vectoriser(fitVocabulary(texts));
        const { columns, values } = vectorOf(state);
        const asked = new Map(Array.from(columns, (column, at) => [column, values[at]!]));
        const cosines = Float64Array.from(texts.map(vectorOf), (option) =>
          option.columns.reduce((sum, column, at) => sum + option.values[at]! * (asked.get(column) ?? 0), 0),
        );
        return [id, { probabilities: softmax(cosines, 0.15) }];
      });
      return { model: MODEL, answers: Object.fromEntries(answers) };
    },
  });
}
