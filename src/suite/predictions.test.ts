import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { jsonl, scratch } from "../../test/scratch.js";
import { bench } from "../bench/index.js";
import { prepareQuestions } from "../core/prepare.js";
import { loadSuite } from "./load.js";
import { predictionsEngine } from "./predictions.js";

const CHOICE = { q: { type: "choice", criteria: ["a", "b", "c"] } };
const CASES = "id,label\nx,a\ny,b\n";

async function replay(
  predictions: string,
  { columns = {}, cases = CASES, questions = CHOICE, ...rest }: Record<string, unknown> = {},
) {
  const path = predictions.startsWith("{") ? "p.jsonl" : "p.csv";
  const config = { cases: "c.txt", questions, engines: { old: { provider: "predictions", path, columns } }, ...rest };
  const folder = scratch({ "s.json": JSON.stringify(config), "c.txt": cases as string, [path]: predictions });
  const suite = await loadSuite(join(folder, "s.json"));
  const engine = await predictionsEngine("old", suite.engines.get("old")!, suite);
  const decisions = await Promise.all(
    suite.cases.map(({ id, questions, eligible }) => engine.decide({ state: "", questions, eligible, caseId: id })),
  );
  const results = decisions.flatMap(({ answers }) => Object.values(answers));
  const brief = results.map((result) => (result.ok ? [result.value, result.probability] : result.kind));
  return { suite, engine, decisions, results, brief };
}

describe("predictions", () => {
  it("join by id, with a missing row unavailable and a stray answer invalid", async () => {
    const cases = `${CASES}z,c\nw,c\n`;
    const { brief } = await replay("case_id,answer,probability\ny, B,0.7\nx,d,0.9\nw,,\nother,a,1\n", { cases });
    expect(brief).toEqual(["invalid", ["b", 0.7], "unavailable", "invalid"]);
  });

  it("join by position, with latency and cost unknown", async () => {
    const { brief, decisions } = await replay("guess,confidence\na,0.5\nc,0.25\n", { columns: { answer: "guess" } });
    expect(brief).toEqual([
      ["a", null],
      ["c", null],
    ]);
    expect(decisions[0]).toMatchObject({ latencyMs: null, costUsd: null });
  });

  it("keep their position when a share of the cases is held out", async () => {
    const labels = [..."abcabcab"].join("\n");
    const { suite, brief } = await replay(`answer\n${labels}`, { cases: `label\n${labels}`, train: { share: 0.5 } });
    expect(brief).toEqual(suite.cases.map((item) => [item.labels.q.expected, null]));
    expect(brief).toHaveLength(4);
  });

  it("do not take a data frame's row numbers for the positions of cases", async () => {
    const [predictions, cases] = ["id,answer\n0,a\n1,b\n", "label\na\nb\n"];
    expect((await replay(predictions, { cases })).brief).toEqual([
      ["a", null],
      ["b", null],
    ]);
    await expect(replay(predictions, { cases, columns: { id: "id" } })).rejects.toThrow("count from 0");
  });

  it("read a spreadsheet's numbers", async () => {
    const { brief, decisions } = await replay(
      "Answer;Probability;Latency ms;cost_usd;model\na;0,9;1.500;0,002;m1\nb;55%;12,5;n/a;m2\n",
    );
    expect(brief).toEqual([
      ["a", 0.9],
      ["b", 0.55],
    ]);
    expect(decisions.map(({ calls }) => calls[0])).toMatchObject([
      { latencyMs: 1500, costUsd: 0.002, model: "m1" },
      { latencyMs: 12.5, costUsd: null, model: "m2" },
    ]);
  });

  it("read a distribution from JSON, a list or columns with a prefix", async () => {
    const wanted = [
      ["a", 0.8],
      ["c", 0.6],
    ];
    expect(
      (await replay(jsonl([{ probabilities: { A: 0.8, b: 0.2 } }, { probabilities: [0.1, 0.3, 0.6] }]))).brief,
    ).toEqual(wanted);
    const spread = await replay("p_c,p_b,p_a\n0,0.2,0.8\n0.6,0.3,0.1\n", { columns: { probabilities: "p_" } });
    expect(spread.brief).toEqual(wanted);
    expect((await replay(jsonl([{ probs: { a: 0.5 } }, { probs: { a: 0.6, d: 0.4 } }]))).brief).toEqual([
      "invalid",
      "invalid",
    ]);
  });

  it("may give no weight to an option that is not eligible", async () => {
    const cases = "label,eligible\na,a|b\nb,a|b\n";
    expect((await replay(jsonl([{ probs: [0.7, 0.3, 0] }, { answer: "c" }]), { cases })).brief).toEqual([
      ["a", 0.7],
      "invalid",
    ]);
  });

  it("are read by each question's rules, from its own columns", async () => {
    const questions = {
      spam: { type: "noul", yes_label: "spam" },
      size: { type: "score", criteria: ["s", "l"], first_level: 1 },
      team: CHOICE.q,
    };
    const cases = "spam,size\nham,1\nspam,2\n";
    const columns = { answer: { spam: "s", size: "n" }, noul: { spam: "p" } };
    const wanted = [[false, 0.98], [1, null], "unsupported", "invalid", [0, null], "unsupported"];
    expect((await replay("s,p,n\nham,0.02,2\neggs,,1\n", { cases, questions, columns })).brief).toEqual(wanted);
    expect(
      (await replay("spam_answer,spam_noul,size_pred\nham,0.02,2\neggs,,1\n", { cases, questions })).brief,
    ).toEqual(wanted);
    const keyed = jsonl([{ answer: { spam: "ham", size: 2, team: "a" } }, { answer: {} }]);
    expect((await replay(keyed, { cases, questions })).brief.slice(0, 3)).toEqual([
      [false, null],
      [1, null],
      ["a", null],
    ]);
    await expect(replay("answer\nham\nham\n", { cases, questions })).rejects.toThrow("Map it by question");
  });

  it("add to options that were inferred, when no other engine is asked", async () => {
    const [predictions, cases, questions] = ["answer\n3\n1.0\n", "label\n1\n2\n", { q: { type: "choice" } }];
    const { suite, brief } = await replay(predictions, { cases, questions });
    expect(prepareQuestions(suite.questions)[0].outcomes).toEqual(["1", "2", "3"]);
    expect(brief).toEqual([
      ["3", null],
      ["1", null],
    ]);
    const engines = { old: { provider: "predictions", path: "p.csv" }, base: { provider: "majority" } };
    await expect(replay(predictions, { cases, questions, engines })).rejects.toThrow("cases.state");
    expect((await replay(predictions, { cases: "text,label\nx,1\ny,2\n", questions, engines })).brief[0]).toBe(
      "invalid",
    );
  });

  it("change their version with the content, the mapping and the join", async () => {
    const file = "answer,other\na,b\nb,a\n";
    const runs = await Promise.all([
      replay(file),
      replay(file),
      replay(file.replace("b,a", "c,a")),
      replay(file, { columns: { answer: "other" } }),
      replay(file, { cases: "id,label\ny,b\nx,a\n" }),
    ]);
    const versions = runs.map(({ engine }) => engine.info?.version);
    expect(versions[0]).toBe(versions[1]);
    expect(new Set(versions).size).toBe(4);
  });

  it.each([
    ["answer\na\n", /1 rows for 2 cases/],
    ["id,answer\nx,a\nx,b\n", /line 3, column "id": the id "x" is also that of line 2/],
    ["id,answer\n1,a\n2,b\n", /none of these is the id of a case/],
    ["label,score\na,1\nb,1\n", /not evident which column holds the answers, among columns "label", "score"/],
    ["answer,probability\na,85\nb,90\n", /line 2, column "probability": this is not a probability/],
    ["answer;latency_ms\na;1.500\nb;20\n", /"1.500" may be for thousands or decimals/],
  ])("refuse fault %#", async (predictions, message) => {
    await expect(replay(predictions)).rejects.toThrow(message);
  });

  it("refuse the probability of yes in place of that of the answer", async () => {
    const options = { cases: "label\nyes\nno\n", questions: { q: { type: "noul" } } };
    await expect(replay("answer,probability\nyes,0.9\nno,0.1\n", options)).rejects.toThrow("columns.noul");
  });
});

