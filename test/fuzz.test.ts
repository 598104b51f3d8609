import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { requestOf } from "../src/formats/decision-metrics/packets.js";
import {
  bench,
  calibrate,
  checkContract,
  lexical,
  loadTfidf,
  provider,
  readLock,
  SurelineError,
} from "../src/index.js";
import { loadSuite } from "../src/suite/load.js";
import { startGateway } from "./gateway.js";
import { scratch } from "./scratch.js";

// Each reader gets a valid document with one part replaced. It may accept it or refuse it, but only in its own words.

const oddity = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.constantFrom(undefined, null, "", -1, 1e300, [], {}, [null], "__proto__", "constructor", { length: 1 }),
);

function pathsIn(value) {
  if (typeof value !== "object" || value === null) return [[]];
  return [[], ...Object.entries(value).flatMap(([key, item]) => pathsIn(item).map((path) => [key, ...path]))];
}

function replaced(value, [key, ...rest], by) {
  if (key === undefined) return by;
  return Object.assign(structuredClone(value), { [key]: replaced(value[key], rest, by) });
}

function damaged(document) {
  const paths = fc.constantFrom(...pathsIn(document).slice(1));
  return fc.tuple(paths, oddity).map(([path, by]) => JSON.stringify(replaced(document, path, by)));
}

function survives(inputs, read, numRuns = 400) {
  const attempt = async (input) => {
    try {
      await read(input);
    } catch (error) {
      if (!(error instanceof SurelineError)) throw error;
      expect(error.message).not.toMatch(/\[object Object\]/);
    }
  };
  return fc.assert(fc.asyncProperty(inputs, attempt), { numRuns });
}

function throughFile(name, read) {
  const path = join(scratch(), name);
  return (content) => {
    writeFileSync(path, content);
    return read(path);
  };
}

const questions = {
  late: { type: "noul", instructions: "Late?", criteria: { true: "Overdue", false: "On time" } },
  desk: { type: "choice", instructions: "Desk?", criteria: { a: "First", b: "Second" } },
  heat: { type: "score", instructions: "Heat?", criteria: ["calm", "cross"] },
};
const mapAnswers = {
  late: { type: "noul", noul: 0.9 },
  desk: { type: "choice", choice: "a", confidence: 0.6, probabilities: { a: 0.8, b: 0.2 } },
  heat: { type: "score", score: 0.3, confidence: 0.4, probabilities: { 0: 0.7, 1: 0.3 } },
};
const shares = (values) => values.map((value, at) => ({ value, probability: at ? 0.3 : 0.7 }));
const usage = { input_tokens: 9, output_tokens: 0 };
const written = JSON.stringify({ answers: { late: 0.9, desk: { a: 0.8, b: 0.2 }, heat: { 0: 0.7, 1: 0.3 } } });

it.each([
  ["systemone", { model: "m", usage, answers: mapAnswers }],
  ["laya", { model: "m", usage: { ...usage, truncated: false }, routing: { model: "english" }, answers: mapAnswers }],
  ["clef", { success: true, errors: [], result: { model: "m", usage, answers: mapAnswers } }],
  ["google-decisions", { usage: { total_input_tokens: 9 }, prompt_feedback: {}, answers: mapAnswers }],
  [
    "llm",
    { model: "m", usage: { prompt_tokens: 9 }, choices: [{ finish_reason: "stop", message: { content: written } }] },
  ],
  [
    "openai-decisions",
    {
      model: "m",
      usage,
      answers: [
        { type: "predicate", name: "late", probability: 0.9 },
        { type: "choice", name: "desk", choice: "a", probabilities: shares(["a", "b"]) },
        { type: "score", name: "heat", score: 0.3, probabilities: shares([0, 1]) },
      ],
    },
  ],
])("decodes any reply from %s without throwing", async (name, reply) => {
  const ask = async (text) => {
    const model = name === "llm" ? "m" : undefined;
    const options = { endpoint: "http://127.0.0.1:1/", model, retries: 0, fetch: async () => new Response(text) };
    return Object.values((await provider(name, options).decide({ state: "x", questions })).answers);
  };
  expect((await ask(JSON.stringify(reply))).map(({ ok }) => ok)).toEqual([true, true, true]);
  await survives(damaged(reply), async (text) => {
    for (const result of await ask(text)) expect(result.code).not.toBe("engine_error");
  });
});

it.each([
  ["/v1/systemone", { model: "m", state: { note: "late" }, questions }],
  [
    "/v1/decisions",
    {
      input: [{ role: "user", content: [{ type: "input_text", text: "late" }] }],
      questions: [
        { type: "predicate", name: "late", instructions: "Late?" },
        { type: "choice", instructions: "Desk?", choices: [{ value: "a", description: "First" }, { value: true }] },
        { type: "score", instructions: "Heat?", levels: [{ label: "0", description: "calm" }, { label: "1" }] },
      ],
    },
  ],
])("never answers a request to %s with a fault of its own", async (path, request) => {
  const { url } = await startGateway({ engine: lexical() });
  const post = async (body) => {
    const response = await fetch(url + path, { method: "POST", body });
    await response.text();
    return response.status;
  };
  expect(await post(JSON.stringify(request))).toBe(200);
  await survives(damaged(request), async (body) => expect(await post(body)).toBeLessThan(500));
});

it("reads or refuses any contract and replay file", async () => {
  const [contract, answers] = ["contract", "candidate"].map((name) => `examples/contract/${name}.json`);
  const [original, replay] = [contract, answers].map((path) => JSON.parse(readFileSync(path, "utf8")));
  const { model } = Object.values(replay)[0];
  const asContract = throughFile("contract.json", (path) => checkContract({ contract: path, answers, model }));
  await survives(damaged(original), asContract);
  await survives(
    damaged(replay),
    throughFile("replay.json", (path) => checkContract({ contract, answers: path, model })),
  );
});

it("reads or refuses any packet and any suite", async () => {
  const packet = {
    state: { hp: 4 },
    instructions: "Move.",
    type: "choice",
    options: { west: { risk: 1 }, east: null },
  };
  await survives(damaged(packet), (text) => requestOf(JSON.parse(text), "packet"));
  const expected = { late: true, desk: "a", heat: 1 };
  const cases = [
    { id: "a", state: "x", expected, acceptable: { desk: ["b"] }, eligible: { desk: ["a", "b"] }, group: 1 },
  ];
  const suite = {
    name: "s",
    cases,
    questions,
    engines: { e: { provider: "jev" } },
    policies: { late: { max_error: 0.1 } },
  };
  await survives(damaged(suite), throughFile("sureline.yaml", loadSuite), 800);
});

it("reads or refuses any lock file and any saved model", async () => {
  const out = scratch();
  const cases = Array.from({ length: 160 }, (_, n) => ({
    state: `${n % 2 ? "late" : "fine"} ${n}`,
    expected: n % 2 === 1,
  }));
  await bench({ out, cases, questions: { late: questions.late }, train: { share: 0.5 }, engines: ["tfidf"] });
  await calibrate({ run: out, out: join(out, "lock.json") });
  await survives(damaged(JSON.parse(readFileSync(join(out, "lock.json"), "utf8"))), throughFile("lock.json", readLock));

  const model = readFileSync(join(out, "models/tfidf.model"));
  const spoilt = fc.tuple(fc.nat(model.length - 1), fc.nat(255), fc.boolean());
  const load = throughFile("tfidf.model", loadTfidf);
  await survives(spoilt, ([at, byte, cut]) => load(cut ? model.subarray(0, at) : model.with(at, byte)), 100);
});
