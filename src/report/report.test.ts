import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { parseHTML } from "linkedom";
import { describe, expect, it } from "vitest";
import { scratch } from "../../test/scratch.js";
import { simulatedEngine, simulatedRun } from "../../test/simulated-run.js";
import { bench, calibrate, defineEngine, report } from "../index.js";

const strong = simulatedEngine("strong", { skill: 8, latencyMs: 200, usdPer1k: 0.5 });
const weak = simulatedEngine("weak", { skill: 2, latencyMs: 20, usdPer1k: 0.01 });
const stuck = defineEngine({ name: "stuck", answer: () => ({ answers: { team: { value: "a" } } }) });
const dead = defineEngine({
  name: "dead",
  answer: () => ({ failure: { ok: false, kind: "unavailable", code: "timeout", message: "No reply." } }),
});

async function runOf(shape) {
  return (await simulatedRun({ out: scratch(), ...shape })).run;
}

async function pageFor(run, options = {}) {
  const { files, warnings } = await report({ run, ...options });
  const source = readFileSync(files[0], "utf8");
  const { document } = parseHTML(source);
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  expect(source.slice(source.indexOf("<body"), source.indexOf("<script"))).not.toMatch(/NaN|undefined|Infinity|null/);
  return { document, texts, warnings, card: texts(".card").join(" ") };
}

async function fileFor(run, name, options = {}) {
  const path = join(scratch(), name);
  await report({ run, [name === "record.md" ? "record" : "out"]: path, ...options });
  return readFileSync(path, "utf8");
}

describe("the conclusion", () => {
  it("names a winner with its lead and cost", async () => {
    const { run, comparisons } = await simulatedRun({ out: scratch(), engines: [weak, strong] });
    const { card } = await pageFor(run);
    expect(card).toContain("strong is the most accurate");
    expect(card).toContain(`${(comparisons[0].difference * 100).toFixed(1)} points ahead of weak`);
    expect(card).toContain("$0.50 per 1,000 cases (weak: $0.01)");
    expect(card).toContain("The evidence settles it");
  });

  it("calls a tie a tie, and lets cost decide the record", async () => {
    const twin = simulatedEngine("twin", { skill: 8, latencyMs: 300, usdPer1k: 0.1 });
    const run = await runOf({ engines: [strong, twin, weak] });
    expect((await pageFor(run)).card).toMatch(/strong and twin tie on accuracy.*does not settle it/s);
    expect(await fileFor(run, "record.md")).toMatch(/Use:\*\* twin, the cheapest.*Second source:\*\* strong/s);
  });

  it("recommends no engine that guessing would match, even as a second source", async () => {
    const record = await fileFor(await runOf({ engines: [strong, stuck] }), "record.md");
    expect(record).toMatch(/Use:\*\* strong.*Second source:\*\* none/s);
    expect(await fileFor(await runOf({ engines: [stuck] }), "record.md")).toContain("supports no choice");
  });

  it("tells an evaluator's hand-off from a refusal", async () => {
    const failure = { ok: false, kind: "refused", code: "handed_off", message: "unsure" };
    const run = await runOf({ engines: [defineEngine({ name: "judge", answer: () => ({ failure }) })], cases: 3 });
    for (const name of ["summary.md", "answers.csv"]) {
      const text = await fileFor(run, name);
      expect(text).toContain("handed off");
      expect(text).not.toContain("refused");
    }
  });

  it("warns of an engine that always gives one answer, and ranks no dead one", async () => {
    const { texts } = await pageFor(await runOf({ engines: [weak, stuck, dead] }));
    expect(texts(".warning")).toEqual([
      expect.stringContaining('stuck is not shown to be better than always answering "a", which scores 25.0%'),
      expect.stringContaining('stuck always gives one answer, "a"'),
      expect.stringContaining("dead was unavailable"),
    ]);
    expect(texts(".slider .name")).toEqual(["weak"]);
  });

  it.each([
    ["a partial run", { engines: [weak, strong], limit: 300 }, /On the cases asked so far/],
    ["one engine", { engines: [simulatedEngine("old", { skill: 3 })], cases: 2 }, /cost and latency are unknown/],
    ["no labels", { engines: [weak], labelled: false }, /No case that was asked has a label/],
    ["only a dead engine", { engines: [dead] }, /No engine can be ranked/],
  ])("claims no more than %s shows", async (_, shape, words) => {
    const run = await runOf(shape);
    const { card } = await pageFor(run);
    expect(card).toMatch(words);
    expect(card).not.toContain("settles it");
    expect(await fileFor(run, "record.md")).not.toMatch(/NaN|undefined|null/);
  });
});

