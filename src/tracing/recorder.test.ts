import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { scratch } from "../../test/scratch.js";
import { defineEngine } from "../core/define-engine.js";
import { journalFiles, readJournal } from "../journal/read.js";
import { journalEventSchema } from "../journal/schema.js";
import { seededRandom } from "../stats/random.js";
import { openJournal } from "./journal.js";
import { recorder } from "./recorder.js";
import { summarize } from "./summary/summarize.js";

const questions = { team: { type: "choice", instructions: "WORDING", criteria: ["10", "2", "__proto__"] } };
const request = { state: "SECRET", questions };
const reply = { model: "m-1", inputTokens: 100, answers: { team: { probabilities: [0.7, 0.2, 0.1] } } };
const info = {
  model: "m",
  deployment: "eu",
  price: { inputPerMillionUsd: 2, outputPerMillionUsd: 0, checkedAt: "2027-01-01" },
};
const engineOf = (answer = () => reply, name = "e") => defineEngine({ name, info, answer });

async function eventsIn(path, name?) {
  const events = [];
  await readJournal(await journalFiles(path), (event) => events.push(journalEventSchema.parse(event)));
  return events.filter(({ event }) => name === undefined || event === name);
}

/** A program that records to the folder named by its argument, with the built package. */
function program(body, options = "") {
  const source = `import { writeSync } from "node:fs";
    import { defineEngine, recorder } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url))};
    const engine = defineEngine({ name: "e", answer: () => ({ answers: { q: { noul: 0.9 } } }) });
    const app = recorder(engine, { journal: process.argv[1], ${options} });
    const decide = () => app.decide({ state: "SECRET", questions: { q: { type: "noul" } } });
    ${body}`;
  return ["--input-type=module", "--eval", source];
}

afterEach(() => vi.useRealTimers());

it("records a decision, its action, its label and the outcome, and no text", async () => {
  const journal = scratch();
  let id: string;
  {
    await using app = recorder(engineOf(), { journal, metadata: { hardware: "cpu" } });
    const decision = await app.decide(request, { phase: "triage", observationId: 7, deadlineMs: 60_000 });
    id = decision.id;
    expect([decision.answers.team.value, decision.expired(), decision.recorded]).toEqual(["10", false, true]);
    app.action(decision, "rejected", { reason: "stale" });
    app.outcome("won", { score: 3 });
  }
  const later = openJournal({ journal });
  later.label(id, "2", { acceptable: ["10"] });
  await later.close();

  const [first] = await journalFiles(journal);
  expect(await eventsIn(first)).toMatchObject([
    { event: "run_start", metadata: { hardware: "cpu" }, record_inputs: false },
    { event: "engine", price: { checked_at: "2027-01-01" } },
    { event: "question", outcomes: ["10", "2", "__proto__"] },
    {
      id,
      phase: "triage",
      case_id: "7",
      deployment: "eu",
      requested_model: "m",
      cost_usd: 0.0002,
      deadline_missed: false,
    },
    { event: "action", decision_id: id, status: "rejected", reason: "stale", deadline_missed: false },
    { event: "run_outcome", outcome: "won", metrics: { score: 3 } },
  ]);
  expect(await eventsIn(journal, "label")).toMatchObject([{ decision_id: id, expected: "2", acceptable: ["2", "10"] }]);
  expect(readFileSync(first, "utf8")).not.toMatch(/SECRET|WORDING/);
});

it.each([() => performance.now(), () => Date.now()])("counts a deadline from the observation", async (now) => {
  const journal = scratch();
  await using app = recorder(engineOf(), { journal });
  const decision = await app.decide(request, { observedAt: now() - 50, deadlineMs: 40 });
  expect([decision.answers.team.ok, decision.expired()]).toEqual([true, true]);
  expect(await eventsIn(journal, "decision")).toMatchObject([{ deadline_missed: true }]);
  await expect(app.decide(request, { observedAt: now() + 60_000 })).rejects.toThrow("not a time in the past");
});

