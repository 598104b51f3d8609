import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { sureline } from "../../test/cli.js";
import { scratch } from "../../test/scratch.js";
import { serve, systemOneReply } from "../../test/server.js";
import { trainTfidf } from "../engines/embedded/index.js";
import { openRun } from "../run/run.js";
import { reloadStates } from "../run/states.js";
import { seededRandom } from "../stats/random.js";
import { bench } from "./index.js";

const rows = Array.from({ length: 20 }, (_, at) =>
  at % 2 ? `late parcel ${at},shipping` : `wrong charge ${at},billing`,
);
const files = { "cases.csv": `text,label\n${rows.join("\n")}` };

it("trains on a share of a bare file, and finds the same cases again", async () => {
  const cwd = scratch(files);
  const { json } = await sureline(["bench", "cases.csv", "--train", "0.5", "--out", "run", "--json"], { cwd });
  expect(json().results.find(({ engine }) => engine === "tfidf")).toMatchObject({ cases: 10, out_of_fold: false });
  expect((await reloadStates(await openRun(join(cwd, "run")))).suite.cases).toHaveLength(10);
  await expect(bench({ suite: join(cwd, "cases.csv"), train: { share: 50 } })).rejects.toThrow("not a share");
});

it("runs the engines of a providers.toml", async () => {
  const { endpoint } = await serve((request) => systemOneReply(request, () => "billing"));
  const folder = scratch({
    ...files,
    "p.toml": `[backends.mine]\nprovider = "systemone"\nmodel = "m"\nendpoint = "${endpoint}"`,
  });
  const { results } = await bench({ suite: join(folder, "cases.csv"), config: join(folder, "p.toml"), out: scratch() });
  expect(results).toMatchObject([{ engine: "mine", accuracy: 0.5 }]);
});

it("asks a case only the questions that it names", async () => {
  const questions = { a: { type: "noul" }, b: { type: "noul", instructions: "Is it?" } } as const;
  const run = (named: string[]) =>
    bench({
      questions,
      cases: [{ state: "x", questions: named, expected: true }, { state: "y" }],
      engines: ["lexical"],
      out: scratch(),
    });
  expect((await run(["b"])).results).toMatchObject([
    { question: "b", cases: 2, labelled: 1 },
    { question: "a", cases: 1, labelled: 0 },
  ]);
  await expect(run(["c"])).rejects.toThrow('there is no question "c"');
});

it("keeps states that differ only in case or spacing out of each other's training", async () => {
  // The labels are arbitrary, so only a model that has seen a case's twin can beat a coin.
  const random = seededRandom(3);
  const originals = Array.from({ length: 100 }, () => ({
    state: `note ${random().toString(36)}`,
    expected: random() < 0.5,
  }));
  const twins = originals.map(({ state, expected }) => ({ state: ` ${state.toUpperCase()} `, expected }));
  const common = { questions: { q: { type: "noul" } }, engines: ["tfidf"] };
  for (const train of [undefined, { share: 0.5 }]) {
    const { results } = await bench({ ...common, cases: [...originals, ...twins], train, out: join(scratch(), "run") });
    expect(results[0].accuracy).toBeLessThan(0.65);
  }
  const overlapping = bench({ ...common, cases: originals, train: twins, out: join(scratch(), "run") });
  await expect(overlapping).rejects.toThrow(/every training row has the same state/);

  const nested = originals.flatMap(({ state, expected }) =>
    [state, `${state}\n`].map((body) => ({ state: { body }, expected })),
  );
  expect((await bench({ ...common, cases: nested, out: join(scratch(), "run") })).results[0].accuracy).toBeLessThan(
    0.65,
  );

  const { questions } = common;
  const model = await trainTfidf(
    twins.slice(0, 60).map(({ state, expected }) => ({ state, questions, labels: { q: { expected: `${expected}` } } })),
  );
  const { results } = await bench({ questions, cases: originals, engines: [model], out: join(scratch(), "run") });
  expect(results[0].cases).toBe(40);
});

it("makes no option of the label that says no option fits", async () => {
  const cwd = scratch({ "cases.csv": `${files["cases.csv"]}\n${"what a day,(None of these)\n".repeat(20)}` });
  const { json, stderr } = await sureline(["bench", "cases.csv", "--out", "run", "--json"], { cwd });
  expect(stderr).toContain("among the 2 labels");
  expect(json().results.find(({ engine }) => engine === "tfidf")).toMatchObject({ labelled: 40, correct: 20 });
});

it("leaves a results.json of the user's alone, beside a journal too", async () => {
  const out = scratch({ "results.json": '{"mine":1}', "journal/live.jsonl": "", ...files });
  await expect(bench({ suite: join(out, "cases.csv"), out })).rejects.toThrow(/is not the results of a run/);
});

it("refuses a job that Node's heap cannot hold, before it asks anything", async () => {
  const cwd = scratch({ "many.csv": `text,label\n${`${rows.join("\n")}\n`.repeat(250)}` });
  const args = ["bench", "many.csv", "--engines", "lexical", "--repeats", "1000", "--out", "run"];
  const { code, stderr } = await sureline(args, { cwd, env: { NODE_OPTIONS: "--max-old-space-size=256" } });
  expect(code).toBe(2);
  expect(stderr).toMatch(/needs more than Node's \d+ MiB of memory\. Set NODE_OPTIONS=--max-old-space-size=\d+/);
  expect(existsSync(join(cwd, "run", "journal"))).toBe(false);
});

it("stores no state that serves as a group's name, and keeps the group whole", async () => {
  const cases = [
    { state: "secret, reworded", group: "secret one", expected: true },
    { state: "secret one", group: "secret one", expected: true },
    { state: "another", group: "thread 7", expected: false },
  ];
  const { run } = await bench({
    cases,
    questions: { q: { type: "noul" } },
    engines: ["lexical"],
    out: join(scratch(), "run"),
  });
  const groups = (await openRun(run)).plan.cases.map(({ group }) => group);
  expect(groups).toEqual([groups[1], expect.stringMatching(/^[0-9a-f]{16}$/), "thread 7"]);
});

it("refuses to train on rows that answer none of the cases' questions", async () => {
  const asked = (instructions) => ({ q: { type: "noul", instructions } });
  const cases = [{ state: "a", questions: asked("Late?"), expected: true }];
  const train = [{ state: "b", questions: asked("Lost?"), expected: true }];
  const running = bench({ suite: { cases, train }, engines: ["tfidf"], out: join(scratch(), "run") });
  await expect(running).rejects.toThrow(/share no question/);
});

it("keeps such a group out of training when only one file holds its state", async () => {
  const cases = [{ state: "secret, reworded", group: "secret one", expected: true }];
  const train = [
    { state: "secret one", group: "secret one", expected: true },
    { state: "another", expected: false },
  ];
  const { run, warnings } = await bench({
    cases,
    train,
    questions: { q: { type: "noul" } },
    engines: ["majority"],
    out: join(scratch(), "run"),
  });
  expect(warnings).toContainEqual(expect.stringContaining("Training leaves out 1 training row"));
  expect((await openRun(run)).plan.cases[0].group).toMatch(/^[0-9a-f]{16}$/);
});
