import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { DESK, runOf, SPAM } from "../../test/runs.js";
import { scratch } from "../../test/scratch.js";
import { bench } from "../bench/index.js";
import { failure } from "../core/answer.js";
import { defineEngine } from "../core/define-engine.js";
import { prepareRequest } from "../core/prepare.js";
import { decisionEvent, engineRecord } from "../journal/events.js";
import { judgeWith } from "./apply.js";
import { calibrateRun } from "./calibrate.js";
import { calibrate, cascade, gate, loadGate, readLock } from "./index.js";
import { writeLock } from "./lock.js";
import { lockSchema } from "./lock-schema.js";

const times = (count, row) => Array.from({ length: count }, () => row);
const sure = (probability, more) => ({ value: "refund", probability, ...more });
const DOWN = failure("unavailable", "timeout", "It timed out.");

function engine(name, raw, reply = {}) {
  const answers = ({ questions }) => Object.fromEntries(questions.map(({ id }) => [id, raw]));
  return defineEngine({ name, answer: (ask) => ({ model: `${name}-1`, answers: answers(ask), ...reply }) });
}

async function verdict(inner, lock, request) {
  const { answers } = await gate(inner, lock).decide({ state: "text", questions: DESK, ...request });
  const [result] = Object.values(answers);
  expect(result.band).toBe(result.verdict.band);
  return `${result.band} ${result.verdict.reason}`;
}

describe("a gate on one engine", () => {
  const lockFor = (more, a = {}, options = {}) =>
    calibrateRun(runOf(times(100, { truth: "refund", a: sure(0.9, more) }), { engines: { a } }), options).lock;
  const lock = lockFor({}, {}, { fallback: "llm" });

  it("accepts at the threshold, and names the fallback below it", async () => {
    const at = async (p) =>
      (await gate(engine("a", sure(p)), lock).decide({ state: "", questions: DESK })).answers.desk;
    const common = { policy: lock.policies[0].id, threshold: 0.9 };
    expect((await at(0.9)).verdict).toEqual({ band: "act", reason: "certified", fallback: "llm", ...common });
    expect((await at(0.89)).verdict).toEqual({
      band: "hand_over",
      reason: "below_threshold",
      fallback: "llm",
      ...common,
    });
  });

  const asking = (change) => ({ questions: { desk: { ...DESK.desk, ...change } } });
  it.each([
    ["model_changed", engine("a", sure(1), { model: "a-2" })],
    ["model_changed", engine("a", sure(1), { model: null })],
    ["no_policy", engine("b", sure(1))],
    ["no_policy", engine("a", sure(1)), { questions: { ["__proto__"]: DESK.desk } }],
    ["question_changed", engine("a", sure(1)), asking({ instructions: "Which?" })],
    ["question_changed", engine("a", sure(1)), asking({ criteria: ["billing", "refund", "other"] })],
    ["failure", engine("a", DOWN)],
    ["no_probability", engine("a", sure(null))],
    ["forced", engine("a", sure(1)), { eligible: { desk: ["refund"] } }],
    ["narrowed", engine("a", sure(1)), { eligible: { desk: ["refund", "other"] } }],
    ["truncated", engine("a", sure(1), { truncated: true })],
  ])("fails closed with %s", async (reason, inner, request) => {
    expect(await verdict(inner, lock, request)).toBe(`hand_over ${reason}`);
  });

  it("accepts narrowed and truncated answers when its cases had them too", async () => {
    const eligible = ["refund", "other"];
    const seen = lockFor({ eligible, truncated: true });
    expect(await verdict(engine("a", sure(1), { truncated: true }), seen, { eligible: { desk: eligible } })).toBe(
      "act certified",
    );
    expect(await verdict(engine("a", sure(1)), lock, { eligible: { desk: DESK.desk.criteria } })).toBe("act certified");
  });

  it("refuses an edited lock that did not come through readLock", () => {
    const edited = structuredClone(lock);
    edited.policies[0].stages[0].lines[0].threshold = 0.5;
    expect(() => gate(engine("a", sure(1)), edited)).toThrow("was edited");
  });

  it("never applies an advisory policy", async () => {
    expect(await verdict(engine("a", sure(1)), lockFor({}, { outOfFold: true }))).toBe("hand_over advisory");
  });

  it("binds to a checkpoint, and to the whole set of questions for an engine that reads them jointly", async () => {
    const bound = lockFor({ checkpoint: "x" }, { joint: true });
    expect(await verdict(engine("a", sure(1), { checkpoint: "x" }), bound)).toBe("act certified");
    expect(await verdict(engine("a", sure(1)), bound)).toBe("hand_over model_changed");
    const both = { questions: { ...DESK, ...SPAM } };
    expect(await verdict(engine("a", sure(1), { checkpoint: "x" }), bound, both)).toBe("hand_over question_changed");
    expect(await verdict(engine("a", sure(1)), lock, both)).toBe("act certified");
  });

  it("warns when a guard cannot judge", async () => {
    const policies = { spam: { guard: { max_false_positive_rate: 0.1, min_recall: 0.9 } } };
    const rows = ["true", "false"].flatMap((truth) => times(50, { truth, a: { value: truth, probability: 0.9 } }));
    const guard = calibrateRun(runOf(rows, { questions: SPAM, policies })).lock;
    const bands = [{ noul: 0.1 }, { noul: 0.6 }, { noul: 0.9 }, DOWN].map((raw) =>
      verdict(engine("a", raw), guard, { questions: SPAM }),
    );
    expect(await Promise.all(bands)).toEqual([
      "allow certified",
      "warn grey_zone",
      "quarantine certified",
      "warn failure",
    ]);
  });

  it("adds the probability after a kept temperature", async () => {
    const a = { value: "true", probability: 0.9, probabilities: [0.1, 0.9] };
    const rows = Array.from({ length: 400 }, (_, at) => ({ truth: String(at % 4 > 0), a }));
    const tempered = calibrateRun(runOf(rows, { questions: SPAM }), { maxError: 0.4, temperature: true }).lock;
    const { answers } = await gate(engine("a", { noul: 0.9 }), tempered).decide({ state: "", questions: SPAM });
    expect(answers.spam).toMatchObject({ probability: 0.9, calibratedProbability: expect.closeTo(0.75, 5) });
  });

  it("gives a verdict when a loaded gate's engine throws", async () => {
    const loaded = await loadGate(lock, { engines: [{ name: "a", decide: () => Promise.reject(new Error()) }] });
    const { answers } = await loaded.decide({ state: "", questions: DESK });
    expect(answers.desk.verdict).toMatchObject({ band: "hand_over", reason: "failure", fallback: "llm" });
  });

  it("refuses a lock that was not awaited", async () => {
    await expect(loadGate(Promise.resolve(lock))).rejects.toThrow("await readLock");
    expect(() => gate(engine("a", sure(1)), Promise.resolve(lock))).toThrow("await readLock");
  });
});

