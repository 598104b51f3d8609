import { execFile } from "node:child_process";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { scratch } from "../../test/scratch.js";
import { serve } from "../../test/server.js";
import { vendorReply } from "../../test/vendors.js";
import { wrapEngine } from "../core/engine.js";
import { lexical, trainMajority, trainTfidf } from "../engines/embedded/index.js";
import {
  circuitBreaker,
  failover,
  fromAiSdk,
  fromFunction,
  provider,
  rateLimit,
  retry,
  shadow,
} from "../engines/index.js";
import { PROVIDERS } from "../engines/providers.js";
import { cascade } from "../engines/wrappers/cascade.js";
import { checked } from "../engines/wrappers/checked.js";
import { lazyEngine } from "../engines/wrappers/lazy.js";
import { selectEngine } from "../suite/select-engine.js";
import { failure, scripted, testEngine } from "./index.js";

for (const { name, modelRule, limits } of Object.values(PROVIDERS)) {
  const create = async () => {
    const endpoint = `${(await serve(vendorReply)).origin}/${name.replace("databricks-", "")}`;
    return provider(name, { endpoint, model: modelRule === "required" ? "m" : undefined });
  };
  testEngine(name, create, { it, images: limits?.images !== undefined });
}

const firstOf = ({ type, criteria }) => (type === "choice" ? Object.keys(criteria)[0] : type === "noul" || 0);
const rule = ({ questions }) => Object.fromEntries(Object.entries(questions).map(([id, one]) => [id, firstOf(one)]));
const rules = () => fromFunction(rule);
const down = () => scripted([failure("unavailable", "timeout", "No answer.", { retryable: true })]);

const questions = { desk: { type: "choice", criteria: ["shipping", "billing", "other"] } };
const cases = ["shipping", "billing", "other"].flatMap((expected) =>
  [1, 2, 3, 4].map((n) => ({ state: `${expected} matter ${n}`, questions, labels: { desk: { expected } } })),
);
const request = { state: "a billing matter", questions };
testEngine("tfidf", () => trainTfidf(cases), { it, request });
// It reads no part of a state, so an image is no more dropped than the text is.
testEngine("majority", () => trainMajority(cases), { it, request, images: true });

const index = pathToFileURL(`${import.meta.dirname}/../../dist/index.js`);
const moduleFiles = {
  "sureline.yaml": "engines: { mine: { provider: module, path: mine.mjs } }",
  "mine.mjs": `import { lexical } from "${index}"; export default lexical();`,
};
for (const [name, create] of Object.entries({
  lexical,
  fromFunction: rules,
  module: () => selectEngine({ config: `${scratch(moduleFiles)}/sureline.yaml` }),
  retry: () => retry(rules()),
  rateLimit: () => rateLimit(rules(), { perSecond: 10_000 }),
  circuitBreaker: () => circuitBreaker(rules()),
  failover: () => failover([circuitBreaker(down(), { failures: 1 }), rules()]),
  shadow: () => shadow(rules(), down(), { onShadow() {} }),
  cascade: () => cascade([rules(), lexical()]),
  checked: () => checked(rules()),
  lazyEngine: () => lazyEngine("late", {}, async () => rules()),
})) {
  testEngine(name, create, { it });
}

testEngine("scripted", () => scripted(rule), { it, images: true });
const doDecide = async ({ questions }) => {
  const answerTo = (one) => ({ type: one.type, choice: firstOf(one), score: 0, probability: 0.9 });
  return { answers: Object.fromEntries(Object.entries(questions).map(([id, one]) => [id, answerTo(one)])) };
};
testEngine("fromAiSdk", () => fromAiSdk({ provider: "p", modelId: "m", doDecide }), { it, images: true });

describe("the suite itself", () => {
  const edited = (change) => () =>
    wrapEngine(rules(), async (...given) => change(await rules().decide(...given), given[0]));
  const blindTo = (key) => () =>
    wrapEngine(rules(), (given, options) => rules().decide({ ...given, [key]: undefined }, options));

  it.each([
    ["valid result", edited((decision) => ({ ...decision, answers: { late: decision.answers.late } }))],
    ["valid result", edited((decision) => ({ ...decision, costUsd: 0 }))],
    ["state's text", edited((decision, { state }) => ({ ...decision, note: state }))],
    ["eligible", blindTo("eligible")],
    ["image", blindTo("images")],
    ["cancelled", () => wrapEngine(rules(), (given) => rules().decide(given))],
  ])("catches an engine that breaks the rule on %s", async (title, create) => {
    const declared = [];
    testEngine("broken", create, { it: (name, run) => declared.push({ name, run }) });
    await expect(declared.find(({ name }) => name.includes(title)).run()).rejects.toMatchObject({
      code: "ERR_ASSERTION",
    });
  });

  it("runs under node:test", async () => {
    const code = `import { it } from "node:test"; import { lexical } from "sureline"; import { testEngine } from "sureline/testing";
      testEngine("lexical", lexical, { it });`;
    const args = ["--test-reporter=tap", "--input-type=module", "--eval", code];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: import.meta.dirname });
    expect(stdout).toMatch(/# pass 9\n# fail 0/);
  });
});

it("scripts answers in turn, repeats the last and keeps the requests", async () => {
  const engine = scripted(["billing", failure("refused", "no", "No."), { desk: { value: "other", probability: 0.6 } }]);
  const results = [];
  for (let call = 0; call < 4; call++) results.push((await engine.decide(request)).answers.desk);
  expect(results).toMatchObject([{ value: "billing" }, { kind: "refused" }, { probability: 0.6 }, { value: "other" }]);
  expect(engine.requests).toEqual(Array(4).fill(request));
});
