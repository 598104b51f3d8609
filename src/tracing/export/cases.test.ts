import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { jsonl, scratch } from "../../../test/scratch.js";
import { bench } from "../../bench/index.js";
import { defineEngine } from "../../core/define-engine.js";
import { wrapEngine } from "../../core/engine.js";
import { calibrate } from "../../policy/index.js";
import { recorder } from "../recorder.js";
import { summarize } from "../summary/summarize.js";
import { exportCases } from "./cases.js";

const questions = {
  team: { type: "choice", instructions: "Which?", criteria: ["10", "2"] },
  stars: { type: "score", instructions: "How many?", criteria: ["1", "2", "3"] },
};
const answers = { team: { value: "10" }, stars: { value: 0 } };
const engine = defineEngine({ name: "old", answer: ({ state }) => (state === "fails" ? {} : { answers }) });
const rowsOf = (path) =>
  readFileSync(path, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Each row is a state, its label, and the action taken. */
async function record(folder, episode, rows) {
  await using app = recorder(engine, {
    journal: join(folder, "journal"),
    recordInputs: true,
    metadata: { episode_id: episode },
  });
  for (const [state, team, action = "applied"] of rows) {
    const decision = await app.decide({ state, questions });
    if (action) app.action(decision, action);
    if (team) app.label(decision, team, { question: "team" });
    if (team) app.label(decision, team === "10" ? 1 : 2, { question: "stars" });
  }
}

function setUp(splits?) {
  const folder = scratch(splits && { "splits.json": JSON.stringify(splits) });
  const options = {
    paths: [join(folder, "journal")],
    out: join(folder, "out"),
    splits: splits && join(folder, "splits.json"),
  };
  return { folder, options, out: (name) => join(folder, "out", name) };
}

it("writes splits that train tfidf and score it in bench, whose run can be summarised", async () => {
  const { folder, options, out } = setUp({ a: "train", b: "test" });
  const tickets = (tag) =>
    Array.from({ length: 20 }, (_, n) =>
      n % 2 ? [`refund my money ${tag}${n}`, "10"] : [`lost parcel ${tag}${n}`, "2"],
    );
  await record(folder, "a", tickets("a"));
  await record(folder, "b", tickets("b"));
  await exportCases(options);
  expect(rowsOf(out("test.jsonl"))[1]).toMatchObject({ expected: { team: "10", stars: "2" }, group: "b" });
  const run = join(folder, "run");
  const { results } = await bench({
    suite: out("test.jsonl"),
    train: out("train.jsonl"),
    engines: ["tfidf"],
    out: run,
  });
  expect(results).toMatchObject([
    { cases: 20, accuracy: 1 },
    { cases: 20, accuracy: 1 },
  ]);
  expect(await summarize({ paths: [run] })).toMatchObject({
    entries: [{ backend: "tfidf", decisions: 20, accuracy: null }],
    warnings: [expect.stringContaining("sureline report")],
  });
});

it("counts each exclusion, warns of the labels lost, and waives them on request", async () => {
  const { folder, options } = setUp();
  await record(folder, "a", [
    ["a", "2"],
    ["a", "2"],
    ["fails", "2", null],
    ["b", "2", null],
    ["c", "2", "rejected"],
    ["d", "2", "skipped"],
    ["e", "x"],
  ]);
  const manifest = await exportCases(options);
  expect(manifest).toMatchObject({
    cases: 3,
    repeats: 1,
    labels_left_out: { action_rejected: 2 },
    warnings: [expect.stringContaining("action_rejected"), expect.stringContaining("1 label outside the options")],
  });
  expect(manifest.excluded).toEqual({ decision_error: 1, action_missing: 1, action_rejected: 1 });
  const all = await exportCases({ ...options, out: join(folder, "all.jsonl"), keep: ["all"], requireApplied: true });
  expect([all.cases, all.excluded]).toEqual([5, { action_skipped: 1 }]);
  await expect(exportCases(options)).rejects.toThrow("already exists");
});

it("keeps requests that no option fits, so that a new lock counts them as errors", async () => {
  const { folder, options } = setUp();
  const labels = ["10", "10", "10", "(none of these)", "weather"];
  await record(
    folder,
    "a",
    Array.from({ length: 200 }, (_, n) => [`request ${n}`, labels[n % 5]]),
  );
  const [cases, run] = [join(folder, "cases.jsonl"), join(folder, "run")];
  await exportCases({ ...options, out: cases });
  const sure = defineEngine({
    name: "sure",
    answer: () => ({ answers: { ...answers, team: { probabilities: [1, 0] } } }),
  });
  const { results } = await bench({ suite: cases, engines: [sure], out: run });
  expect(results[0]).toMatchObject({ question: "team", labelled: 200, accuracy: 0.6, brier: 0.4 * 2 });
  const { policies } = await calibrate({ run, maxError: 0.2, out: join(folder, "lock.json") });
  expect(policies).toContainEqual(expect.objectContaining({ engine: "sure", question: "team", status: "advisory" }));
});

it("takes a filled-in review over the teacher's answer", async () => {
  const { folder, options, out } = setUp();
  await record(folder, "a", [["a"], ["b"]]);
  await exportCases(options);
  const labels = join(folder, "labels.jsonl");
  writeFileSync(labels, jsonl(rowsOf(out("review.jsonl")).map((row, at) => (at === 0 ? { ...row, label: 2 } : row))));
  const output = join(folder, "cases.jsonl");
  await exportCases({ ...options, out: output, labels, teacher: "old" });
  expect(rowsOf(output).map(({ expected }) => expected.team)).toEqual(["2", "10"]);
});

it.each([
  ["are the same request, in train and in test", { a: "train", b: "test" }, "2"],
  ['labelled "2" and "10"', { a: "train", b: "train" }, "10"],
  ['it leaves out "b"', { a: "train" }, "2"],
])("writes nothing when: %s", async (message, splits, second) => {
  const { folder, options } = setUp(splits);
  await record(folder, "a", [["same", "2"]]);
  await record(folder, "b", [["same", second]]);
  await expect(exportCases(options)).rejects.toThrow(message);
  expect(existsSync(options.out)).toBe(false);
});

it("exports a run that records no actions, to train a suite whose own columns are mapped", async () => {
  const { folder, options } = setUp();
  const tickets = Array.from({ length: 20 }, (_, n) =>
    n % 2 ? [`refund ${n}`, "10", null] : [`parcel ${n}`, "2", null],
  );
  await record(folder, "a", tickets);
  await record(folder, "b", [
    ["acted", "2"],
    ["forgotten", "2", null],
  ]);
  const train = join(folder, "back.jsonl");
  expect(await exportCases({ ...options, out: train })).toMatchObject({
    cases: 21,
    excluded: { action_missing: 1 },
  });
  expect(await exportCases({ ...options, requireApplied: true })).toMatchObject({ cases: 1 });

  const path = join(folder, "desk.csv");
  writeFileSync(path, "No,Customer Message,Desk\nT1,a refund please,10\nT2,my parcel,2\n");
  const cases = { path, id: "No", state: "Customer Message", labels: { team: "Desk" } };
  const suite = { cases, questions: { team: questions.team } };
  const { results } = await bench({ suite, train, engines: ["tfidf"], out: join(folder, "run") });
  expect(results).toMatchObject([{ cases: 2, accuracy: 1 }]);
});

it("refuses labels that leave out what the gate handed over", async () => {
  const { folder, options } = setUp();
  const serveTraffic = async (isLabelled) => {
    const gated = wrapEngine(engine, async (request) => {
      const decision = await engine.decide(request);
      const verdict = { band: Number(request.state) % 4 === 0 ? "hand_over" : "act" };
      return { ...decision, answers: { team: { ...decision.answers.team, verdict } } };
    });
    await using app = recorder(gated, { journal: join(folder, "journal"), recordInputs: true });
    for (let n = 0; n < 200; n++) {
      const decision = await app.decide({ state: `${n}`, questions: { team: questions.team } });
      if (isLabelled(n)) app.label(decision, "10");
    }
  };
  await serveTraffic((n) => n % 4 > 0);
  await expect(exportCases(options)).rejects.toThrow(
    /handed over 25.0% .* and 0.0% of the labelled ones.*--allow-skew/,
  );
  const forced = await exportCases({ ...options, out: join(folder, "train.jsonl"), allowSkew: true });
  expect(forced).toMatchObject({ cases: 150, warnings: [expect.stringContaining("Do not score or calibrate")] });
  await serveTraffic((n) => n % 4 === 0);
  expect(await exportCases(options)).toMatchObject({ cases: 200, warnings: [] });
});
