import { combine, fitConditionalLogit, type LogitChoice, type Prior, softmax } from "../../stats/conditional-logit.js";
import { withDoubt } from "./doubt.js";
import { frequencies, type Task } from "./training.js";

/** Turns a linear model's scores into probabilities: temperature scaling, with a few more terms. */
export interface Link {
  /** The outcomes are levels, so evidence for one is evidence for its neighbours. */
  readonly ordered: boolean;
  readonly logFrequencies: Float64Array;
  /** One for each of `signalsOf`. The first is the inverse of a temperature. */
  readonly coefficients: readonly number[];
  /** The share of probability spread evenly: for labels that look random, and for having few labels to go by. */
  readonly doubt: number;
}

/** A case as scored by a model that never saw it, with the label frequencies that this model saw. */
export interface HeldOut {
  readonly scores: Float64Array;
  readonly logFrequencies: Float64Array;
  readonly truth: number;
}

// Means and deviations matter only where labels are few. The bounds keep a higher score from lowering a probability.
const SCORE: Prior = { mean: 2, deviation: 3, least: 0.25 };
const BEND: Prior = { mean: 0, deviation: 4, least: 0 };
const FREQUENCY: Prior = { mean: 0.5, deviation: 0.5 };
const ORDER: Prior = { mean: 0, deviation: 5 };

function signalsOf(ordered: boolean, scores: Float64Array, logFrequencies: Float64Array): Float64Array[] {
  // Under a hinge loss, a gap between two scores says more near zero than far from it.
  const bent = new Float64Array(scores.length);
  for (let at = 0; at < scores.length; at++) bent[at] = scores[at]! / (1 + 2 * Math.abs(scores[at]!));
  if (!ordered) return [scores, bent, logFrequencies];
  // The three terms of a bell curve over the scale, from -1 to 1, whose centre moves with where the scores lean.
  const places = scores.map((_, level) => (2 * level) / (scores.length - 1) - 1);
  const lean = scores.reduce((sum, score, level) => sum + score * places[level]!, 0);
  return [scores, bent, logFrequencies, places.map((place) => place * lean), places, places.map((place) => place ** 2)];
}

export function linkProbabilities(link: Link, scores: Float64Array): Float64Array {
  const { ordered, logFrequencies, coefficients, doubt } = link;
  return withDoubt(softmax(combine(signalsOf(ordered, scores, logFrequencies), coefficients)), doubt);
}

/** The link that best explains the held-out labels. */
export function fitLink(task: Task, heldOut: readonly HeldOut[], distinctStates: number): Link {
  const { type, outcomes } = task.question;
  const ordered = type === "score" && outcomes.length > 2;
  const priors = [SCORE, BEND, FREQUENCY, ...(ordered ? [ORDER, ORDER, ORDER] : [])];
  const choices = heldOut.map(({ scores, logFrequencies, truth }) => ({
    signals: signalsOf(ordered, scores, logFrequencies),
    truth,
  }));
  const { coefficients, noise } = fitWithNoise(choices, priors, 1 / outcomes.length);
  // With two outcomes this is Laplace's rule: n right out of n shows no more than (n + 1) / (n + 2).
  const doubt = Math.max(noise, 2 / (distinctStates + 2));
  return { ordered, logFrequencies: frequencies(task).map(Math.log), coefficients, doubt };
}

const NOISE_ROUNDS = 12;
const NOISE_SETTLED = 0.002;
const MOST_NOISE = 0.9;

/**
 * Takes a share of the labels, `noise`, to be drawn at random, and fits by expectation-maximisation. Without it, a
 * few wrong labels would flatten every distribution.
 */
function fitWithNoise(
  choices: readonly LogitChoice[],
  priors: readonly Prior[],
  chance: number,
): { coefficients: number[]; noise: number } {
  let coefficients = fitConditionalLogit(choices, priors);
  for (let round = 1, before = 0; ; round++) {
    const ofTruths = choices.map(({ signals, truth }) => softmax(combine(signals, coefficients))[truth]!);
    const noise = likeliestNoise(ofTruths, chance);
    if (round === NOISE_ROUNDS || Math.abs(noise - before) < NOISE_SETTLED) return { coefficients, noise };
    const weighted = choices.map((choice, at) => {
      const explained = (1 - noise) * ofTruths[at]!;
      return { ...choice, weight: explained / (explained + noise * chance) };
    });
    coefficients = fitConditionalLogit(weighted, priors, coefficients);
    before = noise;
  }
}

/** The likelihood is concave in the noise, so bisect on its slope. */
function likeliestNoise(ofTruths: readonly number[], chance: number): number {
  let [low, high] = [0, MOST_NOISE];
  while (high - low > 1e-5) {
    const noise = (low + high) / 2;
    const slope = ofTruths.reduce((sum, p) => sum + (chance - p) / ((1 - noise) * p + noise * chance), 0);
    if (slope > 0) low = noise;
    else high = noise;
  }
  return high;
}
