import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { image, noul, TypeSafeClient } from "@typesafe-ai/sdk";
import OpenAI from "openai";
import { parse } from "yaml";
import { bench, calibrate, loadGate, loadTfidf } from "../../dist/index.js";

const ROOT = join(import.meta.dirname, "../..");
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
const apiKey = "the-applications-old-key";
const folder = mkdtempSync(join(tmpdir(), "sureline-gateway-"));
const children = [];
after(async () => {
  await Promise.all(children.map((child) => child.kill() && once(child, "exit")));
  upstream.close();
  rmSync(folder, { recursive: true });
});

async function startGateway(...flags) {
  const child = spawn(process.execPath, [join(ROOT, "dist/cli/main.js"), "serve", "--port", "0", ...flags], {
    cwd: folder,
    env: { UPSTREAM_KEY: "the-gateways-key" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  children.push(child);
  for await (const line of child.stdout) return String(line).trim();
  throw new Error("The gateway did not start.");
}

function isJournalled(id) {
  const journal = join(folder, "journal");
  return readdirSync(journal).some((file) => readFileSync(join(journal, file), "utf8").includes(`"id":"${id}"`));
}

// One gateway serves a calibrated model. The right answers are those that the model gives in this process.
const { questions } = parse(readFileSync(join(ROOT, "examples/triage/sureline.yaml"), "utf8"));
const cases = join(ROOT, "examples/triage/cases.jsonl");
const lock = join(folder, "lock.json");
const { run } = await bench({ cases, questions, train: { share: 0.5 }, engines: ["tfidf"], out: join(folder, "run") });
await calibrate({ run, maxError: 0.15, out: lock });
const state = "Someone stole my card and used it for payments that I did not make. Zoë 😀";
const { answers: right } = await (await loadTfidf(join(folder, "run/models/tfidf.model"))).decide({ state, questions });
const { band } = (await (await loadGate(lock)).decide({ state, questions })).answers.fraud;
const local = await startGateway("--lock", lock);

// The other stands before a Jev that gives the statuses it is told to, and then answers.
const received = [];
const statuses = [];
const upstream = createServer(async (request, response) => {
  received.push({ headers: request.headers, body: await json(request) });
  const reply = { model: "jev-1.14.0", answers: { late: { type: "noul", noul: 0.97 } } };
  response.writeHead(statuses.shift() ?? 200, { "retry-after-ms": "1" }).end(JSON.stringify(reply));
});
await once(upstream.listen(0, "127.0.0.1"), "listening");
const endpoint = `http://127.0.0.1:${upstream.address().port}/v1/systemone`;
const engines = { jev: { provider: "jev", endpoint, api_key_env: "UPSTREAM_KEY" } };
writeFileSync(join(folder, "remote.json"), JSON.stringify({ engines }));
const remote = await startGateway("remote.json");
const late = { state, questions: { late: noul("Is it late?") } };
const lateInOpenAi = {
  model: "gpt-6-luna",
  input: state,
  questions: [{ type: "predicate", name: "late", instructions: "Late?" }],
};

test("@typesafe-ai/sdk gets the model's answers, id and verdict, and sends zstd", async () => {
  let encoding;
  const watching = (url, init) => {
    encoding = new Headers(init.headers).get("content-encoding");
    return fetch(url, init);
  };
  const client = new TypeSafeClient({ apiKey, baseURL: local, fetch: watching });
  const { model, answers, sureline } = await client.systemOne({ state, questions });
  assert.equal(encoding, "zstd");
  assert.equal(model, right.fraud.model);
  assert.equal(answers.fraud.noul, right.fraud.noul);
  assert.equal(answers.fraud.sureline.band, band);
  assert.equal(answers.dispatch.choice, "security");
  assert.deepEqual(answers.dispatch.probabilities, right.dispatch.probabilities);
  assert.equal(answers.urgency.score, right.urgency.score);
  assert.deepEqual(Object.values(answers.urgency.legend), questions.urgency.criteria);
  assert.ok(isJournalled(sureline.id));
  assert.match(JSON.stringify(await client.models.list()), /tfidf/);
});

test("typesafe-sdk for Python does too", () => {
  const read = JSON.parse(
    execFileSync(process.env.SURELINE_PYTHON, [join(import.meta.dirname, "client.py")], {
      input: JSON.stringify({ state, questions }),
      env: { TYPESAFE_API_KEY: apiKey, TYPESAFE_BASE_URL: local },
    }),
  );
  const { id, refusal, ...answers } = read;
  assert.deepEqual(answers, {
    model: right.fraud.model,
    fraud: right.fraud.noul,
    dispatch: right.dispatch.probabilities,
    urgency: right.urgency.score,
    band,
    encoding: "zstd",
    models: [right.fraud.model],
  });
  assert.ok(isJournalled(id));
  assert.match(refusal, /422.*not trained on it/);
});

test("openai gets them as well", async () => {
  const { fraud, dispatch, urgency } = questions;
  const client = new OpenAI({ apiKey, baseURL: `${local}/v1` });
  const sides = ["true", "false"].map((side) => `Criteria for ${side}:\n${fraud.criteria[side]}`);
  const choices = Object.entries(dispatch.criteria).map(([value, description]) => ({ value, description }));
  const levels = urgency.criteria.map((level, at) => ({ label: String(at), description: JSON.stringify(level) }));
  const reply = await client.decisions.create({
    model: "gpt-6-luna",
    input: state,
    questions: [
      { type: "predicate", name: "fraud", instructions: [fraud.instructions, ...sides].join("\n\n") },
      { type: "choice", name: "dispatch", instructions: dispatch.instructions, choices },
      { type: "score", instructions: urgency.instructions, levels },
    ],
  });
  const [yes, choice, score] = reply.answers;
  assert.deepEqual([yes.probability, yes.sureline.band], [right.fraud.noul, band]);
  assert.deepEqual(choice.probabilities.map(Object.values), Object.entries(right.dispatch.probabilities));
  assert.deepEqual([choice.choice, score.name, score.score], ["security", null, right.urgency.score]);
  assert.ok(isJournalled(reply._request_id));
  assert.equal((await client.models.list()).data[0].id, reply.model);
});

test("an image reaches the upstream, and the application's key does not", async () => {
  const client = new TypeSafeClient({ apiKey, baseURL: remote });
  const { answers } = await client.systemOne({ ...late, state: [state, image(Buffer.from(PNG, "base64"))] });
  const { headers, body } = received.at(-1);
  assert.equal(answers.late.noul, 0.97);
  assert.equal(headers.authorization, "Bearer the-gateways-key");
  assert.deepEqual(body.state, [state, ...Object.keys(body.assets)]);
  assert.equal(Object.values(body.assets)[0].data_base64, PNG);
});

test("both SDKs retry past a rate limit that outlasts the gateway's own retries", async () => {
  statuses.push(429, 429, 429, 429);
  assert.equal((await new TypeSafeClient({ apiKey, baseURL: remote }).systemOne(late)).answers.late.noul, 0.97);
  statuses.push(429, 429, 429, 429);
  const { answers } = await new OpenAI({ apiKey, baseURL: `${remote}/v1` }).decisions.create(lateInOpenAi);
  assert.equal(answers[0].probability, 0.97);
});

test("the gateway's wrong key is a server error to both, which openai does not retry", async () => {
  const fault = { status: 502, message: /gateway's own setup is at fault/ };
  statuses.push(401);
  await assert.rejects(new OpenAI({ apiKey, baseURL: `${remote}/v1` }).decisions.create(lateInOpenAi), fault);
  statuses.push(401, 401, 401);
  await assert.rejects(new TypeSafeClient({ apiKey, baseURL: remote }).systemOne(late), fault);
});
