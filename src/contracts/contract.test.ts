import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { sureline } from "../../test/cli.js";
import { jsonl, scratch } from "../../test/scratch.js";
import { serve, systemOneReply } from "../../test/server.js";
import { defineEngine } from "../core/define-engine.js";
import { assertContract, checkContract, recordContract } from "./index.js";

const QUESTIONS = {
  team: { type: "choice", criteria: { a: null, b: null, c: null } },
  spam: { type: "noul" },
  risk: { type: "score", criteria: ["low", "middle", "high"] },
};

const caseOf = (id, expect, state = `state of ${id}`) => ({
  id,
  state,
  questions: Object.fromEntries(Object.keys(expect).map((name) => [name, QUESTIONS[name]])),
  expect,
});
const contractOf = (expect, defaults = {}) => ({ baseline_model: "m-1", defaults, cases: [caseOf("c1", expect)] });
const choice = (value, confidence = 0.9) => ({ choice: value, confidence, probabilities: { [value]: 1 } });

function replay(model, name, answer) {
  const file = JSON.stringify({ c1: { model, answers: { [name]: answer } } });
  return join(scratch({ "replay.json": file }), "replay.json");
}

/** An engine that gives these answers to every question, one call after another. */
function scripted(model, ...answers) {
  let calls = 0;
  return defineEngine({
    name: model,
    info: { model },
    answer: ({ questions }) => {
      const answer = answers[calls++ % answers.length];
      return { model, answers: Object.fromEntries(questions.map(({ id }) => [id, answer])) };
    },
  });
}

const changeIn = ({ results }) => results[0].changes.map(({ outcome, detail }) => `${outcome} ${detail}`).join();

async function evaluated(expectation, answer, defaults) {
  const [name] = Object.keys(expectation);
  const contract = contractOf(expectation, defaults);
  return changeIn(await checkContract({ contract, model: "m-2", answers: replay("m-2", name, answer) }));
}

async function compared(expectation, before, after, defaults) {
  const baseline = { engine: scripted("m-1", ...before) };
  const contract = contractOf(expectation, defaults);
  const options = { contract, baseline, engine: scripted("m-2", ...after), repeats: before.length };
  return changeIn(await checkContract(options));
}

describe("the rules", () => {
  const score = (value) => ({ score: value, confidence: 1, legend: { 0: "low" }, probabilities: { 0: 1 } });
  const drop = { team: { baseline_confidence: 0.8, confidence_tolerance: 0.1 } };
  const sureNo = { min_confidence: 0.8, confidence_tolerance: 0.1 };
  it.each([
    [drop, choice("a", 0.7), {}, ""],
    [drop, choice("a", 0.699999), {}, "regression 0.80→0.70"],
    [{ team: { min_confidence: 0.625 } }, choice("a", 0.125), {}, "regression 0.12 < min 0.62"],
    [{ team: { choice: "a" } }, { noul: 1 }, {}, "flip choice→noul"],
    [{ team: { choice: "a" } }, { ...choice("a"), probabilities: { a: 0.33, b: 0.33, c: 0.33 } }, {}, ""],
    [{ risk: { score: 1.8, score_tolerance: 0.1 } }, score(2.2), {}, ""],
    [{ risk: { score: 1.4, score_tolerance: 0.2 } }, score(1.6), {}, ""],
    [{ risk: { score: 1.5 } }, score(2.5), { score_tolerance: null }, ""],
    [{ risk: { score: 0.5 } }, score(0.6), { score_tolerance: null }, "flip 0.50→0.60"],
    [{ spam: { noul_true: true } }, { noul: 0.31 }, {}, "flip yes→no (0.31)"],
    [{ spam: { noul_true: false } }, { noul: 0.02 }, sureNo, ""],
    [{ spam: { noul_true: false } }, { noul: 0.4 }, sureNo, "regression 0.60 < min 0.80"],
    [{ spam: { noul_true: false, baseline_confidence: 0.3 } }, { noul: 0.1 }, sureNo, ""],
    [{ spam: { noul_true: false, baseline_confidence: 0.02 } }, { noul: 0.15 }, sureNo, "regression 0.98→0.85"],
  ])("%j on %j", async (expectation, answer, defaults, change) => {
    expect(await evaluated(expectation, answer, defaults)).toBe(change);
  });

  it("refuses an expected label that is no option, and a sum that rounding cannot explain", async () => {
    await expect(evaluated({ team: { choice: "A" } }, choice("a"))).rejects.toThrow(
      /expect "team": "A" is not an option/,
    );
    const skewed = { ...choice("a"), probabilities: { a: 0.5, b: 0.4 } };
    await expect(evaluated({ team: { choice: "a" } }, skewed)).rejects.toThrow(/sum to 0.9000/);
  });

  it("reads a contract as Windows saves it", async () => {
    const { cases, ...header } = contractOf({ team: { choice: "a" } });
    const text = jsonl([{ _meta: true, ...header }, ...cases]).replaceAll("\n", "\r\n");
    const contract = join(scratch({ "c.jsonl": Buffer.from(`\ufeff${text}`, "utf16le") }), "c.jsonl");
    const report = await checkContract({ contract, model: "m-2", answers: replay("m-2", "team", choice("b")) });
    expect(changeIn(report)).toBe("flip a→b");
  });
});

