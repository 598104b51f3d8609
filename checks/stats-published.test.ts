import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { describe, expect, it } from "vitest";
import { cohenKappa, spearman } from "../src/stats/agreement.js";
import { ece } from "../src/stats/calibration.js";
import { auroc } from "../src/stats/classification.js";
import { testNonInferiority } from "../src/stats/noninferiority.js";
import { comparePaired } from "../src/stats/paired.js";
import { mean, median } from "../src/stats/quantile.js";
import { rankingMetrics, rankOrder } from "../src/stats/ranking.js";
import { dataPath } from "./data.js";
import { readPopulation } from "./population.js";

const readLines = (path) =>
  readFileSync(dataPath(path), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const readCsv = (path) => parse(readFileSync(dataPath(path)), { columns: true });

describe("three engines as judges", () => {
  const expected = new Map(
    readLines("recorded/three-engines-judge/judge.jsonl").map((item) => [item.id, item.expected]),
  );
  const answers = (engine) =>
    readLines(`recorded/three-engines-judge/${engine}.jsonl`).sort((a, b) => a.case_id.localeCompare(b.case_id));
  const hits = (engine) => answers(engine).map((row) => Number(row.answer === expected.get(row.case_id)));

  it.each([
    ["jev", 0.07999596, 228.63],
    ["openai", 0.11653333, 214.18],
    ["laya", 0.25177231, 23.33],
  ])("reproduces the ECE and median latency of %s", (engine, published, latency) => {
    expect(
      ece(
        answers(engine).map((row) => row.probabilities[row.answer]),
        hits(engine),
      ),
    ).toBeCloseTo(published, 7);
    expect(median(answers(engine).map((row) => row.latency_ms))).toBeCloseTo(latency, 2);
  });

  it("reproduces the McNemar test of Jev against OpenAI", () => {
    expect(comparePaired(hits("jev"), hits("openai"))).toMatchObject({
      onlyA: 18,
      onlyB: 5,
      pValue: expect.closeTo(0.010622, 6),
    });
  });
});

describe("image classifiers", () => {
  it.each([
    ["resnet101", 4.91],
    ["efficientnet_b1", 10],
    ["gluon_senet154", 5.06],
    ["probs_densenet40_c10_logits", 5.5],
    ["probs_resnet110_c10_logits", 4.75],
  ])("reproduces the ECE of %s", (file, published) => {
    const { scores, correct } = readPopulation(file);
    expect(100 * ece(scores, correct.map(Number))).toBeCloseTo(published, 2);
  });

  // scikit-learn 1.9: roc_auc_score and cohen_kappa_score. scipy 1.17: spearmanr and binomtest.
  it("matches scikit-learn and scipy on 50,000 rows", () => {
    const [a, b] = ["resnet101", "efficientnet_b1"].map(readPopulation);
    expect(auroc(a.scores, a.correct.map(Number))).toBeCloseTo(0.8676282064485832, 12);
    expect(spearman(a.scores, b.scores)).toBeCloseTo(0.5830104664235954, 12);
    expect(cohenKappa(a.predicted, b.predicted, "none")).toBeCloseTo(0.8216785005974924, 12);
    expect(comparePaired(a.correct.map(Number), b.correct.map(Number)).pValue / 1.19962747499863e-18).toBeCloseTo(1, 8);
  });
});

describe("upgrades", () => {
  it("passes Jev against its own rerun, either way round", () => {
    const hits = readLines("recorded/jev-banking77-rerun/x-repeat.jsonl").map((row) => Number(row.correct));
    const [first, second] = [hits.slice(0, 300), hits.slice(300)];
    expect([testNonInferiority(second, first).verdict, testNonInferiority(first, second).verdict]).toEqual([
      "pass",
      "pass",
    ]);
  });

  it("fails GPT-4 and passes GPT-3.5 from March to June 2023", () => {
    const rows = readCsv("recorded/llmdrift-prime/PRIME_FULL_EVAL.csv").sort((a, b) => a.id - b.id);
    const isRight = (row) => {
      const words = row.answer
        .toLowerCase()
        .split(/[\s,.]+/)
        .map((word) => `[${word}]`)
        .join("");
      return ["yes", "no"].find((word) => words.includes(`[${word}]`)) === row.ref_answer.toLowerCase();
    };
    const hits = (model) => rows.filter((row) => row.model.endsWith(model)).map((row) => Number(isRight(row)));
    expect(testNonInferiority(hits("gpt-4-0613"), hits("gpt-4-0314"))).toMatchObject({
      verdict: "fail",
      difference: -0.329,
    });
    expect(testNonInferiority(hits("turbo-0613"), hits("turbo-0301"))).toMatchObject({
      verdict: "pass",
      difference: 0.266,
    });
  });
});

// trec_eval, through pytrec_eval: each link's first judgement, shortest link first, on queries with a relevant link.
it.each([
  [
    3,
    {
      precision: 0.6198830409356719,
      recall: 0.6850142331136487,
      reciprocalRank: 0.8291098115659515,
      ndcg: 0.7090778573175618,
    },
  ],
  [10, { precision: 0.36335282651072087, recall: 1, reciprocalRank: 0.8377355425601036, ndcg: 0.8248057179594364 }],
])("matches trec_eval at %d on CodeSearchNet", (k, expected) => {
  const queries = new Map();
  for (const { Language, Query, GitHubUrl, Relevance } of readCsv(
    "labelled/codesearchnet-relevance/annotationStore.csv",
  )) {
    const links = queries.get(Language + Query) ?? new Map();
    queries.set(Language + Query, links.set(GitHubUrl, links.get(GitHubUrl) ?? Number(Relevance)));
  }
  const scored = [...queries.values()]
    .map((links) => {
      const gains = [...links.values()];
      return rankingMetrics(
        rankOrder([...links.keys()].map((link) => -link.length)).map((at) => gains[at]),
        k,
      );
    })
    .filter(({ ndcg }) => ndcg !== null);
  expect(scored).toHaveLength(513);
  for (const [name, value] of Object.entries(expected))
    expect(mean(scored.map((query) => query[name]))).toBeCloseTo(value, 12);
});
