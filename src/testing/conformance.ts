import assert from "node:assert/strict";
import { isFailure, type Result } from "../core/answer.js";
import { type Decision, type DecisionRequest, decisionOf, type Engine } from "../core/engine.js";
import { orderedObject, own } from "../core/json.js";
import { type PreparedQuestion, prepareRequest } from "../core/prepare.js";
import { amountOrNull } from "../core/ranges.js";
import { validateAnswer } from "../core/validate.js";

export interface ConformanceOptions {
  /** Your test runner's `it` or `test`. */
  readonly it: (title: string, run: () => Promise<void>) => unknown;
  /** A request that the engine can answer, for one that knows only its own questions. */
  readonly request?: DecisionRequest;
  /** True for an engine that reads images. Any other must call them unsupported. */
  readonly images?: boolean;
}

const SAMPLE: DecisionRequest = {
  state: "My parcel is a week late, and I was charged twice.",
  questions: {
    late: { type: "noul", instructions: "Is a delay reported?" },
    desk: {
      type: "choice",
      instructions: "Pick a desk.",
      criteria: { shipping: "Parcels", billing: "Money", other: null },
    },
    heat: { type: "score", instructions: "How annoyed is the writer?", criteria: ["calm", "irked", "furious"] },
  },
};
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";

type Check = (engine: Engine, request: DecisionRequest, options: ConformanceOptions) => Promise<void>;

const CHECKS: Readonly<Record<string, Check>> = {
  async "answers, with a valid result for every question"(engine, request) {
    await engine.ready?.();
    const results = Object.values((await soundDecision(engine, request)).answers);
    assert(
      results.some(({ ok }) => ok),
      `No question was answered: ${JSON.stringify(results)}`,
    );
  },
  async "answers overlapping requests without being told to get ready"(engine, request) {
    await Promise.all([1, 2, 3].map(() => soundDecision(engine, request)));
  },
  async "picks only eligible options"(engine, request) {
    const choices = prepareRequest(request).filter(({ type }) => type === "choice");
    for (const kept of [2, 1]) {
      const eligible = Object.fromEntries(choices.map(({ id, outcomes }) => [id, outcomes.slice(-kept)]));
      await soundDecision(engine, { ...request, eligible } as DecisionRequest);
    }
  },
  async "takes names such as __proto__ and 10"(engine, { state }) {
    const names = ["constructor", "10", "__proto__", "2"];
    const question = { type: "choice", instructions: "Pick one.", criteria: names } as const;
    await soundDecision(engine, { state, questions: orderedObject(names.map((name) => [name, question])) });
  },
  async "leaves the request as it was"(engine, request) {
    const before = JSON.stringify(request);
    await engine.decide(request);
    assert.equal(JSON.stringify(request), before);
  },
  async "keeps the state's text out of its decision"(engine, request) {
    const secret = "private-8c1f0e";
    const state = typeof request.state === "string" ? `${request.state} ${secret}` : { ...request.state, secret };
    assert(
      !JSON.stringify(await engine.decide({ ...request, state })).includes(secret),
      "The decision quotes the state.",
    );
  },
  async "never drops an image silently"(engine, request, { images }) {
    const { answers } = await soundDecision(engine, {
      ...request,
      images: [{ mediaType: "image/png", base64: PIXEL }],
    });
    const answered = Object.values(answers).some((result) => result.ok && !result.forced);
    assert.equal(
      answered,
      Boolean(images),
      images ? "It answered nothing." : "It answered. Pass `images: true` if it reads them.",
    );
  },
  async "rejects when the caller has cancelled"(engine, request) {
    await assert.rejects(async () => engine.decide(request, { signal: AbortSignal.abort() }), { name: "AbortError" });
  },
  async "rejects a malformed request"(engine, { state }) {
    await assert.rejects(async () => engine.decide({ state, questions: { broken: { type: "choice", criteria: [] } } }));
  },
};

/** Declares the tests that every engine must pass. Each gets a new engine from `create`, and closes it. */
export function testEngine(name: string, create: () => Engine | Promise<Engine>, options: ConformanceOptions): void {
  for (const [title, check] of Object.entries(CHECKS)) {
    options.it(`${name} ${title}`, async () => {
      const engine = await create();
      try {
        await check(engine, options.request ?? SAMPLE, options);
      } finally {
        await engine.close?.();
      }
    });
  }
}

async function soundDecision(engine: Engine, request: DecisionRequest): Promise<Decision> {
  const decision = await engine.decide(request);
  const questions = prepareRequest(request);
  assert.deepEqual(Object.keys(decision.answers).sort(), questions.map(({ id }) => id).sort());
  for (const question of questions) checkResult(question, own(decision.answers, question.id)!, engine);

  const totals = decisionOf({}, decision.calls);
  for (const figure of ["latencyMs", "costUsd"] as const) {
    for (const call of decision.calls)
      assert(amountOrNull(call[figure]) === call[figure], `A call's ${figure} must be null or from 0.`);
    assert(
      isClose(decision[figure], totals[figure]),
      `${figure} must be the total of the calls, or null if one is unknown.`,
    );
  }
  return decision;
}

function checkResult(question: PreparedQuestion, result: Result, { info }: Engine): void {
  if (!result.ok) {
    assert(isFailure(result), "A failure needs a kind, a code and a message.");
    return;
  }
  assert(
    typeof result.engine === "string" && result.model !== undefined,
    "An answer names its engine, and its model or null.",
  );
  const expected = validateAnswer(question, result, result, info?.decimals);
  assert(expected.ok, `${question.id}: ${expected.ok || expected.message}`);
  assert.deepEqual([result.type, result.value], [question.type, expected.value]);
  assert(
    isClose(result.probability, expected.probability),
    `${question.id}: \`probability\` is not that of \`value\`.`,
  );
}

function isClose(given: number | null, expected: number | null): boolean {
  return given === null || expected === null ? given === expected : Math.abs(given - expected) < 1e-6;
}