describe("a gate on a cascade", () => {
  const rows = Array.from({ length: 1000 }, (_, at) => {
    const answer = (knows) => (knows ? sure(0.95) : { value: "other", probability: 0.4 });
    return { truth: "refund", a: answer(at % 10 < 6), b: answer(at % 10 < 9) };
  });
  const run = runOf(rows, { engines: { a: { usd: 1 }, b: { usd: 9 } } });
  const { lock } = calibrateRun(run);
  const pair = (a, b) => [engine("a", a), engine("b", b)];

  it.each([
    [sure(0.5), sure(1), "act certified"],
    [sure(0.4), sure(0.95), "act certified"],
    [DOWN, sure(0.95), "act certified"],
    [sure(0.4), sure(0.9), "hand_over below_threshold"],
    [sure(0.4), DOWN, "hand_over unsure"],
  ])("judges %o then %o, live and in a journal alike", async (a, b, expected) => {
    const loaded = await loadGate(lock, { engines: pair(a, b) });
    const request = { state: "text", questions: loaded.questions };
    const decision = await loaded.decide(request);
    const live = decision.answers.desk.verdict;
    expect(`${live.band} ${live.reason}`).toBe(expected);
    const record = engineRecord(loaded);
    const event = decisionEvent({ engine: record, questions: prepareRequest(request) }, decision);
    const [answer] = event.answers;
    expect(judgeWith(lock, record)("desk", answer, { questionHash: answer.question_hash, setHash: "" })).toEqual(live);
  });

  it("holds a stage to confirm on a route that was not calibrated", async () => {
    const other = (a, below) => verdict(cascade(pair(a, sure(1)), { below }), lock);
    expect(await other(sure(0.95), 0.9)).toBe("act certified");
    expect(await other(sure(0.6), 0.9)).toBe("confirm uncalibrated_stage");
    expect(await other(sure(1), 0.99)).toBe("confirm uncalibrated_stage");
    const unknown = cascade([engine("a", sure(0.4)), engine("llm", sure(1))]);
    expect(await verdict(unknown, lock)).toBe("hand_over no_policy");
  });

  it("holds a later stage to confirm when each stage has a gate of its own", async () => {
    const stages = pair(sure(0.9), sure(1)).map((one) => gate(one, lock));
    const { answers } = await cascade(stages).decide({ state: "", questions: DESK });
    const held = { band: "confirm", reason: "uncalibrated_stage", fallback: "human" };
    expect(answers.desk).toMatchObject({ engine: "b", band: "confirm", verdict: held });
  });

  it("says which engine it needs", async () => {
    await expect(loadGate(lock, { engines: [engine("a", DOWN)] })).rejects.toThrow('needs the engine "b"');
  });

  it("certifies each stage of a benchmarked cascade on the cases that reached it", async () => {
    const cases = Array.from({ length: 400 }, (_, at) => ({ state: `${at}`, expected: "refund" }));
    const stage = (name, raw) =>
      defineEngine({ name, answer: ({ state }) => ({ model: name, answers: { desk: raw(+state) } }) });
    const fast = stage("fast", (n) => sure(n < 380 ? 0.9 : 0.5));
    const both = cascade([fast, stage("slow", () => sure(1))], { name: "both" });
    const out = join(scratch(), "run");
    await bench({ cases, questions: DESK, engines: [both], out });
    const { lock: declared } = await calibrate({ run: out, out: join(out, "lock.json") });
    expect(declared.policies[0]).toMatchObject({ coverage: 0.95, escalated: 0.05 });
    expect(await verdict(both, declared, { state: "1" })).toBe("act certified");
    expect(await verdict(both, declared, { state: "399" })).toBe("hand_over uncalibrated_stage");
  });
});