describe("compare", () => {
  const says = (text, confidence = 0.9) => [...text].map((value) => ({ value, probability: (2 * confidence + 1) / 3 }));
  const floor = { min_confidence: 0.8 };
  it.each([
    [says("b"), says("a"), {}, "fixed b→a"],
    [says("b"), says("a", 0.5), floor, "regression 0.50 < min 0.80"],
    [says("b"), says("c"), {}, "flip b→c"],
    [says("b"), says("b"), {}, ""],
    [says("aba"), says("bbb"), {}, "unstable a→b"],
    [says("aba"), says("aca"), {}, "flip a→c in 1 of 3 repeats"],
    [says("aaa"), says("aba"), {}, "flip a→b in 1 of 3 repeats"],
    [[...says("a", 0.81), ...says("a", 0.78)], says("a", 0.79), floor, "unstable 0.81→0.79"],
    [[...says("a", 0.81), ...says("a", 0.78)], says("a", 0.6), floor, "regression 0.81→0.60 in 2 of 2 repeats"],
  ])("%j then %j", async (before, after, defaults, change) => {
    expect(await compared({ team: { choice: "a" } }, before, after, defaults)).toBe(change);
  });
});

describe("across vendors", () => {
  // For these probabilities Jev reports 0.70, an entropy is 0.44 and the top probability 0.80.
  const probabilities = { a: 0.8, b: 0.15, c: 0.05 };
  const contract = contractOf({ team: { choice: "a" } }, { confidence_tolerance: 0.05 });
  const file = (model, confidence) => ({
    model,
    answers: replay(model, "team", { choice: "a", confidence, probabilities }),
  });
  const live = (model, confidence, given = probabilities) => ({
    engine: scripted(model, { probabilities: given, confidence }),
  });

  it.each([
    ["Jev's file and a live entropy", () => [file("jev-1", 0.7), live("other-1", 0.44)]],
    ["two files", () => [file("jev-1", 0.7), file("other-1", 0.44)]],
    ["a file of top probabilities and live Jev", () => [file("other-1", 0.8), live("typesafe/jev-1", 0.7)]],
    ["two live vendors", () => [live("third-1", 0.8), live("other-1", 0.44)]],
  ])("the same probabilities are no regression: %s", async (_, sides) => {
    const [baseline, candidate] = sides();
    const report = await checkContract({ contract, baseline, ...candidate });
    expect(report.verdict).toBe("compatible");
    expect(report.warnings.join()).toMatch(/other-1 has its own measure of confidence/);
  });

  it("a kinder statistic hides no drop and clears no floor", async () => {
    const candidate = live("other-1", 0.7, { a: 0.7, b: 0.2, c: 0.1 });
    expect(changeIn(await checkContract({ contract, baseline: file("jev-1", 0.7), ...candidate }))).toBe(
      "regression 0.70→0.55",
    );
    const floored = contractOf({ team: { min_confidence: 0.6 } });
    expect(changeIn(await checkContract({ contract: floored, ...candidate }))).toBe("regression 0.55 < min 0.60");
  });
});

