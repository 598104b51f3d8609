import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { sureline } from "../../../test/cli.js";
import { jsonl, scratch } from "../../../test/scratch.js";
import { bench } from "../../bench/index.js";
import { failure } from "../../core/answer.js";
import { defineEngine } from "../../core/define-engine.js";
import { calibrateFolder } from "../../policy/calibrate.js";
import { gate } from "../../policy/gate.js";
import { readLock } from "../../policy/lock.js";
import { loadSuite } from "../../suite/load.js";
import { upgrade } from "../index.js";

const questions = { q: { type: "choice", criteria: ["right", "wrong", "other"] } };
const DOWN = failure("unavailable", "server_error", "Down.");
const says = (isRight, probability = 0.9) => ({ value: isRight ? "right" : "wrong", probability });

const casesOf = (size, extra = () => ({ expected: "right" })) =>
  Array.from({ length: size }, (_, n) => ({ id: `c${n}`, state: `text ${n}`, ...extra(n) }));

/** `script` is told the case's number, and how often it has been asked before. */
function engineOf(name, script) {
  const asked = new Map();
  return defineEngine({
    name,
    answer({ state, questions }) {
      asked.set(state, (asked.get(state) ?? -1) + 1);
      const answers = questions.map(({ id }) => [id, script(Number(state.slice(5)), asked.get(state), id)]);
      return { model: `${name}-1`, answers: Object.fromEntries(answers) };
    },
  });
}

async function benched(cases, scripts, options = {}) {
  const { asked = questions, ...rest } = options;
  const folder = scratch({
    "cases.jsonl": jsonl(cases),
    "suite.json": JSON.stringify({ cases: "cases.jsonl", questions: asked }),
  });
  const engines = Object.entries(scripts).map(([name, script]) => engineOf(name, script));
  await bench({ suite: join(folder, "suite.json"), engines, out: join(folder, "run"), ...rest });
  return join(folder, "run");
}

const judged = async (cases, a, b, options) =>
  upgrade({ run: await benched(cases, { a, b }, options), from: "a", to: "b" });
const rowsIn = (path) => readFileSync(path, "utf8").trim().split("\n").map(JSON.parse);
const steady = (n) => says(n % 5 > 0);

describe("with labels", () => {
  it.each([
    ["pass", 0, 400, steady],
    ["fail", 1, 400, (n) => says(n % 5 > 1)],
    ["inconclusive", 4, 40, steady],
    ["inconclusive", 3, 400, (n) => (n % 10 === 0 ? DOWN : steady(n))],
  ])("%s exits %i", async (verdict, code, size, b) => {
    const run = await benched(casesOf(size), { a: steady, b });
    const result = await sureline([
      "upgrade",
      run,
      "--from",
      "a",
      "--to",
      "b",
      "--json",
      "--junit",
      join(run, "j.xml"),
    ]);
    expect([result.json().verdict, result.code]).toEqual([verdict, code]);
    expect(/<failure|<error/.test(readFileSync(join(run, "j.xml"), "utf8"))).toBe(code !== 0);
  });

  it("asks for as many further cases as do settle it", async () => {
    const { further_cases } = (await judged(casesOf(40), steady, steady)).questions[0];
    expect((await judged(casesOf(40 + further_cases), steady, steady)).verdict).toBe("pass");
    expect((await judged(casesOf(30 + further_cases), steady, steady)).verdict).toBe("inconclusive");
  });

  it("counts neither repeats nor a group's cases as more evidence", async () => {
    const once = await judged(casesOf(40), steady, steady);
    const repeated = await judged(casesOf(40), steady, steady, { repeats: 10 });
    const grouped = await judged(
      casesOf(400, (n) => ({ expected: "right", group: `g${n % 40}` })),
      steady,
      steady,
    );
    for (const { questions } of [repeated, grouped]) expect(questions[0].interval).toEqual(once.questions[0].interval);
  });

  it("needs every question to pass", async () => {
    const cases = casesOf(400, () => ({ expected: { q: "right", r: "right" } }));
    const b = (n, _, id) => says(n % 5 > (id === "r" ? 1 : 0));
    const run = await benched(cases, { a: steady, b }, { asked: { ...questions, r: questions.q } });
    expect((await upgrade({ run, from: "a", to: "b" })).verdict).toBe("fail");
    expect((await upgrade({ run, from: "a", to: "b", questions: ["q"] })).verdict).toBe("pass");
  });

  it("never lets an outage of the baseline help", async () => {
    const lost = (n) => n % 25 === 1;
    const b = (n) => says(n % 5 > 0 && !lost(n));
    expect((await judged(casesOf(500), steady, b)).verdict).toBe("fail");
    const hidden = await judged(casesOf(500), (n) => (lost(n) ? DOWN : steady(n)), b);
    expect(hidden.questions[0]).toMatchObject({ verdict: "inconclusive", reason: "baseline_outage" });
    const retired = await judged(casesOf(500), (n) => (n % 2 ? failure("unsupported", "rejected", "") : steady(n)), b);
    expect(retired).toMatchObject({ verdict: "inconclusive", from: { incomplete: true } });
  });
});

