import { describe, expect, it } from "vitest";
import { gatewayToJev, startGateway } from "../../../test/gateway.js";
import { failure } from "../../core/answer.js";
import { defineEngine } from "../../core/define-engine.js";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
const IMAGE = { mediaType: "image/png", base64: PNG };
const late = { type: "noul", instructions: "Late?" };
const predicate = { type: "predicate", name: "late", instructions: "Late?" };

function engineOf(answerTo = ({ outcomes }) => ({ probabilities: outcomes.map((_, at) => (at === 0 ? 1 : 0)) })) {
  const asks = [];
  const engine = defineEngine({
    name: "mine",
    answer(ask) {
      asks.push(ask);
      return { model: "mine-1", answers: Object.fromEntries(ask.questions.map((one) => [one.id, answerTo(one)])) };
    },
  });
  return { engine, asks };
}

describe("System One", () => {
  it("answers as the model that answered, and passes on neither the caller's model nor its key", async () => {
    const { call, upstream, events } = await gatewayToJev();
    const request = { model: "anything", state: "Private words", questions: { late }, endpoint: "elsewhere" };
    const headers = { authorization: "Bearer callers-key", "x-sureline-phase": "triage" };
    const reply = await call("/v1/systemone", request, { headers });
    expect(reply.body).toMatchObject({
      model: "test-1",
      answers: { late: { type: "noul", noul: 0.9, sureline: { value: true, probability: 0.9 } } },
      usage: { input_tokens: 100, output_tokens: 0 },
    });
    expect(upstream.requests[0].body).toEqual({ model: "jev-1.14.0", state: "Private words", questions: { late } });
    expect(upstream.requests[0].headers.authorization).toBe("Bearer upstream-secret");
    expect(events("decision")).toMatchObject([{ id: reply.body.sureline.id, phase: "triage" }]);
    expect(reply.headers["x-typesafe-request-id"]).toBe(reply.body.sureline.id);
    expect(JSON.stringify(events("decision"))).not.toContain("Private");
  });

  it("keeps the order of options, questions and state keys, whatever their names", async () => {
    const { call, upstream } = await gatewayToJev();
    const choice = '{"type":"choice","instructions":"?","criteria":{"b":null,"10":null,"__proto__":null,"2":null}}';
    const content = `"state":{"z":1,"7":2},"questions":{"__proto__":${choice},"9":${choice},"1":${choice}}`;
    const { text } = await call("/v1/systemone", `{${content}}`);
    expect(upstream.requests[0].text).toBe(`{"model":"jev-1.14.0",${content}}`);
    expect(text).toMatch(/"answers":{"__proto__":{.*"9":{.*"1":{/);
    expect(text).toMatch(/"probabilities":{"b":[\d.]+,"10":[\d.]+,"__proto__":[\d.]+,"2":0.9}/);
  });

  it("works out a missing confidence by Jev's formulas, and leaves unknown usage null", async () => {
    const shares = { choice: [0.8, 0.15, 0.05], score: [0.1, 0.7, 0.2] };
    const { call } = await startGateway({ engine: engineOf(({ type }) => ({ probabilities: shares[type] })).engine });
    const questions = {
      desk: { type: "choice", criteria: { a: null, b: null, c: null } },
      heat: { type: "score", criteria: ["calm", "irked", { what: "furious" }] },
    };
    expect((await call("/v1/systemone", { state: "x", questions })).body).toMatchObject({
      answers: {
        desk: { choice: "a", confidence: 0.7 },
        heat: { score: 1.1, confidence: 0.55, legend: { 0: "calm", 1: "irked", 2: { what: "furious" } } },
      },
      usage: { input_tokens: null, output_tokens: null },
    });
  });

  it("takes images as assets, as parts of a form and as a list", async () => {
    const { engine, asks } = engineOf();
    const { call } = await startGateway({ engine });
    const questions = { late };
    const assets = { "<a.1>": { type: "image", format: "png", data_base64: PNG } };
    await call("/v1/systemone", { state: ["Look", "<a.1>"], questions, assets });
    const form = new FormData();
    const request = { state: { note: "See <a.1>." }, questions, assets: { "<a.1>": { type: "image", part: "p" } } };
    form.set("request", JSON.stringify(request));
    form.set("p", new Blob([Buffer.from(PNG, "base64")], { type: "image/png" }));
    await call("/v1/systemone", form);
    await call("/v1/systemone", { state: "Look", questions, images: [`data:image/png;base64,${PNG}`] });
    expect(asks.map(({ state }) => state)).toEqual(["Look", { note: "See [image 1]." }, "Look"]);
    expect(asks.map(({ images }) => images)).toEqual([[IMAGE], [IMAGE], [IMAGE]]);
  });

  const asset = { type: "image", format: "png", data_base64: PNG };
  it.each([
    [{ questions: { late } }, /^state: /],
    [{ state: "x" }, /^questions: /],
    [{ state: "x", questions: { where: { type: "box" } } }, /"where".*"noul", "choice" or "score"/],
    [{ state: "x", questions: { late }, assets: { pic: asset } }, /does not name it/],
    [{ state: "pic", questions: { late: { ...late, instructions: "pic?" } }, assets: { pic: asset } }, /an image/],
    [{ state: "pic", questions: { late }, assets: { pic: { type: "image", part: "gone" } } }, /not an image/],
    [{ state: "pic", questions: { late }, assets: { pic: asset } }, /reads only text/],
  ])("refuses %j", async (request, message) => {
    const { status, body } = await (await startGateway({ engine: "lexical" })).call("/v1/systemone", request);
    expect([status, body.detail.message]).toEqual([422, expect.stringMatching(message)]);
  });

  it("gives no answers when one fails, and journals that the others were not acted on", async () => {
    const refusal = failure("refused", "model_refusal", "No.");
    const { call, events } = await startGateway({
      engine: engineOf(({ id }) => (id === "late" ? { noul: 0.9 } : refusal)).engine,
    });
    const { status, body } = await call("/v1/systemone", { state: "x", questions: { late, rude: late } });
    expect([status, body.answers]).toEqual([422, undefined]);
    expect(body.sureline.failures).toEqual({ rude: { kind: "refused", code: "model_refusal" } });
    expect(events("action")).toMatchObject([{ decision_id: body.sureline.id, status: "skipped" }]);
  });

  it("makes up no probability for a bare answer", async () => {
    const { call } = await startGateway({ engine: engineOf(() => ({ value: true })).engine });
    const { body } = await call("/v1/systemone", { state: "x", questions: { late } });
    expect(body.detail.error_type).toBe("no_probabilities");
  });
});

describe("OpenAI Decisions", () => {
  it("answers in the order asked, with the caller's names, values and labels", async () => {
    const { call, upstream } = await gatewayToJev();
    const levels = [{ label: "low" }, { label: "high", description: "Shouting" }];
    const questions = [
      { type: "choice", name: "2", instructions: "?", choices: [{ value: true }, { value: "no", description: "Not" }] },
      { type: "score", name: "1", instructions: [{ type: "input_text", text: "Heat?" }], levels },
      { type: "predicate", instructions: "Late?" },
    ];
    const { body } = await call("/v1/decisions", { model: "gpt-6-luna", input: "x", questions });
    expect(body).toMatchObject({
      model: "test-1",
      answers: [
        { name: "2", choice: true, probabilities: [{ value: true, probability: 0.9 }, { value: "no" }] },
        { name: "1", probabilities: [{ value: 0, label: "low", probability: 0.9 }, { label: "high" }] },
        { type: "predicate", name: null, probability: 0.9 },
      ],
      usage: { total_tokens: 100 },
    });
    expect(upstream.requests[0].body.questions[1].criteria).toEqual(["low", "high: Shouting"]);
  });

  it("returns a refusal beside the other answers", async () => {
    const refusal = failure("refused", "model_refusal", "No.");
    const { call } = await startGateway({
      engine: engineOf(({ id }) => (id === "late" ? { noul: 0.9 } : refusal)).engine,
    });
    const { body } = await call("/v1/decisions", {
      input: "x",
      questions: [{ ...predicate, name: "rude" }, predicate],
    });
    expect(body.answers).toMatchObject([{ type: "refusal", name: "rude" }, { probability: 0.9 }]);
  });

  const text = { type: "input_text", text: "Look" };
  const image = { type: "input_image", image_url: `data:image/png;base64,${PNG}` };
  const user = (...content) => ({ role: "user", content });
  const system = { role: "system", content: "Be fair" };
  it.each([
    [[user(text, image)], "Look", [IMAGE]],
    [[user(image, text)], "[image 1]\nLook", [IMAGE]],
    [[user({ type: "input_json", data: { a: 1 } })], { a: 1 }, undefined],
    [[system, user(text, image)], [system, user("Look", "[image 1]")], [IMAGE]],
  ])("reads input %#", async (input, state, images) => {
    const { engine, asks } = engineOf();
    await (await startGateway({ engine })).call("/v1/decisions", { input, questions: [predicate] });
    expect([asks[0].state, asks[0].images]).toEqual([state, images]);
  });

  it.each([
    [{ input: undefined }, /^input: /],
    [{ input: [user({ ...image, image_url: "photo.png" })] }, /no address is fetched/],
    [{ input: [user({ type: "input_audio" })] }, /not text, JSON or an image/],
    [{ questions: { late } }, /not a list/],
    [{ questions: [predicate, predicate] }, /two are named "late"/],
    [{ questions: [{ ...predicate, instructions: [image] }] }, /more than text/],
    [{ questions: [{ ...predicate, type: "choice", choices: [{ value: true }, { value: "true" }] }] }, /twice/],
  ])("refuses %j", async (fields, message) => {
    const { call } = await startGateway({ engine: engineOf().engine });
    const { status, body } = await call("/v1/decisions", { input: "x", questions: [predicate], ...fields });
    expect([status, body.error.message]).toEqual([400, expect.stringMatching(message)]);
  });
});
