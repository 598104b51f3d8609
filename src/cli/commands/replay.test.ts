import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { sureline } from "../../../test/cli.js";
import { jsonl, scratch } from "../../../test/scratch.js";
import { serve, systemOneReply } from "../../../test/server.js";
import { defineEngine } from "../../core/define-engine.js";
import { recorder } from "../../tracing/recorder.js";

const packets = (amount) =>
  jsonl(
    Array.from({ length: amount }, (_, n) => ({ state: { n }, instructions: "Pick.", options: { a: "A", b: "B" } })),
  );
const firstOutcome = (request) =>
  systemOneReply(request, (id) => Object.keys(request.body.questions[id].criteria ?? { true: 1 })[0]);

async function setUp(input, handle = firstOutcome) {
  const server = await serve(handle);
  const toml = `[backends.mine]\nprovider = "systemone"\nendpoint = "${server.endpoint}"\ninput_per_million_usd = 1000\n`;
  const cwd = scratch({ "packets.jsonl": input, "providers.toml": toml });
  const flags = ["--config", "providers.toml", "--backend", "mine", "--output", "out.jsonl", "--json"];
  const run = (path, ...more) => sureline(["replay", path, ...flags, ...more], { cwd });
  return { ...server, cwd, run };
}

it("sends every packet, one at a time and in order, with no hidden limit", async () => {
  let [open, most] = [0, 0];
  const { run, requests, cwd } = await setUp(packets(25), async (request) => {
    most = Math.max(most, ++open);
    await new Promise((resume) => setTimeout(resume, 2));
    open--;
    return firstOutcome(request);
  });
  const { code, json } = await run("packets.jsonl");
  expect([code, most]).toEqual([0, 1]);
  expect(requests.map(({ body }) => body.state.n)).toEqual([...Array(25).keys()]);
  expect(json()).toMatchObject({
    entries: [{ backend: "mine", actions: { skipped: 25 } }],
    runs: [{ outcome: "replay_complete" }],
  });
  expect(readFileSync(join(cwd, "out.jsonl"), "utf8")).not.toContain("Pick.");
  expect((await run("packets.jsonl")).stderr).toContain("already exists");
});

it("reads all three types, and keeps the order of options", async () => {
  const lines = [
    '{"state":4,"instructions":"Pick.","options":{"10":{"b":1,"a":"é"},"2":null}}',
    '{"state":"s","instructions":"Rate.","type":"score","levels":["low",2]}',
    '{"state":"s","instructions":"Is it?","type":"noul","phase":"p"}',
  ];
  const { run, requests } = await setUp(lines.join("\r\n"));
  expect((await run("packets.jsonl")).json().entries[0]).toMatchObject({
    valid_responses: 3,
    question_types: { choice: 1, noul: 1, score: 1 },
  });
  expect(requests[0].text).toContain(String.raw`"criteria":{"10":"{\"a\":\"é\",\"b\":1}","2":`);
});

it.each([
  [["--limit", "2"], "limit", 0, 2],
  // Each request costs ten cents.
  [["--max-cost", "0.35", "--concurrency", "4"], "cost_limit", 4, 3],
])("stops at %j with an outcome of its own", async (flags, outcome, status, sent) => {
  const { run, requests } = await setUp(packets(9));
  const { code, json } = await run("packets.jsonl", ...flags);
  expect([json().runs[0].outcome, code, requests.length]).toEqual([outcome, status, sent]);
});

it("starts no request before its tick", async () => {
  const { run, cwd } = await setUp(packets(4));
  await run("packets.jsonl", "--cadence", "100");
  const times = readFileSync(join(cwd, "out.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => Date.parse(JSON.parse(line).at));
  expect(times.at(-1) - times[0]).toBeGreaterThanOrEqual(299);
});

it("checks every packet before it sends one, and gives up on a wrong key", async () => {
  const bad = await setUp(`${packets(2)}{"state":"SECRET","instructions":"Pick."}\n`);
  expect(await bad.run("packets.jsonl")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("line 3: it has no `options`"),
  });
  expect([bad.requests, existsSync(join(bad.cwd, "out.jsonl"))]).toEqual([[], false]);

  const locked = await setUp(packets(5), (_, response) => response.writeHead(401).end());
  const { code, json } = await locked.run("packets.jsonl");
  expect([code, json().runs[0].outcome, locked.requests.length]).toEqual([3, "engine_down", 1]);
});

it("replays a journal's inputs, and scores the new engine on its labels", async () => {
  const { run, requests, cwd } = await setUp("");
  const old = defineEngine({ name: "old", answer: () => ({ answers: { q: { value: "c" } } }) });
  const app = recorder(old, { journal: join(cwd, "live"), recordInputs: true });
  const questions = { q: { type: "choice", instructions: "Pick.", criteria: ["a", "b", "c"] } };
  for (const truth of ["b", "b", "c"])
    app.label(await app.decide({ state: truth, questions, eligible: { q: ["b", "c"] } }), truth);
  await app.close();
  expect((await run("live")).json().entries).toMatchObject([{ backend: "mine", labelled: 3, accuracy: 2 / 3 }]);
  expect(Object.keys(requests[0].body.questions.q.criteria)).toEqual(["b", "c"]);
});