describe("across two runs", () => {
  it("pairs cases by content, whatever their order, ids and repeats", async () => {
    const moved = casesOf(400)
      .map((one, n) => ({ ...one, id: `c${399 - n}` }))
      .reverse();
    const run = [await benched(casesOf(400), { a: steady }), await benched(moved, { a: steady }, { repeats: 2 })];
    expect((await upgrade({ run })).questions[0]).toMatchObject({ verdict: "pass", cases: 400, differing: 0 });
  });

  it("refuses other labels, other questions and other cases", async () => {
    const first = await benched(casesOf(5), { a: steady });
    const against = async (cases, options) => upgrade({ run: [first, await benched(cases, { a: steady }, options)] });
    await expect(against(casesOf(5, (n) => ({ expected: n === 3 ? "other" : "right" })))).rejects.toThrow(
      /labels on case "c3"/,
    );
    const asked = { q: { ...questions.q, instructions: "Reworded" } };
    await expect(against(casesOf(5), { asked })).rejects.toThrow(/wording or options for "q"/);
    await expect(against(casesOf(10).slice(5))).rejects.toThrow(/share no case/);
  });
});

describe("without labels", () => {
  const unlabelled = (size) => casesOf(size, () => ({}));
  const b = (n) => says(n % 5 > 0 && n % 20 !== 1);

  it("sets the disagreement beside the baseline's noise", async () => {
    const report = await judged(
      unlabelled(200),
      (n, repeat) => says(n >= 10 || repeat === 0),
      (n) => says(n < 180),
      { repeats: 2 },
    );
    expect(report.questions[0]).toMatchObject({ reason: "needs_labels", differing: 30, disagreement: 0.125 });
    expect(report.questions[0].noise).toBeCloseTo(0.05, 12);
  });

  it("passes when no labels could make it fail", async () => {
    const report = await judged(unlabelled(600), steady, (n) => (n === 1 ? says(false) : steady(n)));
    expect(report.questions[0]).toMatchObject({ verdict: "pass", reason: "any_labels" });
  });

  it("reaches the verdict of full labels from the disagreements alone, and keeps those labels", async () => {
    const options = { run: await benched(unlabelled(400), { a: steady, b }), from: "a", to: "b" };
    const { path, cases } = (await upgrade(options)).disagreements;
    expect(cases).toBe(20);
    expect(readFileSync(path, "utf8")).not.toContain("text");
    expect(rowsIn(path)[0].compared.q).toEqual({ from: [says(true)], to: [says(false)] });

    await upgrade({ ...options, includeText: true });
    const suite = await loadSuite({ cases: path, questions });
    expect(suite.cases[1]).toMatchObject({ id: "c21", state: "text 21", labels: {} });

    const labelled = jsonl(rowsIn(path).map((row) => ({ ...row, expected: "Right" })));
    writeFileSync(path, labelled);
    const [few] = (await upgrade({ ...options, labels: path })).questions;
    const [all] = (await judged(casesOf(400), steady, b)).questions;
    expect([few.verdict, few.difference, few.interval]).toEqual(["fail", all.difference, all.interval]);
    expect(few.accuracy).toEqual({ from: null, to: null });

    expect((await upgrade(options)).warnings.join()).toMatch(/was kept/);
    await expect(upgrade({ ...options, out: join(options.run, "../cases.jsonl") })).rejects.toThrow(/other work/);
    expect(readFileSync(path, "utf8")).toBe(labelled);
  });

  it("does not overstate the gap when only some disagreements have a label", async () => {
    const cases = casesOf(400, (n) => (n % 40 === 1 ? { expected: "right" } : {}));
    expect((await judged(cases, steady, b)).questions[0].difference).toBeCloseTo(-0.05, 12);
  });
});