it("keeps the usage of an invalid reply, and counts no call for a forced decision", async () => {
  const journal = scratch();
  await using app = recorder(
    engineOf(() => ({ ...reply, answers: { team: { value: "x" } } })),
    { journal },
  );
  await app.decide(request);
  await app.decide({ ...request, eligible: { team: ["2"] } });
  expect(await eventsIn(journal, "decision")).toMatchObject([
    { calls: [{ status: "invalid", input_tokens: 100, cost_usd: 0.0002 }] },
    { calls: [], cost_usd: 0, answers: [{ forced: true, eligible: ["2"] }] },
  ]);
  expect(await eventsIn(journal, "question")).toMatchObject([{ outcomes: ["10", "2", "__proto__"] }]);
});

it("records a call that the caller cancelled", async () => {
  const journal = scratch();
  const hangs = (_, { signal }) => once(signal, "abort").then(() => signal.throwIfAborted());
  await using app = recorder(engineOf(hangs), { journal });
  const controller = new AbortController();
  const pending = app.decide(request, { signal: controller.signal });
  controller.abort();
  await expect(pending).rejects.toMatchObject({ name: "AbortError" });
  expect(await eventsIn(journal, "decision")).toMatchObject([{ cost_usd: null, calls: [{ code: "cancelled" }] }]);
});

it("keeps the state as it was asked, through the redactor, and none when the redactor fails", async () => {
  const journal = scratch();
  const errors = [];
  const redact = (state) => {
    if (state.hp === 0) throw new Error(state.name);
    state.name = "x";
    return state;
  };
  await using app = recorder(engineOf(), {
    journal,
    recordInputs: true,
    redact,
    onError: (error) => errors.push(error.message),
  });
  const state = { name: "SECRET", hp: 4 };
  const pending = app.decide({ state, questions });
  state.hp = 0;
  await pending;
  await app.decide({ state, questions });
  expect(state.name).toBe("SECRET");
  expect((await eventsIn(journal, "decision")).map((event) => event.state)).toEqual([{ name: "x", hp: 4 }, undefined]);
  expect([app.failures.redactor, errors.join()]).toEqual([1, expect.not.stringContaining("SECRET")]);
});

it("draws accepted decisions for audit at the stated rate, and keeps only their inputs", async () => {
  const journal = scratch();
  const inner = engineOf();
  const decide = async (asked) => {
    const decision = await inner.decide(asked);
    return {
      ...decision,
      answers: { team: { ...decision.answers.team, verdict: { band: asked.state, reason: "r" } } },
    };
  };
  const audit = { probability: 0.1, among: "accepted", recordInputs: true, random: seededRandom(1) };
  await using app = recorder({ ...inner, decide }, { journal, audit });
  for (let at = 0; at < 4_000; at++) await app.decide({ state: at % 2 ? "act" : "hand_over", questions });
  const kept = (await eventsIn(journal, "decision")).filter((event) => event.state ?? event.sample_probability);
  // Four standard deviations of 2,000 draws.
  expect(Math.abs(kept.length - 200)).toBeLessThan(54);
  for (const event of kept)
    expect(event).toMatchObject({ state: "act", sample_probability: 0.1, answers: [{ verdict: { band: "act" } }] });
});

it("waits on closing for decisions in flight and for their shadows", async () => {
  const journal = scratch();
  const slow = () => new Promise((resolve) => setTimeout(resolve, 5, reply));
  const app = recorder(engineOf(slow), { journal, shadow: engineOf(slow, "second") });
  const pending = app.decide(request);
  await app.close();
  const { id } = await pending;
  expect(await eventsIn(journal, "decision")).toMatchObject([{ id }, { engine: "second", shadow_of: id }]);
});

