import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, it } from "vitest";
import { normalised, replyHash } from "../src/bench/ab/turn.js";
import { bench, calibrate, defineEngine } from "../src/index.js";
import { sureline } from "../test/cli.js";
import { scratch } from "../test/scratch.js";
import { dataPath } from "./data.js";

const lines = (path: string) => readFileSync(dataPath(path), "utf8").trim().split(/\r?\n/);
const draw = (text: string) => Number.parseInt(hash("sha256", text).slice(0, 8), 16) / 2 ** 32;

it("ranks CodeSearchNet's candidates with trec_eval's figures", async () => {
  const queries = new Map<string, Map<string, number>>();
  for (const row of parse(readFileSync(dataPath("labelled/codesearchnet-relevance/annotationStore.csv")), {
    columns: true,
  })) {
    const query = `${row.Language}|${row.Query}`;
    const grades = queries.get(query) ?? new Map();
    // A link that was judged more than once keeps its first grade.
    if (!grades.has(row.GitHubUrl)) queries.set(query, grades.set(row.GitHubUrl, Number(row.Relevance)));
  }
  const cases = [...queries].map(([state, grades]) => ({
    state,
    candidates: [...grades].map(([text, relevance]) => ({ text, relevance })),
  }));
  // The data has links and no code, so the order under test comes from each link's hash.
  const engine = defineEngine({
    name: "hash",
    answer: ({ state: { candidate } }) => ({
      answers: { code: { probabilities: [1 - draw(candidate), draw(candidate)] } },
    }),
  });
  const { results } = await bench({
    cases,
    questions: { code: { type: "ranking", k: 3 } },
    engines: [engine],
    out: scratch(),
  });

  // From pytrec_eval-terrier 0.5.11 on the first three of each order, over the queries with a relevant link:
  // ndcg_cut_3, P_3, recall_3 and recip_rank. scikit-learn 1.9.1's ndcg_score agrees.
  const near = (ndcg: number, precision: number, recall: number, mrr: number) =>
    Object.fromEntries(
      Object.entries({ ndcg, precision, recall, mrr }).map(([name, value]) => [name, expect.closeTo(value, 12)]),
    );
  expect(results[0].labelled).toBe(513);
  expect(results[0].ranking).toMatchObject({
    ...near(0.6848485347265071, 0.6114359974009096, 0.6727273430489805, 0.8063677712800519),
    original: near(0.6754745123010906, 0.5971410006497726, 0.663929112905721, 0.8021442495126706),
  });
  expect(results[0].ranking.ndcg_gain.p_value).toBeGreaterThan(0.05);
});

it("certifies a spam guard on distinct messages, and it holds on others", async () => {
  const rows = lines("labelled/sms-spam/sms.tsv");
  const textOf = (row: string) => row.slice(row.indexOf("\t") + 1).trim();
  const third = (part: number) => rows.filter((row) => Math.floor(3 * draw(textOf(row))) === part);
  const folder = scratch(
    Object.fromEntries(["train", "fit", "fresh"].map((name, part) => [`${name}.tsv`, third(part).join("\n")])),
  );
  const lock = join(folder, "lock.json");
  const measure = (name: string, options = {}) =>
    bench({
      cases: { path: join(folder, `${name}.tsv`), state: 2, labels: 1, group: 2 },
      train: join(folder, "train.tsv"),
      questions: { spam: { type: "noul", yes_label: "spam" } },
      policies: { spam: { guard: { max_false_positive_rate: 0.01, min_recall: 0.85 } } },
      engines: ["tfidf"],
      out: join(folder, name),
      ...options,
    });
  const { results, run } = await measure("fit");
  expect(results[0].guard.f1).toBeGreaterThan(0.9);
  expect(readFileSync(join(run, "plan.jsonl"), "utf8")).not.toMatch(/\b(call|free|later)\b/i);

  const [policy] = (await calibrate({ run, out: lock })).policies;
  const distinct = new Set(third(1).map(textOf)).size;
  expect(distinct).toBeLessThan(third(1).length);
  expect(policy).toMatchObject({ status: "certified", unit: "group", cases: distinct });

  const [guarded, abstaining] = (await measure("fresh", { lock })).applied;
  expect(guarded.in_sample).toBe(false);
  expect(guarded.guard.specificity).toBeGreaterThan(0.99);
  expect(guarded.guard.recall).toBeGreaterThan(0.85);
  expect(abstaining.guard).toMatchObject({ recall: 0, specificity: 1, precision: null });
  expect((await measure("fit", { lock })).applied[0]).toMatchObject({ in_sample: true });
}, 60_000);

it("benchmarks and calibrates a score on VADER's review sentences, grouped by review", async () => {
  const cases = lines("labelled/vader-amazon/amazonReviewSnippets_GroundTruth.txt").map((line) => {
    const [id, rating, state] = line.split("\t");
    return { id, state, expected: Number(rating) <= -0.5 ? 0 : Number(rating) < 0.5 ? 1 : 2, group: id.split("_")[0] };
  });
  const questions = { tone: { type: "score", criteria: ["negative", "neutral", "positive"] } } as const;
  const out = scratch();
  const { results, comparisons } = await bench({
    cases,
    train: { share: 0.5 },
    questions,
    engines: ["tfidf", "majority"],
    out,
  });
  expect(comparisons).toMatchObject([{ a: "tfidf", tie: false }]);
  expect(results[0].spearman).toBeGreaterThan(0.4);
  const [policy] = (await calibrate({ run: out, out: join(out, "lock.json"), maxError: 0.4 })).policies;
  expect(policy).toMatchObject({ status: "certified", unit: "group" });
  expect(policy.cases).toBeLessThan(results[0].cases / 5);
}, 60_000);

it("gives OpenKyrozen's published summary from its rows", async () => {
  const path = dataPath("peers/openkyrozen/system_one_2026-09-29_fullturn_jev_deepseek.json");
  const published = JSON.parse(readFileSync(path, "utf8"));
  const ours = (await sureline(["ab", "--from", path, "--json"])).json();
  for (const [side, name] of Object.entries({ off: "off", on: "jev" })) {
    const { median_ms, p95_ms, llm_tokens, median_decision_ms, provider_errors, ...alike } = published.summary[name];
    expect(ours[side]).toMatchObject({
      ...alike,
      latency_ms: { p50: expect.closeTo(median_ms, 1), p95: p95_ms },
      tokens: llm_tokens,
      decision_ms: expect.closeTo(median_decision_ms, 1),
      errors: provider_errors,
    });
  }
  expect(ours.speedup).toBeCloseTo(published.speedup, 3);
  expect(ours.warnings.join()).toContain("Every decision fell back");
  expect(replyHash(normalised(" 56\n"))).toBe(published.rows[0].answer_hash);
});