describe("with a lock", () => {
  // Sure and right on three cases in four, and a coin's toss on the rest.
  const shaped = (sure, unsure) => (n) => (n % 4 > 0 ? says(true, sure) : says(n % 8 === 0, unsure));

  async function locked(b) {
    const run = await benched(casesOf(800), { a: shaped(0.8, 0.6), b });
    const lock = join(run, "deployed.json");
    const fittedOn = await benched(casesOf(1600).slice(800), { a: shaped(0.8, 0.6) });
    await calibrateFolder({ run: fittedOn, out: lock });
    const before = readFileSync(lock, "utf8");
    const result = await sureline(["upgrade", run, "--from", "a", "--to", "b", "--lock", lock]);
    expect(readFileSync(lock, "utf8")).toBe(before);
    return { ...result, offered: join(run, "upgraded.lock.json") };
  }

  it("calls a candidate that takes the same actions a drop-in", async () => {
    const { code, stdout } = await locked(shaped(0.8, 0.5));
    expect(stdout).toMatch(/threshold 0\.80, 0 actions would change[\s\S]+Lock: drop-in/);
    expect(code).toBe(0);
  });

  it.each([
    [shaped(0.71, 0.5), /600 actions would change: it acts on 0 more, stops acting on 600/, "0.71"],
    [shaped(0.99, 0.9), /200 actions would change: it acts on 200 more/, "0.99"],
  ])("offers a lock that the gate enforces when only the scale moved", async (b, changes, threshold) => {
    const { code, stdout, offered } = await locked(b);
    expect(stdout).toMatch(changes);
    expect([code, stdout]).toEqual([0, expect.stringContaining(`safe at threshold ${threshold} instead of 0.80`)]);
    const gated = gate(engineOf("b", b), await readLock(offered));
    const bands = [1, 4].map(async (n) => (await gated.decide({ state: `text ${n}`, questions })).answers.q.band);
    expect(await Promise.all(bands)).toEqual(["act", "hand_over"]);
  });

  it("fails a candidate that is as accurate but cannot tell when it is wrong", async () => {
    const { code, stdout, offered } = await locked(shaped(0.8, 0.85));
    expect([code, stdout, existsSync(offered)]).toEqual([1, expect.stringContaining("Lock: worse"), false]);
  });
});