it("rotates by size and at midnight, into files that stand alone", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse("2027-01-01T23:59:59Z") });
  const journal = scratch();
  await using app = recorder(engineOf(), { journal, rotateBytes: 3_000 });
  const ids = [];
  for (let at = 0; at < 9; at++) ids.push((await app.decide(request)).id);
  vi.setSystemTime(Date.parse("2027-01-02T00:00:00Z"));
  ids.push((await app.decide(request)).id);
  expect((await eventsIn(journal, "decision")).map(({ id }) => id)).toEqual(ids);
  expect(readdirSync(journal).map((name) => name.slice(0, 8))).toEqual([
    "20270101",
    "20270101",
    "20270101",
    "20270102",
  ]);
  for (const file of await journalFiles(journal)) {
    expect((await eventsIn(file)).slice(0, 4).map(({ event }) => event)).toEqual([
      "run_start",
      "engine",
      "question",
      "decision",
    ]);
  }
});

it("refuses to overwrite, and refuses what it could not record faithfully", async () => {
  const journal = join(scratch(), "a.jsonl");
  await using app = recorder(engineOf(), { journal });
  const decision = await app.decide({ state: "s", questions: { ...questions, other: { type: "noul" } } });
  expect(() => recorder(engineOf(), { journal })).toThrow("already exists");
  expect(() => app.action(decision, "aplied")).toThrow('"applied"');
  expect(() => app.label(decision, "2")).toThrow("several questions");
  expect(() => app.label(decision.id, undefined)).toThrow("not an answer");
  expect(() => app.outcome("won", { ratio: Number.NaN })).toThrow("NaN");
});

it("loses nothing that it confirmed, and shows no state, when processes sharing a folder are killed", async () => {
  const journal = scratch();
  const loop =
    'for (;;) { const { id } = await decide(); app.action(id, "applied"); try { writeSync(1, id + "\\n"); } catch {} }';
  const random = seededRandom(7);
  const killed = async (afterBytes) => {
    const child = spawn(process.execPath, [...program(loop, "rotateBytes: 20000"), journal]);
    let output = "";
    child.stdout.on("data", (text) => {
      output += text;
      if (output.length > afterBytes) child.kill("SIGKILL");
    });
    await once(child, "close");
    return output.split("\n").slice(0, -1);
  };
  const moments = [0, ...Array.from({ length: 3 }, () => 20_000 * random())];
  const confirmed = (await Promise.all(moments.map(killed))).flat();
  const events = await eventsIn(journal);
  expect(confirmed.length).toBeGreaterThan(moments.reduce((sum, bytes) => sum + bytes) / 37 - 4);
  expect(JSON.stringify(events)).not.toContain("SECRET");
  const { entries } = await summarize({ paths: [journal] });
  expect(entries[0].decisions).toBe(events.filter(({ event }) => event === "decision").length);
  for (const key of ["id", "decision_id"]) {
    const stored = new Set(events.map((event) => event[key]));
    expect(confirmed.filter((id) => !stored.has(id))).toEqual([]);
  }
});

it.each([false, true])("when the file can grow no more, with strict %s", async (strict) => {
  const journal = scratch();
  const body = `process.on("SIGXFSZ", () => {});
    let recorded = 0;
    for (let at = 0; at < 100; at++) if ((await decide()).recorded) recorded++;
    console.log(JSON.stringify({ recorded, lost: app.failures.journal }));`;
  const args = [
    "-c",
    'ulimit -f 16; exec "$@"',
    "sh",
    process.execPath,
    ...program(body, `strict: ${strict}`),
    journal,
  ];
  const { status, stdout, stderr } = spawnSync("sh", args, { encoding: "utf8" });
  expect(status).toBe(strict ? 1 : 0);
  expect(stderr + readFileSync((await journalFiles(journal))[0], "utf8")).not.toContain("SECRET");
  if (strict) return;
  const { recorded, lost } = JSON.parse(stdout);
  expect([recorded + lost, lost > 0, stderr.match(/SurelineWarning/g).length]).toEqual([100, true, 1]);
  expect(await eventsIn(journal, "decision")).toHaveLength(recorded);
  expect(readFileSync((await journalFiles(journal))[0], "utf8")).toMatch(/\n$/);
});
