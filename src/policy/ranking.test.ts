import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratch } from "../../test/scratch.js";
import { bench } from "../bench/index.js";
import { failure } from "../core/answer.js";
import { defineEngine } from "../core/define-engine.js";
import { calibrate, gate, readLock, rerank } from "./index.js";

const questions = { memory: { type: "ranking", instructions: "Does it help?", k: 2 } } as const;

/** Query `n` has four candidates, of which number `n % 4` is relevant. */
const queries = (amount: number, from = 0) =>
  Array.from({ length: amount }, (_, at) => ({
    state: `secret query ${from + at}`,
    candidates: [0, 1, 2, 3].map((place) => ({
      text: `secret ${place === at % 4 ? "good" : "bad"} ${place}`,
      relevance: Number(place === at % 4),
    })),
  }));

function judge(model = "m1", fails = (_: string) => false) {
  return defineEngine({
    name: "judge",
    info: { model },
    answer: ({ state }) =>
      fails(state.candidate)
        ? { failure: failure("refused", "no", "No.") }
        : { model, answers: { memory: { probabilities: state.candidate.includes("good") ? [0.1, 0.9] : [0.8, 0.2] } } },
  });
}

async function calibrated(cases, settings = {}) {
  const folder = scratch();
  const [run, out] = [join(folder, "run"), join(folder, "lock.json")];
  const results = await bench({ cases, questions, engines: [judge()], out: run });
  const { policies } = await calibrate({ run, out, ...settings });
  return { run, out, results, policy: policies[0], lock: await readLock(out) };
}

describe("a ranking's figures", () => {
  it("match those worked out by hand, count queries, and store no text", async () => {
    const { run, results } = await calibrated(queries(4));
    expect(results).toMatchObject({ cases: 4, complete: true, results: [{ cases: 4, asked: 4, accuracy: 1 }] });
    const { ranking } = results.results[0];
    expect(ranking).toMatchObject({
      ndcg: 1,
      precision: 0.5,
      rerank_rate: 0.75,
      original: { mrr: 0.375, recall: 0.5 },
    });
    expect(ranking.original.ndcg).toBeCloseTo((1 + 1 / Math.log2(3)) / 4, 12);
    // Four right of four, by Wilson.
    expect(ranking.ndcg_interval[0]).toBeCloseTo(0.51, 2);
    for (const file of ["plan.jsonl", "results.json", `journal/${readdirSync(join(run, "journal"))[0]}`]) {
      expect(readFileSync(join(run, file), "utf8")).not.toContain("secret");
    }
  });

  it("gain nothing from a query with a failed answer", async () => {
    const engines = [judge("m1", (text) => text.includes("bad"))];
    const [result] = (await bench({ cases: queries(8), questions, engines, out: scratch() })).results;
    expect(result).toMatchObject({
      answered: 0,
      failures: { refused: 8 },
      ranking: { rerank_rate: 0, ndcg_gain: { difference: 0 } },
    });
  });

  it("are of whole queries under a limit", async () => {
    const results = await bench({ cases: queries(8), questions, engines: [judge()], out: scratch(), limit: 3 });
    expect(results).toMatchObject({ stopped: "limit", results: [{ cases: 3, planned_cases: 8, status: "partial" }] });
  });

  it("are the same from a table with a row for each candidate", async () => {
    const rows = [0, 1, 2, 3].flatMap((place) =>
      queries(4).map(({ state, candidates }) => [state, ...Object.values(candidates[place])]),
    );
    const path = join(scratch({ "cases.csv": `query,candidate,label\n${rows.join("\n")}` }), "cases.csv");
    const { results } = await bench({ cases: path, questions, engines: [judge()], out: scratch() });
    expect(results[0].ranking).toEqual((await calibrated(queries(4))).results.results[0].ranking);
  });

  it.each([
    [[{ text: "a", relevance: 1 }, "b"], "only some"],
    [[{ text: "a", relevence: 1 }], "unknown key"],
    [[{ text: "a", relevance: -1 }], "not a grade"],
    [
      [
        { id: 1, text: "a" },
        { id: 1, text: "b" },
      ],
      "same id",
    ],
    [undefined, "no candidates"],
  ])("are refused for candidates %j", async (candidates, problem) => {
    await expect(
      bench({ cases: [{ state: "q", candidates }], questions, engines: [judge()], out: scratch() }),
    ).rejects.toThrow(problem);
  });
});

describe("a ranking's gate", () => {
  it("is not passed on a few queries, however often each is repeated", async () => {
    const { policy } = await calibrated(Array(10).fill(queries(8)).flat());
    expect(policy).toMatchObject({ status: "advisory", cases: 8 });
    const enough = await calibrated(queries(8 + policy.labels_needed));
    expect(enough.policy.status).toBe("certified");
  });

  it("is only validated when the size of the gain is not tested", async () => {
    expect((await calibrated(queries(12))).policy.status).toBe("advisory");
    expect((await calibrated(queries(12), { method: "holdout" })).policy.status).toBe("validated");
  });
});

describe("rerank", () => {
  const request = {
    question: "memory",
    query: "q",
    candidates: [{ note: "bad 0" }, { note: "bad 1" }, { note: "good" }],
    text: ({ note }) => note,
  };

  it("reorders only while the policy holds", async () => {
    const { lock } = await calibrated(queries(60));
    const [a, b, c] = request.candidates;
    expect(await rerank(judge(), lock, request)).toMatchObject({
      reranked: true,
      reason: "certified",
      candidates: [c, a, b],
    });
    const kept = async (reason, engine, change = {}, held = lock) =>
      expect(await rerank(engine, held, { ...request, ...change })).toMatchObject({
        reranked: false,
        reason,
        candidates: [a, b, c],
      });
    await kept("model_changed", judge("m2"));
    await kept(
      "failure",
      judge("m1", (text) => text === "bad 1"),
    );
    await kept("question_changed", judge(), { wording: { instructions: "Is it new?" } });
    await kept("no_policy", { ...judge(), name: "other" });
    await kept("advisory", judge(), {}, (await calibrated(queries(4))).lock);
    const asked = {
      state: { query: "q", candidate: "good" },
      questions: { memory: { type: "noul", instructions: "Does it help?" } },
    } as const;
    expect((await gate(judge(), lock).decide(asked)).answers.memory.band).toBe("hand_over");
  });

  it("is what bench measures with a lock, which says when that is in-sample", async () => {
    const { out: lock } = await calibrated(queries(60));
    const measure = (cases, engine = judge()) => bench({ cases, questions, engines: [engine], out: scratch(), lock });
    const fresh = await measure(queries(8, 100));
    expect(fresh.applied).toMatchObject([
      { engine: "judge", in_sample: false, coverage: 1, false_decisions: 0, ranking: { ndcg: 1 } },
      { engine: "abstain", coverage: 0, abstentions: 8, ranking: { mrr: 0.375 } },
    ]);
    expect(fresh.warnings).toEqual([]);
    expect((await measure(queries(60))).warnings.join()).toContain("in-sample");
    expect((await measure(queries(30))).applied[0].in_sample).toBe(true);
    expect((await measure(queries(8, 100), judge("m2"))).applied[0]).toMatchObject({
      coverage: 0,
      ranking: { mrr: 0.375 },
    });
  });
});