describe("a ranking", () => {
  // Both call every candidate irrelevant, and so are equally accurate. Only their order differs.
  const putsFirst = (name, place) =>
    defineEngine({
      name,
      answer: ({ state }) => ({
        model: name,
        answers: { q: { noul: JSON.stringify(state).includes(place) ? 0.4 : 0.1 } },
      }),
    });

  it("is judged by NDCG, with and without a lock", async () => {
    const candidates = ["north", "west", "south"].map((text) => ({ text, relevance: Number(text === "south") }));
    const cases = Array.from({ length: 200 }, (_, n) => ({ id: `c${n}`, state: `query ${n}`, candidates }));
    const suite = {
      cases: "cases.jsonl",
      questions: { q: { type: "ranking", k: 2 } },
      policies: { q: { ranking: {} } },
    };
    const folder = scratch({ "cases.jsonl": jsonl(cases), "suite.json": JSON.stringify(suite) });
    const [run, lock] = [join(folder, "run"), join(folder, "lock.json")];
    const engines = [putsFirst("a", "south"), putsFirst("same", "south"), putsFirst("b", "north")];
    await bench({ suite: join(folder, "suite.json"), engines, out: run });
    const [worse] = (await upgrade({ run, from: "a", to: "b" })).questions;
    expect(worse).toMatchObject({ verdict: "fail", cases: 200 });
    expect(worse.difference).toBe(-1);

    await calibrateFolder({ run, out: lock, engines: ["a"] });
    const actions = async (to) => (await upgrade({ run, from: "a", to, lock })).questions[0].lock;
    expect(await actions("same")).toMatchObject({ verdict: "drop-in", changed_actions: 0 });
    expect(await actions("b")).toMatchObject({ verdict: "worse", changed_actions: 200 });
  });
});

it("takes no bare number for a level when the suite counts from 1", async () => {
  const asked = { q: { type: "score", criteria: ["bad", "fair", "good"], first_level: 1 } };
  const run = await benched(
    casesOf(1, () => ({})),
    { a: () => ({ value: 1 }), b: () => ({ value: 2 }) },
    { asked },
  );
  const labels = (await upgrade({ run, from: "a", to: "b" })).disagreements.path;
  const withLabel = (q) => {
    writeFileSync(labels, jsonl(rowsIn(labels).map((row) => ({ ...row, expected: { q } }))));
    return upgrade({ run, from: "a", to: "b", labels });
  };
  await expect(withLabel(2)).rejects.toThrow(/2 is ambiguous/);
  for (const label of ["2", "good"]) expect((await withLabel(label)).questions[0].gained).toBe(1);
});

it("takes labels from a spreadsheet, by the cases' ids", async () => {
  const folder = scratch({ "labels.csv": "\ufeffLabels\r\nID;Label\r\nc0; Right\r\nc1;wrong\r\nc2;\r\n" });
  const engines = [engineOf("old", () => says(true)), engineOf("new", (n) => says(n > 2))];
  const { run } = await bench({ cases: casesOf(10, () => ({})), questions, engines, out: join(folder, "run") });
  const report = await upgrade({ run, from: "old", to: "new", labels: join(folder, "labels.csv") });
  expect(report.questions[0]).toMatchObject({ differing: 3, to_label: 1, gained: 1, lost: 1 });
});

it("fails a guard that stops catching a rare yes, though its accuracy is within the margin", async () => {
  const cases = casesOf(4000, (n) => ({ expected: n % 100 === 0 }));
  const policies = { q: { guard: { max_false_positive_rate: 0.01, min_recall: 0.9 } } };
  const engines = [engineOf("a", (n) => ({ value: n % 100 === 0 })), engineOf("b", () => ({ value: false }))];
  const { run } = await bench({
    cases,
    questions: { q: { type: "noul" } },
    policies,
    engines,
    out: join(scratch(), "run"),
  });
  expect(await upgrade({ run, from: "a", to: "b" })).toMatchObject({
    verdict: "fail",
    questions: [
      {
        reason: "within_margin",
        guard: { recall: { verdict: "fail", cases: 40, difference: -1 }, specificity: { verdict: "pass" } },
      },
    ],
  });
});

it("gives no verdict on a ranker that fails its queries, whatever their original order earns", async () => {
  const candidates = [
    { text: "first", relevance: 1 },
    { text: "second", relevance: 0 },
  ];
  const cases = casesOf(300, () => ({ candidates }));
  const engines = [defineEngine({ name: "dead", answer: () => ({ answers: {} }) }), "lexical"];
  const { run } = await bench({ cases, questions: { q: { type: "ranking" } }, engines, out: join(scratch(), "run") });
  expect(await upgrade({ run, from: "lexical", to: "dead" })).toMatchObject({
    verdict: "inconclusive",
    to: { incomplete: true },
  });
});