describe("a join that would give wrong figures", () => {
  const numbered = "label\na\nb\nc\n";
  const values = async (...given) => (await replay(...given)).results.map(({ value }) => value);

  it("reads ids as data frames and people respell them", async () => {
    expect(await values("id,answer\n2.0,b\n3.0,c\n1.0,a\n", { cases: numbered })).toEqual(["a", "b", "c"]);
    expect(await values("id,answer\nY,b\nX,a\n")).toEqual(["a", "b"]);
  });

  it("goes by position past row numbers, and past no other ids", async () => {
    expect(await values("id,answer\n0,a\n1,b\n2,c\n", { cases: numbered })).toEqual(["a", "b", "c"]);
    await expect(replay("id,answer\n2,c\n0,a\n1,b\n", { cases: numbered })).rejects.toThrow(/nor row numbers in order/);
  });

  it("is refused when a shared column shows another order, unless that column is the cases' id", async () => {
    const [cases, shuffled] = ["ticket,label\nt1,a\nt2,b\n", "ticket,answer\nt2,b\nt1,a\n"];
    await expect(replay(shuffled, { cases })).rejects.toThrow(/line 2, column "ticket": the rows are in another order/);
    expect(await values(shuffled, { cases, columns: { id: false } })).toEqual(["b", "a"]);

    const config = {
      cases: { path: "c.csv", id: "ticket" },
      engines: { old: { provider: "predictions", path: "p.csv" } },
    };
    const folder = scratch({ "s.json": JSON.stringify(config), "c.csv": cases, "p.csv": shuffled });
    const { results } = await bench({ suite: join(folder, "s.json"), out: join(folder, "run") });
    expect(results[0].accuracy).toBe(1);
  });

  describe("with the text in both files", () => {
    const table = (header, rows) => [header, ...rows.map((row) => row.join(","))].join("\n");
    const rows = Array.from({ length: 1000 }, (_, n) => [`ticket ${n} text`, "abc"[n % 3]]);
    const numbered = (some, from = 1) => some.map((row, at) => [at + from, ...row]);
    const [plain, withIds] = [table("text,label", rows), table("id,text,label", numbered(rows))];
    const right = rows.map(([, label]) => label);

    it("is refused when the order differs anywhere", async () => {
      const lateSwap = rows.with(900, rows[901]).with(901, rows[900]);
      await expect(replay(table("text,answer", lateSwap), { cases: plain })).rejects.toThrow(/line 902.*another order/);
      const renumbered = table("id,text,answer", numbered(rows.toReversed()));
      await expect(replay(renumbered, { cases: plain })).rejects.toThrow(/another order/);
      await expect(replay(renumbered, { cases: withIds })).rejects.toThrow(/state of another case/);
    });

    it("is refused when the predictions are for other cases", async () => {
      const others = rows.map(([text, label]) => [`other ${text}`, label]);
      await expect(replay(table("text,answer", others), { cases: plain })).rejects.toThrow(/another state/);
      await expect(replay(table("id,text,answer", numbered(others)), { cases: withIds })).rejects.toThrow(
        /another state/,
      );
      await expect(
        replay(
          table(
            "id,answer",
            numbered(
              right.map((one) => [one]),
              1001,
            ),
          ),
          { cases: withIds },
        ),
      ).rejects.toThrow(/none of these is the id/);
    });

    it("is refused when ids that look like positions are another column's values", async () => {
      const tickets = numbered(rows).toReversed();
      const predictions = table(
        "id,answer",
        tickets.map(([id, , label]) => [id, label]),
      );
      await expect(replay(predictions, { cases: table("ticket,text,label", tickets) })).rejects.toThrow(
        /such as "ticket"/,
      );
    });

    it("is refused when ids are shifted by one, states repeat, or only another column tells", async () => {
      const fromZero = table(
        "id,answer",
        numbered(
          right.map((one) => [one]),
          0,
        ),
      );
      await expect(replay(fromZero, { cases: withIds })).rejects.toThrow(/shifted by one/);
      const repeating = rows.map(([, label], at) => [`ticket ${at % 90} text`, label]);
      const cases = table("text,label", repeating);
      await expect(replay(table("text,answer", repeating.toReversed()), { cases })).rejects.toThrow(/another order/);
      await expect(replay(table("input,answer", rows.toReversed()), { cases: plain })).rejects.toThrow(/another order/);
      const sorted = table(
        "label,answer",
        right.toSorted().map((label) => [label, label]),
      );
      await expect(replay(sorted, { cases: plain })).rejects.toThrow(/column "label": the rows are in another order/);
    });

    it("takes some rows of cases that have a data frame's index, and objects with their keys sorted", async () => {
      const some = table("id,answer", numbered(right.slice(0, -1).map((one) => [one])));
      const indexed = table(",text,label", numbered(rows, 0));
      expect((await values(some, { cases: indexed })).slice(0, -1)).toEqual(right.slice(0, -1));
      const cases = rows.map(([text, expected], at) => ({ state: { text, at }, expected }));
      const sorted = jsonl(rows.map(([text, answer], at) => ({ answer, state: { at, text } })));
      const config = { cases: "c.jsonl", engines: { old: { provider: "predictions", path: "p.jsonl" } } };
      const folder = scratch({ "s.json": JSON.stringify(config), "c.jsonl": jsonl(cases), "p.jsonl": sorted });
      expect((await bench({ suite: join(folder, "s.json"), out: join(folder, "run") })).results[0].accuracy).toBe(1);
    });

    it("takes a text that looks like very deep JSON", async () => {
      const deep = rows.with(0, ["[".repeat(20_000) + "]".repeat(20_000), "a"]);
      expect(await values(table("text,answer", deep), { cases: table("text,label", deep) })).toEqual(right);
    });

    it("takes a shuffled superset, a text that was cleaned and cut, and a time that differs", async () => {
      const more = numbered([...rows, ["extra", "a"]]).toReversed();
      expect(await values(table("id,text,answer", more), { cases: withIds })).toEqual(right);
      const cleaned = rows.map(([text, label], at) => [text.toUpperCase().slice(0, -2), 7 * at + 3, label]);
      const timed = table(
        "text,ms,label",
        rows.map(([text, label], at) => [text, 11 * at, label]),
      );
      expect(await values(table("text,ms,answer", cleaned), { cases: timed })).toEqual(right);
    });
  });

  it("is refused when options come from the data, and the answers cannot be lined up with them", async () => {
    const questions = { q: { type: "choice" } };
    await expect(replay("answer\n0\n1\n", { questions })).rejects.toThrow(/no answer is among the labels/);
    await expect(replay('{"probs":[0.9,0.1]}\n{"probs":[0.2,0.8]}\n', { questions })).rejects.toThrow(
      /order of the list/,
    );
  });
});
