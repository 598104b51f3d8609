import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { jsonl, scratch } from "../../../test/scratch.js";
import { serve } from "../../../test/server.js";
import { seededRandom } from "../../stats/random.js";
import { exportParquet } from "../export/parquet.js";
import { summarize } from "./summarize.js";

const event = (name, fields) => ({ v: 1, event: name, run_id: "r", at: "2027-01-01T10:00:00.000Z", ...fields });
const answer = (fields) => ({ question: "q", question_hash: "h", type: "choice", status: "ok", value: "a", ...fields });
const call = (fields) => ({
  ...{ engine: "e", requested_model: "m", model: "m-1", status: "ok", latency_ms: 10 },
  ...{ input_tokens: 100, output_tokens: 1, cost_usd: 0.25, ...fields },
});
const decision = (id, fields?) =>
  event("decision", {
    ...{ id, engine: "e", setup: "s", deployment: null, requested_model: "m", phase: "p", state_hash: "x" },
    ...{ latency_ms: 10, cost_usd: 0.25, answers: [answer()], calls: [call()], ...fields },
  });
const timeout = call({ status: "unavailable", model: null, input_tokens: null, output_tokens: null, cost_usd: null });
const failed = { answers: [answer({ status: "unavailable", code: "timeout", value: undefined })], calls: [timeout] };
const gated = (band, value = "a") => ({
  answers: [answer({ value, verdict: { band, reason: "r", policy: null, threshold: null, fallback: null } })],
});
const label = (id, expected, fields?) => event("label", { decision_id: id, expected, ...fields });
const ofFiles = (files, options?) => summarize({ paths: [scratch(files)], ...options });
const ofEvents = (events, options?) => ofFiles({ "a.jsonl": jsonl(events) }, options);

it("counts requests, retries, failures, forced decisions and actions", async () => {
  const { entries, warnings } = await ofEvents([
    decision("1", { deadline_ms: 100, observation_age_ms: 10, deadline_missed: false }),
    decision("2", { latency_ms: 30, calls: [timeout, call()] }),
    decision("3", { latency_ms: 2_000, ...failed }),
    decision("4", { latency_ms: 0, calls: [], answers: [answer({ forced: true })] }),
    event("action", { decision_id: "1", status: "unknown" }),
    event("action", { decision_id: "1", status: "applied", at: "2027-01-01T10:00:00.091Z" }),
    event("action", { decision_id: "yesterday", status: "applied" }),
    event("from_the_future", {}),
  ]);
  expect(entries).toMatchObject([
    {
      ...{ decisions: 4, backend_evaluations: 3, model_requests: 4, forced_decisions: 1, valid_responses: 2 },
      ...{ errors: { timeout: 1 }, decisions_without_action_result: 2, action_deadline_misses: 1, deadline_misses: 0 },
      ...{ input_tokens: 200, unknown_usage_requests: 2, known_estimated_api_cost_usd: 0.5, unknown_cost_requests: 2 },
      ...{ median_latency_ms: 30, p95_latency_ms: 2_000, answered_median_latency_ms: 20, answered_p95_latency_ms: 30 },
      ...{ accuracy: null, acceptance_rate: null, returned_models: ["m-1"] },
    },
  ]);
  expect(entries[0].actions).toEqual({ applied: 1 });
  expect(warnings).toEqual([expect.stringContaining("the action of 1 decision")]);
});

it("gives the median and nearest rank of the sorted values, for every size and with ties", async () => {
  const random = seededRandom(3);
  const samples = Array.from({ length: 45 }, (_, size) =>
    Array.from({ length: size + 1 }, () => Math.floor(random() * 30)),
  );
  const events = samples.flatMap((values, at) =>
    values.map((latency_ms, n) => decision(`${at}-${n}`, { phase: `${at}`, latency_ms })),
  );
  const [entry] = (await ofEvents(events)).entries;
  for (const [figures, values] of [[entry, samples.flat()], ...samples.map((one, at) => [entry.phases[at], one])]) {
    const sorted = values.toSorted((a, b) => a - b);
    const n = sorted.length;
    expect(figures.median_latency_ms).toBe((sorted[(n - 1) >> 1] + sorted[n >> 1]) / 2);
    expect(figures.p95_latency_ms).toBe(sorted[Math.ceil(0.95 * n) - 1]);
  }
});

