import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { jsonl, scratch } from "../../test/scratch.js";
import { serve } from "../../test/server.js";
import { closing, vendorReply } from "../../test/vendors.js";
import { bench } from "../index.js";
import { readEngineConfig, selectEngine } from "./select-engine.js";

const questions = { desk: { type: "choice", criteria: ["billing", "shipping"] } };
const request = { state: "a shipping matter", questions };
const cases = ["billing", "shipping"].flatMap((expected) =>
  [1, 2, 3, 4].map((n) => ({ state: `${expected} matter ${n}`, expected })),
);

function suiteFile(engines, files = {}) {
  return join(
    scratch({ "sureline.yaml": JSON.stringify({ cases: "cases.jsonl", engines }), ...files }),
    "sureline.yaml",
  );
}
const selected = async (options) => closing(await selectEngine(options));

describe("selectEngine", () => {
  it("reads no cases for an engine that needs none, and overrides the model", async () => {
    const { endpoint, requests } = await serve(vendorReply);
    const config = suiteFile({ mine: { provider: "systemone", endpoint, model: "old" }, base: { provider: "tfidf" } });
    await (await selected({ config, engine: "mine", model: "new" })).decide(request);
    expect(requests[0].body.model).toBe("new");
    expect((await selected({ config, engine: "jev" })).info.model).toBe("jev-1.14.0");
    await expect(selectEngine({ config })).rejects.toThrow("2 engines, and none was named");
    await expect(selectEngine({ config, engine: "min" })).rejects.toThrow('no engine "min". Use one of "mine"');
  });

  it("fits a learner on every case, even inside another engine", async () => {
    const files = {
      "cases.jsonl": jsonl(cases.map(({ state, expected }) => ({ state, expected: { desk: expected } }))),
    };
    const config = suiteFile({ both: { provider: "cascade", stages: ["tfidf", "majority"], below: 0.5 } }, files);
    const { answers } = await (await selected({ config })).decide(request);
    expect(answers.desk).toMatchObject({ value: "shipping", engine: "tfidf" });
  });

  it("has an embedding engine learn only when there are labels and it may", async () => {
    const learns = async (settings, rows) => {
      const suite = JSON.stringify({ cases: rows, questions, engines: { e: { provider: "embedding", ...settings } } });
      return "outOfFold" in (await selected({ config: join(scratch({ "s.yaml": suite }), "s.yaml") })).info;
    };
    const unlabelled = cases.map(({ state }) => ({ state }));
    expect([
      await learns({}, cases),
      await learns({}, unlabelled),
      await learns({ features: "descriptions" }, cases),
    ]).toEqual([true, false, false]);
  });

  it.each([
    [{ provider: "jev", path: "x" }, "`path` does not apply to jev"],
    [{ provider: "kev", keep_alive: "5m" }, "`keep_alive` does not apply to kev"],
    [{ provider: "lexical", model: "m" }, "It takes no settings"],
    [{ provider: "openrouter" }, "has no default model"],
    [{ provider: "llm", model: "m", input_per_million_usd: 1 }, "Set `output_per_million_usd` too"],
    [{ provider: "kev", output_per_million_usd: 1 }, "Set `input_per_million_usd` too"],
    [{ provider: "jev", extra_body: { state: "x" } }, "cannot set `state`"],
    [{ provider: "failover", sources: ["e", "jev"] }, "contains itself"],
    [{ provider: "module", path: "absent.mjs" }, "no such file"],
  ])("refuses %j", async (settings, message) => {
    await expect(selectEngine({ config: suiteFile({ e: settings }) })).rejects.toThrow(message);
  });
});

describe("providers.toml", () => {
  const toml = (text) => join(scratch({ "providers.toml": text }), "providers.toml");

  it("keeps DecisionMetrics' defaults, and warns of what it ignores", async () => {
    const warnings = [];
    const path = toml(`
      [backends.local]
      provider = "kev"
      colour = "red"
      price_checked_at = 2026-10-02
      [backends.local.details]
      checkpoint = "kev-4b"
      [backends.pplx]
      provider = "perplexity"`);
    expect(Object.fromEntries(await readEngineConfig(path, (warning) => warnings.push(warning)))).toEqual({
      local: {
        provider: "kev",
        endpoint: "http://127.0.0.1:8008/v1/systemone",
        price_checked_at: "2026-10-02",
        details: { checkpoint: "kev-4b" },
      },
      pplx: { provider: "perplexity", model: "pplx-decider-v1-27b" },
    });
    expect(warnings).toEqual([expect.stringContaining('backends.local: "colour"')]);
  });

  it("sends what a backend's keys say", async () => {
    const { endpoint, requests } = await serve(vendorReply);
    const config = toml(
      `[backends.o]\nprovider = "ollama"\nendpoint = "${endpoint}"\nkeep_alive = "5m"\nquestion_types = ["choice"]`,
    );
    const late = { type: "noul", instructions: "Late?" };
    const { answers } = await (await selected({ config })).decide({ state: "s", questions: { ...questions, late } });
    expect([answers.desk.ok, answers.late.kind, requests[0].body.keep_alive]).toEqual([true, "unsupported", "5m"]);
  });

  it.each([
    ["[backends.a]\napi_key = secret", /^(?!.*secret).*line 2: this is not valid TOML/],
    ['[backends.a]\nprovider = "jev"\ntimeout = "2"', /backends.a.timeout: this value cannot be used/],
    ["title = 1", /it has no backends/],
  ])("says what is wrong with %j", async (text, message) => {
    await expect(readEngineConfig(toml(text))).rejects.toThrow(message);
  });
});

describe("in a benchmark", () => {
  const source = (value) =>
    `export default ({ options }) => ({ name: "x", decide: async () => ({ answers: { desk: { ok: true, value: ${value} } } }) });`;

  it("asks a module again once it has been edited", async () => {
    const folder = scratch({ "mine.mjs": source("options.pick") });
    const path = join(folder, "mine.mjs");
    const suite = {
      cases: cases.slice(0, 6),
      questions,
      engines: { mine: { provider: "module", path, options: { pick: "billing" } } },
    };
    const run = async () => (await bench({ suite, out: join(folder, "run") })).results[0];
    expect(await run()).toMatchObject({ engine: "mine", correct: 4 });
    writeFileSync(path, source('"shipping"'));
    expect((await run()).correct).toBe(2);
  });

  it("runs a failover under a cost cap, and stops asking the source that is down", async () => {
    const [down, up] = [await serve((_, response) => response.writeHead(503).end()), await serve(vendorReply)];
    const engines = {
      first: { provider: "jev", endpoint: down.endpoint, retries: 0 },
      second: { provider: "jev", endpoint: up.endpoint },
      both: { provider: "failover", sources: ["first", "second"] },
    };
    const options = { engines: ["both"], concurrency: 1, maxCost: 1, out: scratch() };
    const { results, spent_usd } = await bench({ suite: { cases, questions, engines }, ...options });
    expect([results[0].answered, down.requests.length, spent_usd]).toEqual([8, 5, expect.closeTo(8 * 4.2e-6, 12)]);
  });
});
