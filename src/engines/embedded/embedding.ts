import { failure } from "../../core/answer.js";
import { isCandidateState } from "../../core/candidate.js";
import { defineEngine } from "../../core/define-engine.js";
import type { Engine } from "../../core/engine.js";
import { usageError } from "../../core/errors.js";
import { hashOf } from "../../core/identity.js";
import { type Json, textOf } from "../../core/json.js";
import { quoted, suggest } from "../../core/nearest.js";
import type { PreparedQuestion } from "../../core/prepare.js";
import { readAnswers } from "../dialects/dialect.js";
import { modestProbabilities } from "./doubt.js";
import { Encoder, type EncoderSettings } from "./encoder.js";
import { IMAGES_UNSUPPORTED, localInfo } from "./local-engine.js";
import { optionTexts } from "./option-texts.js";
import type { Pooling } from "./transformers.js";

export interface EmbeddingOptions {
  readonly name?: string;
  /** A sentence-embedding model in ONNX form: its name on the Hugging Face Hub, or a folder. */
  readonly model?: string;
  /** How the model's token vectors become one. Its model card says which it was trained with. */
  readonly pooling?: Pooling;
}

export const PROVIDER = "embedding";
const DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2";
/** About the gap in cosine at which the best option becomes as likely as all the others together. */
const TELLING_GAP = 0.2;
/** A candidate this near its query is as likely to fit as not. */
const EVEN_ODDS_COSINE = 0.3;

const UNDESCRIBED = failure(
  "unsupported",
  "no_descriptions",
  "Without labels, this engine needs a description of every outcome. Give the question `criteria` for each.",
);

export function encoderSettings({ model = DEFAULT_MODEL, pooling = "mean" }: EmbeddingOptions): EncoderSettings {
  return { model, pooling: oneOf("pooling", pooling, ["mean", "cls"]) };
}

export function oneOf<Value extends string>(setting: string, value: Value, allowed: readonly Value[]): Value {
  if (allowed.includes(value)) return value;
  throw usageError(PROVIDER, `\`${setting}\` cannot be ${quoted(String(value))}.`, suggest(String(value), allowed));
}

/** Needs no labels: it picks the option whose name and description are nearest the state in meaning. */
export function embedding(options: EmbeddingOptions = {}): Engine {
  const settings = encoderSettings(options);
  const encoder = new Encoder(settings);
  const known = new WeakMap<PreparedQuestion, readonly Float32Array[] | null>();
  return defineEngine({
    name: options.name ?? PROVIDER,
    info: { ...localInfo(PROVIDER, settings.model), version: hashOf(settings) },
    ready: () => encoder.ready(),
    close: () => encoder.close(),
    async answer({ state, images, questions }, { signal }) {
      if (images?.length) return IMAGES_UNSUPPORTED;
      for (const question of questions) {
        if (known.has(question)) continue;
        const texts = optionTexts(question);
        known.set(question, texts.includes("") ? null : await encoder.encodeAll(texts, signal));
      }
      const ranks = isCandidateState(state) && questions.some(({ type }) => type === "noul");
      const pair = ranks ? await compare(encoder, state) : undefined;
      const needsState = !pair || questions.some(({ type }) => type !== "noul");
      const whole = needsState ? await encoder.encode(readable(state)) : undefined;
      const answers = readAnswers(questions, (question) => {
        if (pair && question.type === "noul") return { probabilities: pair.probabilities };
        const described = known.get(question);
        if (!described) return UNDESCRIBED;
        const cosines = Float64Array.from(described, (option) => cosine(option, whole!.embedding));
        return { probabilities: modestProbabilities(cosines, TELLING_GAP) };
      });
      return { model: settings.model, answers, truncated: whole?.truncated || pair?.truncated || undefined };
    },
  });
}

/** A ranking's noul asks whether a candidate fits a query, which its criteria cannot tell. */
async function compare(
  encoder: Encoder,
  state: { readonly query?: Json; readonly candidate?: Json },
): Promise<{ probabilities: Float64Array; truncated: boolean }> {
  const query = await encoder.encode(readable(state.query));
  const candidate = await encoder.encode(readable(state.candidate));
  const cosines = Float64Array.of(EVEN_ODDS_COSINE, cosine(query.embedding, candidate.embedding));
  return {
    probabilities: modestProbabilities(cosines, TELLING_GAP),
    truncated: query.truncated || candidate.truncated,
  };
}

/** Of vectors of length 1. */
export function cosine(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at]! * b[at]!;
  return sum;
}

/** A state as text. A number or a boolean keeps its key, without which it would mean nothing. */
export function readable(value: Json | undefined, key?: string): string {
  if (typeof value !== "object" || value === null) {
    return key === undefined || typeof value === "string" || value == null ? textOf(value) : `${key}: ${value}`;
  }
  const lines = Object.entries(value).map(([name, item]) => readable(item, Array.isArray(value) ? key : name));
  return lines.filter(Boolean).join("\n");
}
