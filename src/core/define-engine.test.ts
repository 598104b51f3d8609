import { expect, it, onTestFinished, vi } from "vitest";
import { defineEngine } from "./define-engine.js";
import { prepareQuestions } from "./prepare.js";

const desk = { type: "choice", criteria: { billing: null, shipping: null, other: null } } as const;
const hashOf = (question) => prepareQuestions({ question })[0].hash;

it("makes order and wording part of a question's identity, but not its spelling in code", () => {
  expect(hashOf({ ...desk, criteria: ["billing", ["shipping", null], "other"] })).toBe(hashOf(desk));
  expect(hashOf({ ...desk, criteria: ["shipping", "billing", "other"] })).not.toBe(hashOf(desk));
  expect(hashOf({ ...desk, instructions: "Pick." })).not.toBe(hashOf(desk));
});

it("notices a question that was edited in place", () => {
  const questions = { late: { type: "noul" as const, instructions: "Late?" } };
  const before = prepareQuestions(questions)[0].hash;
  questions.late.instructions = "Early?";
  expect(prepareQuestions(questions)[0].hash).not.toBe(before);
});

it("answers a single eligible option without asking", async () => {
  const answer = vi.fn();
  const decision = await defineEngine({ name: "e", answer }).decide({
    state: "x",
    questions: { desk },
    eligible: { desk: ["other"] },
  });
  expect(decision).toMatchObject({ answers: { desk: { value: "other", forced: true } }, calls: [], costUsd: 0 });
  expect(answer).not.toHaveBeenCalled();
});

it("turns a thrown error into a failure that does not quote it", async () => {
  const engine = defineEngine({ name: "e", answer: ({ state }) => JSON.parse(state as string) });
  const { answers } = await engine.decide({ state: "private words", questions: { desk } });
  expect(answers.desk).toMatchObject({ kind: "unavailable", code: "engine_error" });
  expect(JSON.stringify(answers)).not.toMatch("private");
});

it("prints a thrown error and its cause only on request, and never their fields", async () => {
  const print = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
  const error = Object.assign(new Error("outer", { cause: new RangeError("inner") }), { headers: { key: "secret" } });
  const engine = defineEngine({ name: "e", answer: () => Promise.reject(error) });
  for (const debug of ["", "1"]) {
    vi.stubEnv("SURELINE_DEBUG", debug);
    const { answers } = await engine.decide({ state: "x", questions: { desk } });
    expect(answers.desk.message).toBe("The engine threw Error. Set SURELINE_DEBUG=1 to see why.");
  }
  expect(print.mock.calls).toEqual([[`${error.stack}\nCaused by ${error.cause.stack}`]]);
});

it("takes a figure that is no amount as unknown, and a misshapen failure as invalid", async () => {
  const reply = { answers: { desk: { ok: false } }, costUsd: Number.NaN, latencyMs: -3, inputTokens: "7" };
  expect(
    await defineEngine({ name: "e", answer: () => reply }).decide({ state: "x", questions: { desk } }),
  ).toMatchObject({
    answers: { desk: { kind: "invalid", code: "invalid_failure" } },
    calls: [{ status: "invalid", inputTokens: null }],
    costUsd: null,
    latencyMs: null,
  });
});

it("handles options and questions named like built-in properties", async () => {
  const questions = JSON.parse('{"__proto__":{"type":"choice","criteria":["constructor","__proto__","10"]}}');
  const answers = JSON.parse('{"__proto__":{"probabilities":[0.1,0.7,0.2]}}');
  const decision = await defineEngine({ name: "e", answer: () => ({ answers }) }).decide({ state: "x", questions });
  const [[id, answer]] = Object.entries(decision.answers);
  expect([id, answer.value]).toEqual(["__proto__", "__proto__"]);
  expect(Object.entries(answer.probabilities)).toContainEqual(["__proto__", 0.7]);
});

it.each([
  [{ state: null, questions: { desk } }, "state: it is not text"],
  [{ state: { amount: Number.POSITIVE_INFINITY }, questions: { desk } }, "Infinity"],
  [{ state: "x", questions: { desk }, images: [{ mediaType: "image/png", data: "AA==" }] }, "mediaType, base64"],
  [{ state: "x", questions: {} }, "there are none"],
  [{ state: "x", questions: { q: { type: "Noul" } } }, "lower case"],
  [{ state: "x", questions: { q: { type: "choice", criteria: ["a", "a"] } } }, "listed twice"],
  [{ state: "x", questions: { q: { type: "score", criteria: ["a", null] } } }, "list of levels"],
  [
    { state: "x", questions: { desk }, eligible: { desk: ["biling"] } },
    '"biling" is not an option. Use one of "billing"',
  ],
])("rejects malformed request %#", async (request, message) => {
  await expect(defineEngine({ name: "e", answer: () => ({}) }).decide(request)).rejects.toThrow(message);
});
