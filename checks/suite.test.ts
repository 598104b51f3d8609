import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { prepareQuestions } from "../src/core/prepare.js";
import { loadSuite, type Suite } from "../src/suite/load.js";
import { predictionsEngine } from "../src/suite/predictions.js";
import { dataPath } from "./data.js";

const optionsOf = (suite: Suite) => prepareQuestions(suite.questions)[0].outcomes;
const count = (suite: Suite, id: string, outcome: string) =>
  suite.cases.filter(({ labels }) => labels[id]?.expected === outcome).length;

async function rightAnswers(suite: Suite, id: string): Promise<number> {
  const [[name, settings]] = suite.engines;
  const engine = await predictionsEngine(name, settings, suite);
  let right = 0;
  for (const item of suite.cases) {
    const answer = (await engine.decide({ state: "", questions: item.questions, caseId: item.id })).answers[id];
    if (answer.ok && String(answer.value) === item.labels[id].expected) right++;
  }
  return right;
}

describe("public data sets load by mapping alone", () => {
  it("Banking77, with its irregular labels", async () => {
    const suite = await loadSuite(dataPath("labelled/banking77/test.csv"), {
      train: dataPath("labelled/banking77/train.csv"),
    });
    const published = JSON.parse(readFileSync(dataPath("labelled/banking77/categories.json"), "utf8"));
    expect([suite.cases.length, suite.train?.length]).toEqual([3080, 10_003]);
    expect([...optionsOf(suite)].sort()).toEqual(published.sort());
    expect([...suite.cases, ...suite.train!].filter(({ state }) => String(state).includes("\n"))).toHaveLength(13);
    expect(suite.warnings).toEqual([]);
  });

  it("the SMS spam collection, whose quotes are text", async () => {
    const path = dataPath("labelled/sms-spam/sms.tsv");
    const questions = { spam: { type: "noul", yes_label: "spam" } } as const;
    const suite = await loadSuite({ cases: { path, state: 2, labels: { spam: 1 } }, questions });
    expect([count(suite, "spam", "false"), count(suite, "spam", "true")]).toEqual([4827, 747]);
    expect(suite.cases.filter(({ state }) => String(state).includes('"'))).toHaveLength(145);

    const bare = await loadSuite(path);
    expect(bare.cases.map(({ state }) => state)).toEqual(suite.cases.map(({ state }) => state));
    expect(optionsOf(bare)).toEqual(["ham", "spam"]);

    const halves = await loadSuite({ cases: { path, state: 2, labels: 1 }, train: { share: 0.5 }, questions });
    const seen = new Set(halves.train?.map(({ state }) => state));
    expect(halves.cases.filter(({ state }) => seen.has(state))).toEqual([]);
  });

  it("CLINC150, from the arrays of one JSON file", async () => {
    const path = dataPath("labelled/clinc150/data_full.json");
    const suite = await loadSuite({
      cases: { path, key: ["test", "oos_test"], state: 1, labels: { intent: 2 } },
      train: { key: ["train", "oos_train"] },
    });
    expect([suite.cases.length, suite.train?.length, optionsOf(suite).length]).toEqual([5500, 15_100, 151]);
    expect(count(suite, "intent", "oos")).toBe(1000);
  });

  it("VADER's Amazon reviews, whose mean ratings are not levels", async () => {
    const path = dataPath("labelled/vader-amazon/amazonReviewSnippets_GroundTruth.txt");
    const criteria = Array.from({ length: 9 }, (_, level) => `rating ${level - 4}`);
    const questions = { tone: { type: "score", criteria, first_level: -4 } } as const;
    const suite = await loadSuite({ cases: { path, id: 1, state: 3, labels: {} }, questions });
    expect(suite.cases).toHaveLength(3708);
    expect(suite.cases[0].id).toBe("1_1");
    await expect(loadSuite({ cases: { path, id: 1, state: 3, labels: 2 }, questions })).rejects.toThrow(
      /line 1, column 2: "-0.9" is not a level of "tone".*from -4 to 4/,
    );
  });

  it("the cases of Mastering Jev", async () => {
    const path = dataPath("peers/mastering-jev/labeled_cases.jsonl");
    const rows = readFileSync(path, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const { cases } = await loadSuite({ cases: { path, state: "payload" }, questions: { team: { type: "choice" } } });
    expect(cases.map(({ id, kind, state, labels }) => [id, kind, state, labels.team.acceptable.toSorted()])).toEqual(
      rows.map(({ id, kind, payload, acceptable }) => [id, kind, payload, acceptable.toSorted()]),
    );
  });
});

describe("recorded answers give their published accuracy", () => {
  it("ResNet-101 on ImageNet", async () => {
    const path = dataPath("recorded/imagenet-cifar-top1/resnet101.csv");
    const suite = await loadSuite({
      cases: { path, labels: { class: "true_label" } },
      engines: { old: { provider: "predictions", path, columns: { answer: "pred_label", probability: "confidence" } } },
    });
    expect(optionsOf(suite)).toEqual(Array.from({ length: 1000 }, (_, at) => String(at)));
    expect((await rightAnswers(suite, "class")) / 50_000).toBe(0.77374);
  });

  it.each([
    ["jev", 121],
    ["openai", 108],
    ["laya", 41],
  ])("%s as a judge, on a scale from 1", async (engine, right) => {
    const suite = await loadSuite({
      cases: dataPath("recorded/three-engines-judge/judge.jsonl"),
      questions: { quality: { type: "score", criteria: ["a", "b", "c", "d", "e"], first_level: 1 } },
      engines: { old: { provider: "predictions", path: dataPath(`recorded/three-engines-judge/${engine}.jsonl`) } },
    });
    expect(await rightAnswers(suite, "quality")).toBe(right);
  });
});