it("scores the latest label, counts a labelled failure as wrong, and lends labels to shadows", async () => {
  const { entries, warnings } = await ofEvents([
    event("question", { hash: "h", type: "choice", outcomes: ["a", "b"] }),
    label("1", "a", { at: "2027-01-03T00:00:00Z" }),
    ...[
      decision("1", gated("act")),
      decision("2", gated("act")),
      decision("3", gated("hand_over")),
      decision("4", failed),
    ],
    ...[decision("5", gated("act")), decision("s", { shadow_of: "2", answers: [answer({ value: "b" })] })],
    ...[label("1", "b"), label("2", "a"), label("2", "b", { question: "q" })],
    ...[label("3", "b", { acceptable: ["b", "a"] }), label("4", "A")],
  ]);
  expect(entries).toMatchObject([
    {
      acceptance_rate: 3 / 4,
      labelled: 4,
      accuracy: 2 / 4,
      questions: { q: { accuracy_answered: 2 / 3, accuracy_accepted: 1 / 2 } },
    },
    { shadow: true, labelled: 1, accuracy: 1, decisions_without_action_result: 0 },
  ]);
  expect(warnings).toEqual([expect.stringContaining("1 answer whose label is none of the options")]);
});

it("counts an answer as wrong, with no warning, when no option fits", async () => {
  const question = event("question", { hash: "h", type: "choice", outcomes: ["a", "b"] });
  const { entries, warnings } = await ofEvents([question, decision("1"), label("1", "(none of these)")]);
  expect([entries[0].accuracy, warnings]).toEqual([0, []]);
});

it("takes labels from the folder beside a lone file, and none that the model gave itself", async () => {
  const folder = scratch({
    "a.jsonl": jsonl([decision("1"), decision("2"), label("2", "a", { source: "self" })]),
    "a.jsonl.labels/b.jsonl": jsonl([label("1", "b"), label("stray", "b")]),
  });
  const { entries, warnings } = await summarize({ paths: [join(folder, "a.jsonl")] });
  expect(entries).toMatchObject([{ labelled: 1, accuracy: 0 }]);
  expect(warnings).toEqual([expect.stringContaining("source is self"), expect.stringContaining("does not hold")]);
});

it("warns of a label that does not say which of several questions it is for", async () => {
  const answers = [answer(), answer({ question: "other" })];
  const { entries, warnings } = await ofEvents([
    decision("1", { answers }),
    label("1", "a"),
    label("1", "a", { question: "typo" }),
  ]);
  expect([entries[0].labelled, warnings]).toEqual([0, [expect.stringContaining("2 labels")]]);
});

it("splits time into windows, and keeps an action that came after the period", async () => {
  const times = ["09:59:59.999", "10:00:00", "10:59:59.999", "11:00:00", "12:00:00"];
  const events = times.map((time, at) => decision(`${at}`, { at: `2027-01-01T${time}Z`, latency_ms: at }));
  events.push(event("action", { decision_id: "3", status: "applied", at: "2027-01-02T00:00:00Z" }));
  const { entries } = await ofEvents(events, {
    since: "2027-01-01T11:00+01:00",
    until: "2027-01-01 12:00",
    every: "1h",
  });
  expect(entries[0].windows).toMatchObject([
    { start: "2027-01-01T10:00:00.000Z", decisions: 2, median_latency_ms: 1.5 },
    { start: "2027-01-01T11:00:00.000Z", decisions: 1, median_latency_ms: 3, actions: { applied: 1 } },
  ]);
  await expect(ofEvents(events, { since: "2027-02-30" })).rejects.toThrow("is not a time");
});

