import { once } from "node:events";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { startSureline } from "../../../test/cli.js";
import { startGateway } from "../../../test/gateway.js";
import { jsonl, scratch } from "../../../test/scratch.js";
import { bench, calibrate, loadGate, provider } from "../../index.js";
import { readLock, writeLock } from "../../policy/lock.js";

const WORDS = { billing: "invoice charge", shipping: "parcel courier", login: "password locked" };
const desk = {
  type: "choice",
  instructions: "Desk?",
  criteria: { billing: { what: "Money" }, shipping: null, login: null },
};
const money = { type: "noul", instructions: "Money?", criteria: { true: "It is about money" } };
const questions = { desk, money };
const state = "my parcel courier";
const narrowed = (criteria) => ({ state, questions: { desk: { ...desk, criteria } } });

function project(settings = {}) {
  const cases = Array.from({ length: 240 }, (_, n) => {
    const [name, words] = Object.entries(WORDS)[n % 3];
    return { state: `my ${words} ${n}`, expected: { desk: name, money: name === "billing" } };
  });
  const suite = { cases: "cases.jsonl", questions, engines: { tfidf: { provider: "tfidf" } }, ...settings };
  const folder = scratch({ "cases.jsonl": jsonl(cases), "suite.json": JSON.stringify(suite) });
  return { folder, suite: join(folder, "suite.json"), lock: join(folder, "lock.json") };
}

async function calibrated(settings) {
  const { folder, suite, lock } = project(settings);
  const { run } = await bench({ suite, out: join(folder, "run") });
  await calibrate({ run, maxError: 0.1, out: lock });
  return { folder, suite, lock };
}

describe("with a lock", () => {
  it("serves the saved model without the suite, and gives the verdicts of a gate in code", async () => {
    const { folder, lock } = await calibrated({ train: { share: 0.5 } });
    rmSync(join(folder, "cases.jsonl"));
    const { call, events } = await startGateway({ lock });
    const { answers } = await (await loadGate(lock)).decide({ state, questions });
    const { body } = await call("/v1/systemone", { state, ...(await call("/v1/questions")).body });
    expect(answers.desk.verdict.reason).toBe("certified");
    expect(body.answers.desk.sureline).toMatchObject({
      ...answers.desk.verdict,
      probability: answers.desk.probability,
    });
    expect(body).toMatchObject({ model: answers.desk.model, usage: { input_tokens: 0 } });
    expect(events("decision")[0].answers[0].verdict).toEqual(answers.desk.verdict);
  });

  it("recognises its questions in OpenAI's flatter wording, even unnamed", async () => {
    const { call, url } = await startGateway({ lock: (await calibrated({ train: { share: 0.5 } })).lock });
    const client = provider("openai-decisions", { endpoint: `${url}/v1/decisions`, apiKey: "any" });
    const request = JSON.parse(client.preview({ state, questions }).body);
    for (const question of request.questions) question.name = undefined;
    expect((await call("/v1/decisions", request)).body.answers).toMatchObject([
      { name: null, choice: "shipping", sureline: { reason: "certified" } },
      { name: null, sureline: { value: false, policy: expect.any(String) } },
    ]);
  });

  it("hands over a choice that has fewer options than any calibration case", async () => {
    const { call } = await startGateway({ lock: (await calibrated({ train: { share: 0.5 } })).lock });
    const { answers } = (await call("/v1/systemone", narrowed({ shipping: null, login: null }))).body;
    expect(answers.desk.sureline).toMatchObject({ narrowed: true, band: "hand_over", reason: "narrowed" });
  });

  it("does not start when the model's file holds another model", async () => {
    const [one, other] = [await calibrated({ train: { share: 0.5 } }), await calibrated({ train: { share: 0.6 } })];
    const fileOf = async ({ lock }) => (await readLock(lock)).policies[0].stages[0].model_file;
    cpSync(await fileOf(other), await fileOf(one));
    await expect(startGateway({ lock: one.lock })).rejects.toMatchObject({ code: "identity" });
  });

  it("asks for the suite when only that defines the lock's engine", async () => {
    const { suite, lock } = await calibrated({ engines: { good: { provider: "lexical" } } });
    await expect(startGateway({ lock, engine: "good" })).rejects.toThrow(/"good".*Name the suite/s);
    const { child } = startSureline(["serve", "--config", suite, "--lock", lock, "--engine", "good", "--port", "0"], {
      cwd: scratch(),
    });
    expect(String((await once(child.stdout, "data"))[0])).toMatch(/^http:/);
  });

  it("says what to do when the engine was scored out of fold", async () => {
    const { suite, lock } = await calibrated();
    await expect(startGateway({ suite, lock })).rejects.toThrow(/out of fold.*train/);
    const { call, warnings } = await startGateway({ suite, lock, engine: "tfidf" });
    expect(warnings).toEqual([expect.stringMatching(/every answer is handed over.*train/)]);
    const { body } = await call("/v1/systemone", { state, questions });
    expect(body.answers.desk).toMatchObject({ choice: "shipping", sureline: { band: "hand_over" } });
  });

  it("sends each question to the engine chosen for it", async () => {
    const engines = { a: { provider: "tfidf" }, b: { provider: "tfidf" } };
    const { lock } = await calibrated({ train: { share: 0.5 }, engines });
    const locked = await readLock(lock);
    for (const one of locked.questions) {
      const wanted = one.id === "desk" ? "a" : "b";
      one.chosen = locked.policies.find(({ question, engine }) => question === one.id && engine === wanted).id;
    }
    writeLock(lock, locked);
    const { body } = await (await startGateway({ lock })).call("/v1/systemone", { state, questions });
    expect(body.answers).toMatchObject({
      desk: { sureline: { engine: "a", band: "act" } },
      money: { sureline: { engine: "b", band: "act" } },
    });
  });

  it("rebuilds a cascade", async () => {
    const both = { provider: "cascade", stages: ["lexical", "tfidf"], below: 0.999 };
    const { suite, lock } = await calibrated({
      train: { share: 0.5 },
      engines: { both, tfidf: { provider: "tfidf" } },
    });
    const { call } = await startGateway({ suite, lock, engine: "both" });
    const { body } = await call("/v1/systemone", { state, questions });
    expect(body.answers.desk.sureline).toMatchObject({ engine: "tfidf", value: "shipping", reason: "certified" });
  });
});

describe("an engine that learns", () => {
  it("takes a choice with fewer options as the same question, narrowed", async () => {
    const { call, events } = await startGateway({ suite: project().suite });
    const whole = (await call("/v1/systemone", { state, questions })).body.answers.desk.probabilities;
    const { desk: answer } = (await call("/v1/systemone", narrowed({ shipping: null, login: null }))).body.answers;
    expect(Object.keys(answer.probabilities)).toEqual(["shipping", "login"]);
    expect(answer.probabilities.shipping).toBeCloseTo(whole.shipping / (whole.shipping + whole.login), 6);
    expect(answer.sureline.narrowed).toBe(true);
    const [first, second] = events("decision").map(({ answers }) => answers[0]);
    expect(second).toMatchObject({ question_hash: first.question_hash, eligible: ["shipping", "login"] });
  });

  it.each([
    { login: null, shipping: null },
    { shipping: "Parcels", login: null },
    { shipping: null, sales: null },
  ])("refuses the options %j, and says where the right ones are", async (criteria) => {
    const { status, body } = await (await startGateway({ suite: project().suite })).call(
      "/v1/systemone",
      narrowed(criteria),
    );
    expect([status, body.detail.message]).toEqual([422, expect.stringContaining("GET /v1/questions")]);
  });
});
