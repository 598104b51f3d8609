import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { after, test } from "node:test";
import { createGoogle } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createPerplexity } from "@ai-sdk/perplexity";
import { createTypeSafeAi } from "@ai-sdk/typesafe-ai";
import { choice, image, noul, score, TypeSafeClient } from "@typesafe-ai/sdk";
import OpenAI from "openai";
import { discoverModels, fromAiSdk, jev, llm, openaiDecisions, provider } from "../../dist/index.js";

const KEY = "test-key";
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
const images = [{ mediaType: "image/png", base64: PNG }];
const state = "The parcel is a week late. Zoë 😀";
const questions = {
  late: { type: "noul", instructions: "Is a delay reported?", criteria: { true: "Overdue", false: "On time" } },
  desk: { type: "choice", instructions: "Pick a desk.", criteria: { shipping: "Parcels", other: null } },
  heat: { type: "score", instructions: "How annoyed?", criteria: ["calm", { what: "irked", examples: ["Again?"] }] },
};

const shares = (...values) => values.map((value, at) => ({ value, probability: [0.75, 0.25][at] }));
const MAPS = {
  late: { type: "noul", noul: 0.97 },
  desk: { type: "choice", choice: "shipping", confidence: 0.5, probabilities: { shipping: 0.75, other: 0.25 } },
  heat: { type: "score", score: 0.25, confidence: 0.5, probabilities: { 0: 0.75, 1: 0.25 } },
};
const ARRAYS = [
  { type: "predicate", name: "late", probability: 0.97 },
  { ...MAPS.desk, name: "desk", probabilities: shares("shipping", "other") },
  { ...MAPS.heat, name: "heat", probabilities: shares(0, 1) },
];
const usage = { input_tokens: 300, output_tokens: 0, total_input_tokens: 300, total_output_tokens: 0 };

let last;
const server = createServer(async (request, response) => {
  const { method, url, headers } = request;
  const sent = new Response(await buffer(request), { headers: { "content-type": headers["content-type"] ?? "" } });
  const form = headers["content-type"]?.startsWith("multipart") ? await sent.formData() : undefined;
  const part = form?.get("request");
  const body = JSON.parse((await (part ? new Response(part) : sent).text()) || "null");
  last = { method, url, key: headers.authorization ?? headers["x-goog-api-key"], body, headers, form };
  const reply = body
    ? { model: body.model, usage, answers: Array.isArray(body.questions) ? ARRAYS : MAPS }
    : { models: [] };
  response.statusCode = last.key?.endsWith(KEY) ? 200 : 401;
  response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
});
await once(server.listen(0, "127.0.0.1"), "listening");
after(() => server.close().closeAllConnections());
const origin = `http://127.0.0.1:${server.address().port}`;

// Both sides are set up by the vendors' own variables.
Object.assign(process.env, {
  TYPESAFE_BASE_URL: origin,
  TYPESAFE_API_KEY: KEY,
  OPENAI_BASE_URL: `${origin}/v1`,
  OPENAI_API_KEY: KEY,
});

/** What the server received once `sending` is done. */
async function received(sending) {
  await sending;
  const { method, url, key, body } = last;
  return { method, url, key, body };
}

test("@typesafe-ai/sdk and jev send the same request", async () => {
  const { late, desk, heat } = questions;
  const theirs = await received(
    new TypeSafeClient().systemOne({
      model: "jev-1.14.0",
      state: { note: state },
      questions: {
        late: noul(late.instructions, late.criteria),
        desk: choice(desk.instructions, desk.criteria),
        heat: score(heat.instructions, heat.criteria),
      },
    }),
  );
  const ours = await received(jev().decide({ state: { note: state }, questions }));
  assert.deepEqual(ours, theirs);
  assert.equal(JSON.stringify(ours.body.questions), JSON.stringify(theirs.body.questions));
});