describe("an engine without a confidence", () => {
  it.each([
    ["team", [0.8, 0.15, 0.05], "regression 0.70 < min 0.75"],
    ["risk", [0.1, 0.7, 0.2], "regression 0.55 < min 0.75"],
  ])("is put on Jev's scale for %s", async (name, probabilities, change) => {
    const contract = contractOf({ [name]: { min_confidence: 0.75 } });
    expect(changeIn(await checkContract({ contract, engine: scripted("m-2", { probabilities }) }))).toBe(change);
  });

  it("is judged on its answers, and never passes a floor that it cannot meet", async () => {
    const engine = scripted("m-1", { value: false });
    const contract = contractOf({ spam: { noul_true: true } });
    const out = join(scratch(), "out.json");
    await recordContract({ contract, engine, out });
    await expect(assertContract({ contract, model: "m-1", answers: out })).rejects.toThrow(/c1 spam: yes→no {2}\[flip/);
    const floored = contractOf({ spam: { noul_true: false } }, { min_confidence: 0.1 });
    await expect(checkContract({ contract: floored, engine })).rejects.toThrow(/gives no probability/);
  });
});

it("takes an engine that declares no model at its word, unless a model is named", async () => {
  const engine = defineEngine({ name: "mine", answer: () => ({ model: "v3", answers: { team: { value: "a" } } }) });
  const contract = contractOf({ team: { choice: "a" } });
  expect((await checkContract({ contract, engine })).candidate).toEqual({ requested: "mine", answered: ["v3"] });
  await expect(checkContract({ contract, engine, model: "v4" })).rejects.toThrow(/"v3" answered, not "v4"/);
});

describe("a recording", () => {
  it("goes stale when its case is edited, but not when the expectation is", async () => {
    const out = join(scratch(), "out.json");
    const contract = contractOf({ team: { choice: "a" } });
    await recordContract({ contract, engine: scripted("m-1", { value: "a" }), out });
    const check = (change) =>
      checkContract({
        contract: { ...contract, cases: [{ ...contract.cases[0], ...change }] },
        model: "m-1",
        answers: out,
      });
    expect(changeIn(await check({ expect: { team: { choice: "b" } } }))).toBe("flip b→a");
    await expect(check({ state: "edited" })).rejects.toThrow(/stale for 1 case \("c1"\)/);
    await expect(check({ questions: { team: { type: "choice", criteria: ["b", "a", "c"] } } })).rejects.toThrow(
      /stale/,
    );
  });

  it("keeps every repeat, and rescales rounded probabilities for jevcheck", async () => {
    const out = join(scratch(), "out.json");
    const contract = contractOf({ team: { choice: "a" } });
    const engine = scripted("m-1", { probabilities: [0.35, 0.33, 0.33] }, { probabilities: [0.3, 0.4, 0.3] });
    await recordContract({ contract, engine, out, repeats: 2 });
    const { a, b, c } = JSON.parse(readFileSync(out, "utf8")).c1.answers.team.probabilities;
    expect(a + b + c).toBeCloseTo(1, 9);
    const report = await checkContract({
      contract,
      baseline: { answers: out },
      engine: scripted("m-2", { value: "b" }),
    });
    expect(report).toMatchObject({ verdict: "compatible", unstable: 1 });
  });
});

describe("over HTTP", () => {
  const HOSTILE = '<b>&"\u001b\uffff|[x](y)';
  const cases = [HOSTILE, "__proto__", "10", "2"].map((id) => caseOf(id, { team: { choice: "a" } }, `secret ${id}`));
  const folder = (files) => scratch({ "c.json": JSON.stringify({ baseline_model: "m-1", cases }), ...files });
  const envOf = ({ origin }) => ({ TYPESAFE_API_KEY: "sk-test", TYPESAFE_BASE_URL: origin });
  const EVAL = ["contract", "eval", "c.json", "--candidate-model", "m-2"];

  it("asks Jev concurrently, and writes reports in which ids stay text", async () => {
    let release: (value?: unknown) => void;
    const allArrived = new Promise((resolve) => {
      release = resolve;
    });
    const server = await serve(async (request) => {
      if (server.requests.length === cases.length) release();
      await allArrived;
      return systemOneReply(request, () => (request.body.state.includes("<") ? "b" : "a"), 0.9, request.body.model);
    });
    const cwd = folder({ "summary.md": "earlier step\n" });
    const run = await sureline([...EVAL, "--json", "--junit", "j.xml", "--markdown", "summary.md"], {
      cwd,
      env: envOf(server),
    });
    expect([run.code, run.json().answer_flips, run.json().unchanged]).toEqual([1, 1, 3]);
    expect(server.requests[0].headers.authorization).toBe("Bearer sk-test");
    const [xml, markdown] = ["j.xml", "summary.md"].map((name) => readFileSync(join(cwd, name), "utf8"));
    expect(xml).toContain('tests="4" failures="1"');
    expect(xml).toContain('name="&lt;b&gt;&amp;&quot;\\u001b\ufffd|[x](y)"');
    expect(markdown).toMatch(/^earlier step\n[\s\S]*\\<b\\>.*\\\|\\\[x/);
    expect(run.stdout + xml + markdown).not.toMatch(/secret|sk-test/);
  });

  it.each([
    ["an outage", (_, response) => response.writeHead(503, { "retry-after": "0" }).end("secret sk-test"), 3],
    ["a wrong key", (_, response) => response.writeHead(401).end("sk-test"), 3],
    ["an empty reply", (request) => ({ model: request.body.model, answers: {} }), 3],
    ["another model", (request) => systemOneReply(request, () => "a", 0.9, `${request.body.model}-20270101`), 2],
    ["an unnamed model", (request) => ({ ...systemOneReply(request, () => "a"), model: undefined }), 2],
  ])("%s on one case judges nothing and destroys nothing", async (_, fault, code) => {
    const server = await serve((request, response) =>
      request.body.state === "secret 2"
        ? fault(request, response)
        : systemOneReply(request, () => "a", 0.9, request.body.model),
    );
    const kept = '{"1": {"model": "kept"}}';
    const options = { cwd: folder({ "old.json": kept, "j.xml": "<testsuites/>" }), env: envOf(server) };
    const runs = await Promise.all([
      sureline([...EVAL, "--junit", "j.xml"], options),
      sureline(["contract", "record", "c.json", "--out", "old.json"], options),
    ]);
    for (const run of runs) {
      expect([run.code, run.stdout]).toEqual([code, ""]);
      expect(run.stderr).toMatch(/^sureline: engine jev, case "2": [^\n]+\n$/);
      expect(run.stderr).not.toMatch(/secret|sk-test/);
    }
    expect(readFileSync(join(options.cwd, "old.json"), "utf8")).toBe(kept);
    expect(readFileSync(join(options.cwd, "j.xml"), "utf8")).toContain('errors="1"');
  });

  it("accepts the dated name that a provider documents, live and replayed", async () => {
    const server = await serve((request) => systemOneReply(request, () => "a", 0.9, "typesafe/jev-1.13-20260917"));
    const config = { engines: { routed: { provider: "openrouter", endpoint: server.endpoint } } };
    const cwd = folder({ "engines.json": JSON.stringify(config) });
    const flags = ["--baseline-model", "typesafe/jev-1.13", "--engine", "routed", "--config", "engines.json"];
    const recorded = await sureline(["contract", "record", "c.json", "--out", "r.json", ...flags], { cwd });
    expect(recorded.stdout).toContain("baseline: typesafe/jev-1.13 → typesafe/jev-1.13-20260917");
    const replayed = (model) => checkContract({ contract: join(cwd, "c.json"), model, answers: join(cwd, "r.json") });
    expect((await replayed("typesafe/jev-1.13")).verdict).toBe("compatible");
    await expect(replayed("typesafe/jev-1.1")).rejects.toMatchObject({ code: "identity" });
  });

  it("records and compares an embedded engine, which takes no model", async () => {
    const options = { contract: contractOf({ team: { choice: "a" } }), engine: "lexical" };
    const { baseline } = await checkContract({ ...options, baseline: { engine: "lexical" } });
    const out = join(scratch(), "out.json");
    await expect(recordContract({ ...options, out })).rejects.toThrow(/answered, not "m-1"/);
    await recordContract({ ...options, model: baseline.requested, out });
    const report = await checkContract({ ...options, baseline: { answers: out, model: baseline.requested } });
    expect(report.unchanged).toBe(1);
  });

  it.each([
    [["eval", "--candidate-model", "m-2"], /TYPESAFE_API_KEY is not set/],
    [["eval"], /candidate model: none is named/],
    [["eval", "--candidate-model", "jev-latest"], /unpinned/],
    [["eval", "--candidate-model", "m-2", "--junit", "c.json"], /uses this file/],
    [["record", "--out", "./c.json"], /would replace/],
    [["record", "--out", "."], /is a folder/],
    [["record", "--out", "c.json/out.json"], /not a folder/],
    [["compare", "--to", "m-2"], /no baseline/],
    [["compare", "--to", "m-2", "--from-model", "m-1", "--baseline-model", "m-0"], /disagree/],
  ])("refuses %j", async ([command, ...flags], message) => {
    const run = await sureline(["contract", command, "c.json", ...flags], { cwd: folder() });
    expect(run.code).toBe(2);
    expect(run.stderr).toMatch(message);
  });
});