const TWO = jsonl([decision("1"), decision("2")]);

it.each(
  [
    ["a.jsonl.gz", gzipSync(TWO), 0],
    ["it's [1]*?.jsonl", TWO, 0],
    ["saved.jsonl", `\ufeff${TWO.replaceAll("\n", "\r\n\r\n")}`, 0],
    ["unended.jsonl", TWO.trim(), 0],
    ["long.jsonl", jsonl([decision("1"), decision("2", { state: "x".repeat(2e7) })]), 0],
    ["half-emoji.jsonl", jsonl([decision("1"), decision("2", { state: "\ud83d" })]), 0],
    ["torn.jsonl", `${TWO}{"v":1,"eve`, 1],
    ["torn.jsonl.gz", gzipSync(`${TWO}{"v":1,"eve`), 1],
  ].map(([name, content, warned]) => ({ name, content, warned })),
)("reads $name", async ({ name, content, warned }) => {
  const { entries, warnings } = await ofFiles({ [name]: content, "empty.jsonl": "" });
  expect([entries[0].decisions, warnings.length]).toEqual([2, warned]);
});

it("keeps an escaped emoji whole in a file that also holds half of one", async () => {
  const text = jsonl([decision("1", { phase: "@", state: "\ud83d" })]).replace("@", String.raw`\ud83d\ude00`);
  expect(Object.keys((await ofFiles({ "a.jsonl": text })).entries[0].phases)).toEqual(["😀"]);
});

it.each([
  ["a.jsonl:3: this line is not JSON", { "a.jsonl": `${TWO}{"state":"SECRET\n${jsonl([decision("3")])}` }],
  ["a.jsonl:3: this journal has format version 2", { "a.jsonl": `${TWO}{"v":2}\n` }],
  ["a.jsonl:3: `latency_ms`", { "a.jsonl": TWO + jsonl([decision("3", { latency_ms: "SECRET" })]) }],
  ["a.jsonl:3: `id`", { "a.jsonl": TWO + jsonl([decision(undefined)]) }],
  ['decision "1" appears twice', { "a.jsonl": TWO, "a.jsonl.gz": gzipSync(TWO) }],
  [
    "cut short",
    { "a.jsonl.gz": gzipSync(jsonl(Array.from({ length: 9_000 }, (_, at) => decision(`${at}`)))).subarray(0, -2_000) },
  ],
  ["this is not a journal", { "a.jsonl": '{"state":"SECRET"}\n' }],
  ["it holds no journal", {}],
])("refuses with: %s", async (message, files) => {
  const error = await ofFiles(files).catch((thrown) => thrown);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain("SECRET");
});

it("gives the same from Parquet, however often a growing journal is exported", async () => {
  const events = [decision("1", gated("act")), decision("2", { at: "2027-01-02T00:00:00Z" }), label("1", "a")];
  const output = join(scratch(), "it's [1]");
  await exportParquet({ paths: [scratch({ "a.jsonl": jsonl(events.slice(0, 1)) })], out: output });
  const { files } = await exportParquet({ paths: [scratch({ "a.jsonl.gz": gzipSync(jsonl(events)) })], out: output });
  expect(files.map((path) => /day=([\d-]+)/.exec(path)[1])).toEqual(["2027-01-01", "2027-01-02"]);
  expect(await summarize({ paths: [output] })).toEqual(await ofEvents(events));
});

it("refuses a table name that is not one, before it sends anything", async () => {
  const { origin: url, requests } = await serve((_, response) => response.end("<html>"));
  await expect(summarize({ trino: { url, table: 'a.b.c"; DROP TABLE x' } })).rejects.toThrow("not a full table name");
  expect(requests).toEqual([]);
});