test("@typesafe-ai/sdk and jev attach the same image, in multipart and in JSON", async () => {
  const headers = { "TypeSafe-Danger-Zone-Images": "true" };
  const request = { model: "jev-1.14.0", state: [state, image(Buffer.from(PNG, "base64"))], questions };
  await new TypeSafeClient().systemOne(request, { headers });
  const theirs = last;
  await jev().decide({ state, questions, images });
  const assetOf = ({ body }) => body.assets[body.state[1]];
  const file = Buffer.from(await theirs.form.get(assetOf(theirs).part).arrayBuffer());
  assert.deepEqual(assetOf(last), { type: assetOf(theirs).type, format: "png", data_base64: file.toString("base64") });
  assert.equal(last.headers["typesafe-danger-zone-images"], "true");
});

test("@typesafe-ai/sdk and discovery ask for the same list", async () => {
  const theirs = await received(new TypeSafeClient().models.list());
  const cacheFolder = mkdtempSync(join(tmpdir(), "sureline-"));
  after(() => rmSync(cacheFolder, { recursive: true }));
  assert.deepEqual(await received(discoverModels("jev", { cacheFolder })), theirs);
});

test("openai and openai-decisions send the same request", async () => {
  const theirs = await received(
    new OpenAI().decisions.create({
      model: "gpt-6-luna",
      input: state,
      questions: [
        {
          type: "predicate",
          name: "late",
          instructions: "Is a delay reported?\n\nCriteria for true:\nOverdue\n\nCriteria for false:\nOn time",
        },
        {
          type: "choice",
          name: "desk",
          instructions: "Pick a desk.",
          choices: [{ value: "shipping", description: "Parcels" }, { value: "other" }],
        },
        {
          type: "score",
          name: "heat",
          instructions: "How annoyed?",
          levels: [
            { label: "0", description: "calm" },
            { label: "1", description: '{"what":"irked","examples":["Again?"]}' },
          ],
        },
      ],
    }),
  );
  assert.deepEqual(await received(openaiDecisions().decide({ state, questions })), theirs);
});

test("openai and llm reach the same chat endpoint", async () => {
  const ours = await received(llm({ model: "chat" }).decide({ state, questions }));
  assert.deepEqual(await received(new OpenAI().chat.completions.create(ours.body)), ours);
});

// These clients map questions to each dialect themselves, so they check our mapping and not only our transport.
const apiKey = KEY;
for (const [name, model, path, sdk, pictures] of [
  ["jev", "jev-1.14.0", "/v1/systemone", createTypeSafeAi({ apiKey, baseURL: `${origin}/v1` })],
  ["openai-decisions", "gpt-6-luna", "/v1/decisions", createOpenAI({ apiKey, baseURL: `${origin}/v1` }), images],
  [
    "google-decisions",
    "gemini-decision-1",
    "/v1beta/decisions",
    createGoogle({ apiKey, baseURL: `${origin}/v1beta` }),
    images,
  ],
  ["perplexity", "pplx-decider-v1.2", "/v1/decisions", createPerplexity({ apiKey, baseURL: origin }), images],
]) {
  test(`the AI SDK and ${name} send the same request and read the same answers`, async () => {
    const request = { state, questions, images: pictures };
    const figures = ({ answers, calls }) => [
      Object.values(answers).map(({ value, probability, confidence }) => [value, probability, confidence]),
      calls[0].inputTokens,
    ];
    const expected = [
      [
        [true, 0.97, null],
        ["shipping", 0.75, 0.5],
        [0, 0.75, 0.5],
      ],
      300,
    ];
    assert.deepEqual(figures(await fromAiSdk(sdk.decisionModel(model)).decide(request)), expected);
    const theirs = await received();
    assert.deepEqual(figures(await provider(name, { apiKey, endpoint: origin + path }).decide(request)), expected);
    assert.deepEqual(await received(), theirs);
  });
}

test("fromAiSdk takes the real SDK's error for a wrong key as final", async () => {
  const model = createOpenAI({ apiKey: "wrong", baseURL: `${origin}/v1` }).decisionModel("gpt-6-luna");
  const { answers, calls } = await fromAiSdk(model).decide({ state, questions });
  assert.deepEqual([answers.late.code, answers.late.fatal, calls.length], ["authentication", true, 1]);
});