describe("thresholds", () => {
  async function locked(engines) {
    const run = await runOf({ engines, cases: 1000 });
    const lock = join(scratch(), "lock.json");
    await calibrate({ run, out: lock, maxError: 0.1 });
    return { run, lock, policies: JSON.parse(readFileSync(lock, "utf8")).policies };
  }

  it("marks only the lock's threshold, and gives at each stop what a count of the CSV gives", async () => {
    const { run, lock, policies } = await locked([strong]);
    const { document } = await pageFor(run, { lock });
    const stops = document
      .querySelector(".slider")
      .getAttribute("data-stops")
      .split(";")
      .map((stop) => stop.split("|"));
    const percent = (share) => `${(share * 100).toFixed(1)}%`;
    const [{ coverage, errors, accepted }] = policies;
    expect(stops.filter(([status]) => status === "Certified").map((stop) => stop.slice(2, 4))).toEqual([
      [percent(coverage), percent(errors / accepted)],
    ]);

    const rows = parse(await fileFor(run, "cases.csv"), { columns: true, bom: true });
    rows.sort((a, b) => b["team.strong.probability"] - a["team.strong.probability"]);
    expect(stops.length).toBeGreaterThan(50);
    for (const [, , share, error] of stops) {
      const taken = rows.slice(0, Math.round(Number.parseFloat(share) * 10));
      expect(error).toBe(percent(taken.filter((row) => row["team.strong.correct"] === "0").length / taken.length));
    }
  });

  it("takes identical repeats for no more evidence", async () => {
    const evidence = async (repeats) => {
      const { document, texts } = await pageFor(await runOf({ engines: [weak], repeats }));
      return [document.querySelector(".slider").getAttribute("data-stops").split(";").slice(-1), texts("figcaption")];
    };
    expect(await evidence(3)).toEqual(await evidence(1));
  });

  const unnamed = (skill) => [simulatedEngine("strong", { skill, model: null })];
  it.each([
    ["other cases", [strong], { cases: 999 }],
    ["worded differently", [strong], { instructions: "Reworded." }],
    ["another model", [strong], { engines: [simulatedEngine("strong", { skill: 8, model: "strong-2" })] }],
    ["other answers", unnamed(8), { engines: unnamed(2) }],
  ])("certifies nothing from a lock for %s", async (cause, engines, change) => {
    const { lock } = await locked(engines);
    const { texts, warnings, card } = await pageFor(await runOf({ engines, cases: 1000, ...change }), { lock });
    expect(warnings).toEqual([expect.stringMatching(cause)]);
    expect(texts(".slider .status")).toEqual(["Not certified"]);
    expect(card).not.toContain("certified");
  });

  it("draws the frontier and puts the lock's choice in the record", async () => {
    const { run, lock } = await locked([weak, strong]);
    expect((await pageFor(run, { lock })).texts("h3")).toContain("The cascade frontier");
    expect(await fileFor(run, "record.md", { lock })).toMatch(/which calibration chose.*At most 10% of the answers/s);
  });
});

it("writes a probability for each option, rescaled, and nothing where there is none", async () => {
  const answers = { team: { probabilities: [0.33, 0.33, 0.33] } };
  const even = defineEngine({ name: "even", answer: () => ({ answers }) });
  const run = await runOf({ engines: [even, dead], options: ["__proto__", "10", "=1+1"], cases: 3, repeats: 2 });
  const rows = parse(await fileFor(run, "cases.csv"), { columns: true, bom: true });
  expect(rows.map((row) => `${row.id}.${row.repeat}`)).toEqual(["1.0", "1.1", "2.0", "2.1", "3.0", "3.1"]);
  expect(rows[4]).toMatchObject({
    "team.expected": "'=1+1",
    "team.even.answer": "__proto__",
    "team.even.correct": "0",
    "team.even.p(10)": "0.333333333333",
    "team.dead.status": "unavailable",
    "team.dead.probability": "",
  });
  expect(JSON.parse(await fileFor(run, "results.json"))[1]).toEqual({
    engine: "dead",
    n: 6,
    schema_error_rate: 1,
    ...Object.fromEntries(["accuracy", "p50_ms", "p95_ms", "usd_per_1k", "ece", "brier"].map((key) => [key, null])),
  });
});

it("writes each chart as SVG and PNG, inside its folder and under a name of its own", async () => {
  const engines = ["../A", "../a"].map((name) => simulatedEngine(name, { skill: 3, latencyMs: 5 }));
  const charts = scratch();
  const { files } = await report({ run: await runOf({ engines }), charts, dark: true });
  const names = [
    "team-accuracy-latency",
    "team-reliability-a",
    "team-reliability-a-2",
    "team-error-coverage",
    "latency",
  ];
  expect(files).toEqual(names.flatMap((name) => [join(charts, `${name}.svg`), join(charts, `${name}.png`)]));
  expect(readFileSync(files[0], "utf8")).not.toContain("var(--");
  expect(readFileSync(files[1]).subarray(1, 4).toString()).toBe("PNG");
});

it("stays under 2 MB with 12 engines and 40 questions", { timeout: 30_000 }, async () => {
  const engines = Array.from({ length: 12 }, (_, n) => simulatedEngine(`e${n}`, { skill: n + 1, latencyMs: 9 * n }));
  const run = await runOf({ engines, cases: 120, questions: Array.from({ length: 40 }, (_, n) => `q${n}`) });
  const { texts } = await pageFor(run);
  expect(texts("summary")).toContain("q39");
  expect(statSync(join(run, "report.html")).size).toBeLessThan(2_000_000);
});

describe("a report rebuilt from the run", () => {
  const engines = [
    defineEngine({ name: "e", answer: () => ({ answers: { stars: { probabilities: [0.1, 0.2, 0.7] } } }) }),
  ];
  const cases = [{ state: "a", expected: 3 }, { state: "b" }];

  it.each([{ criteria: ["bad", "fair", "good"], first_level: 1 }, { criteria: ["1", "2", "3"] }])(
    "counts levels as the labels do, and repeats bench's warnings: %j",
    async (scale) => {
      const questions = { stars: { type: "score", ...scale } };
      const { run, warnings } = await bench({ cases, questions, engines, out: scratch() });
      const [row] = parse(await fileFor(run, "answers.csv"), { columns: true, bom: true });
      expect(row).toMatchObject({
        "stars.expected": "3",
        "stars.e.answer": "3",
        "stars.e.p(1)": "0.1",
        "stars.e.p(3)": "0.7",
      });
      expect((await pageFor(run)).texts(".warning")).toContain(`Warning ${warnings[0]}`);
    },
  );
});