describe("a lock file", () => {
  const { lock } = calibrateRun(runOf(times(100, { truth: "refund", a: sure(0.9) })));
  const saved = (edit = (text) => text) => {
    const path = join(scratch(), "sureline.lock.json");
    writeLock(path, lock);
    writeFileSync(path, edit(readFileSync(path, "utf8")));
    return readLock(path);
  };

  it("reads back the same, also as Windows saves it", async () => {
    expect(await saved()).toEqual(lock);
    expect(await saved((text) => `\ufeff${text.replaceAll("\n", "\r\n")}`)).toEqual(lock);
  });

  it.each([
    [(text) => text.slice(0, 100), "not JSON"],
    [(text) => `<<<<<<< ours\n${text}`, "merge conflict"],
    [() => '{"name":"app"}', "not a lock file"],
    [(text) => text.replace('"v": 1', '"v": 2'), "format version 2"],
    [(text) => text.replace('"coverage": 1', '"coverage": "all"'), "at questions.0.frontier.0.coverage"],
    [(text) => text.replaceAll('"threshold": 0.9', '"threshold": 0.5'), "was edited"],
  ])("is refused after %s", async (edit, message) => {
    await expect(saved(edit)).rejects.toThrow(message);
  });

  it("has a published schema", async () => {
    const schema = `${JSON.stringify(z.toJSONSchema(lockSchema), null, 2)}\n`;
    await expect(schema).toMatchFileSnapshot("../../schemas/lock.schema.json");
  });

  it("keeps options named like numbers or built-ins, in their order", async () => {
    const questions = { constructor: { type: "choice", criteria: ["10", "__proto__", "2"] } };
    const rows = times(100, { truth: "__proto__", a: { value: "__proto__", probability: 0.9 } });
    const policies = { constructor: { options: [{ answer: "__proto__", max_error: 0.05 }] } };
    const path = join(scratch(), "lock.json");
    writeLock(path, calibrateRun(runOf(rows, { questions, policies })).lock);
    const loaded = await loadGate(path, { engines: [engine("a", { value: "__proto__", probability: 0.9 })] });
    const { answers } = await loaded.decide({ state: "", questions: loaded.questions });
    expect(answers.constructor.band).toBe("act");
  });
});
