import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import type { Engine } from "../src/core/engine.js";
import type { Question } from "../src/core/question.js";
import { ece } from "../src/stats/calibration.js";
import { dataPath } from "./data.js";

export type Row = readonly [text: string, label: string];

export interface Labelled {
  readonly question: Question;
  readonly train: readonly Row[];
  readonly test: readonly Row[];
}

const read = (file: string): string => readFileSync(dataPath(`labelled/${file}`), "utf8");
const linesOf = (file: string): string[][] =>
  read(file)
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split("\t"));

function intents(train: readonly Row[], test: readonly Row[]): Labelled {
  return { question: { type: "choice", criteria: [...new Set(train.map(([, label]) => label))] }, train, test };
}

/** Every fourth distinct text is a test case. */
function quartered(question: Question, rows: readonly Row[]): Labelled {
  const distinct = [...new Map(rows)];
  return { question, train: distinct.filter((_, at) => at % 4 > 0), test: distinct.filter((_, at) => at % 4 === 0) };
}

export function banking77(): Labelled {
  const rowsOf = (part: string) => parse(read(`banking77/${part}.csv`), { from: 2 }) as unknown as Row[];
  return intents(rowsOf("train"), rowsOf("test"));
}

/** In scope only. */
export function clinc150(): Labelled {
  const { train, test } = JSON.parse(read("clinc150/data_full.json"));
  return intents(train, test);
}

export function smsSpam(): Labelled {
  return quartered(
    { type: "noul" },
    linesOf("sms-spam/sms.tsv").map(([label, text]) => [text!, String(label === "spam")]),
  );
}

/** The raters' mean, from -4 to 4, cut into five levels. */
export function amazonSentiment(): Labelled {
  const levelOf = (mean: number): string => String([-1.5, -0.5, 0.5, 1.5].filter((cut) => mean > cut).length);
  return quartered(
    { type: "score", criteria: ["very negative", "negative", "neutral", "positive", "very positive"] },
    linesOf("vader-amazon/amazonReviewSnippets_GroundTruth.txt").map(([, mean, text]) => [
      text!,
      levelOf(Number(mean)),
    ]),
  );
}

export function trainingCases({ question, train }: Labelled) {
  const questions = { label: question };
  return train.map(([state, expected]) => ({ state, questions, labels: { label: { expected } } }));
}

/** Asks about each test case in turn. */
export async function scoreOn(engine: Engine, { question, test }: Labelled) {
  const questions = { label: question };
  const probabilities: number[] = [];
  const hits: number[] = [];
  const started = performance.now();
  for (const [state, expected] of test) {
    const answer = (await engine.decide({ state, questions })).answers.label;
    if (!answer.ok) throw new Error(answer.message);
    probabilities.push(answer.probability!);
    hits.push(Number(String(answer.value) === expected));
  }
  const decideMs = (performance.now() - started) / test.length;
  return { accuracy: hits.filter(Boolean).length / hits.length, ece: ece(probabilities, hits)!, decideMs };
}
