import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { describe, expect, it } from "vitest";
import journalSchema from "../../schemas/journal.schema.json";
import { scratch } from "../../test/scratch.js";
import { serve, systemOneReply } from "../../test/server.js";
import { hashOf } from "../core/identity.js";
import { bench, calibrate, defineEngine, loadGate } from "../index.js";
import { seededRandom } from "../stats/random.js";

const questions = { parity: { type: "choice", instructions: "Odd or even?", criteria: ["even", "odd"] } } as const;
const parityOf = (state) => (Number.parseInt(state, 10) % 2 ? "odd" : "even");
const casesUpTo = (count) => Array.from({ length: count }, (_, n) => ({ state: `${n} apples`, expected: parityOf(n) }));
const right = (request) => systemOneReply(request, () => parityOf(request.body.state));

function suiteFor({ endpoint }, cases, settings = {}) {
  return { cases, questions, engines: { remote: { provider: "systemone", endpoint, retries: 0, ...settings } } };
}

/** An engine that gives the nth case the nth answer. */
function listed(name, answers) {
  return defineEngine({ name, answer: ({ state }) => ({ answers: { q: answers[Number.parseInt(state, 10)] } }) });
}

describe("scoring", () => {
  it("matches figures worked out by hand for a choice", async () => {
    const { results } = await bench({
      out: scratch(),
      questions: { q: { type: "choice", criteria: ["a", "b", "c"] } },
      cases: [
        { state: "0", expected: "a", kind: "plain" },
        { state: "1", expected: "b", acceptable: ["a", "b"], kind: "plain" },
        { state: "2", expected: "c", kind: "odd" },
        { state: "3", expected: "a", kind: "odd" },
        { state: "4" },
      ],
      engines: [
        listed("e", [
          { probabilities: [0.8, 0.1, 0.1] },
          { probabilities: [0.6, 0.4, 0] },
          { probabilities: [0.6, 0.2, 0.2] },
          { value: "z" },
          { probabilities: [1, 0, 0] },
        ]),
      ],
    });
    expect(results).toMatchObject([
      {
        cases: 5,
        labelled: 4,
        answered: 4,
        failures: { invalid: 1, refused: 0, unsupported: 0, unavailable: 0 },
        accuracy: 2 / 4,
        accuracy_answered: 2 / 3,
        ece: expect.closeTo((0.2 + 2 * 0.1) / 3, 10),
        brier: expect.closeTo((0.06 + 0.72 + 1.04) / 3, 10),
        log_loss: expect.closeTo(-Math.log(0.8 * 0.4 * 0.2) / 3, 10),
        usd_per_1k: null,
        slices: [
          { kind: "odd", accuracy: 0 },
          { kind: "plain", accuracy: 1 },
        ],
      },
    ]);
  });

  it("gives a noul the usual Brier score, and counts a failed yes as missed", async () => {
    const { results } = await bench({
      out: scratch(),
      questions: { q: { type: "noul", instructions: "Yes?" } },
      cases: [true, true, false, false, true].map((expected, n) => ({ state: `${n}`, expected })),
      engines: [listed("e", [{ noul: 0.9 }, { noul: 0.4 }, { noul: 0.6 }, { noul: 0.1 }, {}])],
    });
    expect(results[0]).toMatchObject({
      brier: expect.closeTo(0.185, 10),
      precision: 1 / 2,
      recall: 1 / 3,
      auroc: 0.75,
    });
  });

  it("takes no extra evidence from repeats", async () => {
    const cases = casesUpTo(30).map(({ state }) => ({ state, expected: true }));
    const wrongBelow = (name, limit) =>
      listed(
        name,
        cases.map((_, n) => ({ noul: n < limit ? 0.2 : 0.8 })),
      );
    const run = (repeats) =>
      bench({
        out: scratch(),
        cases,
        questions: { q: { type: "noul", instructions: "Yes?" } },
        engines: [wrongBelow("weak", 8), wrongBelow("strong", 3)],
        repeats,
      });
    const [once, fourTimes] = [await run(1), await run(4)];
    // Five discordant cases, all one way: 2 * 0.5^5.
    for (const { comparisons } of [once, fourTimes]) {
      expect(comparisons).toMatchObject([{ a: "strong", b: "weak", p_value: expect.closeTo(0.0625, 8), tie: true }]);
    }
    expect(fourTimes.results[0]).toMatchObject({ cases: 30, asked: 120, repeat_agreement: 1 });
    expect(fourTimes.results[0].accuracy_interval[0]).toBeCloseTo(once.results[0].accuracy_interval[0], 8);
  });

  it("validates the answers of a plain object", async () => {
    const decide = async ({ state }) => ({ answers: { parity: { ok: true, value: state < "2" ? "even" : "maybe" } } });
    const { results } = await bench({
      out: scratch(),
      cases: casesUpTo(4),
      questions,
      engines: [{ name: "mine", decide }],
    });
    expect(results[0]).toMatchObject({ answered: 2, failures: { invalid: 2 }, accuracy: 0.25, ece: null });
  });

  it("says when more than one model answered", async () => {
    const server = await serve((request) => ({ ...right(request), model: parityOf(request.body.state) }));
    const { results, warnings } = await bench({ out: scratch(), suite: suiteFor(server, casesUpTo(4)) });
    expect(results[0].models).toHaveLength(2);
    expect(warnings.join()).toMatch("more than one model answered");
  });

  it("never lets a learner see the group that it answers", async () => {
    // The label is arbitrary, and a word shared within the group gives it away.
    const word = (n) => hashOf(n).slice(0, 10);
    const cases = Array.from({ length: 400 }, (_, n) => {
      const group = Math.floor(n / 4);
      return { state: `${word(group)} ${word(group)} ${n % 4}`, expected: parityOf(group), group: `g${group}` };
    });
    const accuracy = async (rows) =>
      (await bench({ out: scratch(), cases: rows, questions, engines: ["tfidf"] })).results[0].accuracy;
    expect(await accuracy(cases)).toBeLessThan(0.7);
    expect(await accuracy(cases.map(({ group: _, ...row }) => row))).toBeGreaterThan(0.9);
  });

  it("scores a learner that knows nothing at chance, however its folds differ", async () => {
    const random = seededRandom(3);
    const labels = Array.from({ length: 16 }, () => ({ yes: random() < 0.5, level: Math.floor(random() * 3) }));
    const cases = casesUpTo(160).map(({ state }, n) => ({ state, expected: labels[n % 16], group: `g${n % 16}` }));
    const { results } = await bench({
      out: scratch(),
      cases,
      questions: { yes: { type: "noul", instructions: "Yes?" }, level: { type: "score", criteria: ["a", "b", "c"] } },
      engines: ["majority"],
    });
    expect(results).toMatchObject([
      { auroc: 0.5, distinct_answers: 1 },
      { kappa: expect.closeTo(0, 10), spearman: null, distinct_answers: 1 },
    ]);
  });

  it("notices a second model among a ranking's later candidates", async () => {
    const engine = defineEngine({
      name: "mixed",
      answer: ({ state }) => ({ model: state.candidate, answers: { q: { noul: 0.5 } } }),
    });
    const candidates = ["old", "new", "new"].map((text, relevance) => ({ text, relevance }));
    const { results } = await bench({
      out: scratch(),
      cases: [{ state: "query", candidates }],
      questions: { q: { type: "ranking", instructions: "Helpful?" } },
      engines: [engine],
    });
    expect(results[0].models).toMatchObject([
      { model: "old", answered: 1 },
      { model: "new", answered: 1 },
    ]);
  });

  it("hashes a data set alike whatever the order of a row's labels", async () => {
    const hashWith = async (expected) => {
      const nouls = { a: { type: "noul", instructions: "A?" }, b: { type: "noul", instructions: "B?" } };
      const cases = [{ state: "0", expected }];
      return (await bench({ out: scratch(), cases, questions: nouls, engines: ["lexical"] })).dataset_hash;
    };
    expect(await hashWith({ b: false, a: true })).toBe(await hashWith({ a: true, b: false }));
  });

  it("says when the cases are mostly copies", async () => {
    const cases = [...casesUpTo(3), ...casesUpTo(3)];
    const { warnings } = await bench({ out: scratch(), cases, questions, engines: ["lexical"] });
    expect(warnings.join()).toMatch("6 cases hold only 3 distinct states");
  });

  it("trains on no row that is also a case", async () => {
    const train = casesUpTo(20);
    const { warnings } = await bench({
      out: scratch(),
      cases: train.slice(0, 3),
      train,
      questions,
      engines: ["majority"],
    });
    expect(warnings.join()).toMatch("leaves out 3 training rows");
  });
});

describe("resuming", () => {
  it("redoes only failed, new and edited work, wherever the rows have moved", async () => {
    let healthy = false;
    const server = await serve((request, response) =>
      healthy || request.body.state !== "3 apples" ? right(request) : response.writeHead(500).end(),
    );
    const out = scratch();
    await bench({ out, suite: suiteFor(server, casesUpTo(10)) });
    healthy = true;
    server.requests.length = 0;

    const edited = casesUpTo(11)
      .with(5, { state: "5 pears", expected: "odd" })
      .with(6, { state: "6 apples", expected: "odd" });
    const { results } = await bench({ out, suite: suiteFor(server, edited.reverse(), { timeout: 5 }) });
    expect(server.requests.map(({ body }) => body.state).sort()).toEqual(["10 apples", "3 apples", "5 pears"]);
    expect(results[0]).toMatchObject({ answered: 11, correct: 10 });
  });

  it("keeps a model's bad replies, unless it gave nothing else", async () => {
    let spoils = (_state) => true;
    const server = await serve((request) => ({
      ...right(request),
      ...(spoils(request.body.state) && { answers: { parity: { type: "refusal" } } }),
    }));
    const run = async (out) => (await bench({ out, suite: suiteFor(server, casesUpTo(4)) })).results[0];
    const out = scratch();
    expect((await run(out)).failures.refused).toBe(4);
    spoils = (state) => state === "1 apples";
    expect((await run(out)).accuracy).toBe(0.75);
    spoils = () => false;
    expect([(await run(out)).accuracy, server.requests.length]).toEqual([0.75, 8]);
  });

  it("leaves a locked model in place when it trains another", async () => {
    const out = scratch();
    const lock = join(out, "sureline.lock.json");
    const cases = Array.from({ length: 400 }, (_, n) => ({
      state: `${parityOf(n)} ${hashOf(n)}`,
      expected: parityOf(n),
    }));
    await bench({ out, cases, questions, train: { share: 0.5 }, engines: ["tfidf"] });
    await calibrate({ run: out, out: lock });
    await bench({ out, cases, questions, train: { share: 0.6 }, engines: ["tfidf"] });
    const { answers } = await (await loadGate(lock)).decide({ state: cases[0].state, questions });
    expect(["certified", "below_threshold"]).toContain(answers.parity.verdict.reason);
  });

  it("asks again after a question or a model changes", async () => {
    const server = await serve(right);
    const [out, suite] = [scratch(), suiteFor(server, casesUpTo(3))];
    await bench({ out, suite });
    await bench({ out, suite: { ...suite, questions: { parity: { ...questions.parity, instructions: "Which?" } } } });
    await bench({ out, suite: suiteFor(server, casesUpTo(3), { model: "next" }) });
    await bench({ out, suite });
    expect(server.requests).toHaveLength(9);
  });

  it("reuses the answers of the caller's code only when it has a version", async () => {
    const accuracyAfterEdit = async (info) => {
      const saying = (value) =>
        defineEngine({ name: "rule", info, answer: () => ({ answers: { parity: { value } } }) });
      const options = { out: scratch(), cases: casesUpTo(1), questions };
      await bench({ ...options, engines: [saying("odd")] });
      return (await bench({ ...options, engines: [saying("even")] })).results[0].accuracy;
    };
    expect([await accuracyAfterEdit(undefined), await accuracyAfterEdit({ version: "1" })]).toEqual([1, 0]);
  });

  it("keeps a run's repeats unless told otherwise, and loses none to a smaller number", async () => {
    const server = await serve(right);
    const options = { out: scratch(), suite: suiteFor(server, casesUpTo(5)) };
    const asked = async (more) => (await bench({ ...options, ...more })).results.map((result) => result.asked);
    await asked({ repeats: 3 });
    expect(await asked({ engines: ["lexical"] })).toEqual([15, 15]);
    expect(await asked({ repeats: 1 })).toEqual([5]);
    expect(await asked({ repeats: 3 })).toEqual([15]);
    expect(server.requests).toHaveLength(15);
  });

  it("says what became of the engines that a later command leaves out", async () => {
    const options = { out: scratch(), cases: casesUpTo(10), questions };
    await bench({ ...options, engines: ["majority"], limit: 2 });
    for (let turn = 0; turn < 2; turn++) {
      expect((await bench({ ...options, engines: ["lexical"] })).stopped).toBe("other_engines");
    }
    const { warnings } = await bench({ ...options, cases: casesUpTo(11), engines: ["lexical"] });
    expect(warnings.join()).toMatch("no longer shows majority");
  });

  it("joins predictions afresh when the cases' ids or order are put right", async () => {
    const folder = scratch({ "old.csv": "answer\neven\nodd\n" });
    const engines = { old: { provider: "predictions", path: join(folder, "old.csv") } };
    const accuracyOn = async (cases) =>
      (await bench({ out: join(folder, "run"), suite: { cases, questions, engines } })).results[0].accuracy;
    expect([await accuracyOn(casesUpTo(2).reverse()), await accuracyOn(casesUpTo(2))]).toEqual([0, 1]);
  });

  it("keeps a second run out of the folder", async () => {
    const server = await serve(right);
    const options = { out: scratch(), suite: suiteFor(server, casesUpTo(20)) };
    const outcomes = await Promise.allSettled([bench(options), bench(options)]);
    expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    expect(server.requests).toHaveLength(20);
  });
});

describe("stopping early", () => {
  it("stays under a cost cap with many requests in flight, across resumes", async () => {
    const server = await serve(right);
    const suite = suiteFor(server, casesUpTo(100), { input_per_million_usd: 100 });
    const options = { out: scratch(), suite, concurrency: 32, maxCost: 0.255 };
    await bench(options);
    expect(await bench(options)).toMatchObject({
      complete: false,
      stopped: "cost_limit",
      spent_usd: expect.closeTo(0.25),
    });
    expect(server.requests).toHaveLength(25);
  });

  it("spends the whole cap on the engines that still answer", async () => {
    const [live, dead] = [await serve(right), await serve((_, response) => response.writeHead(401).end())];
    const priced = (server, input_per_million_usd) => suiteFor(server, [], { input_per_million_usd }).engines.remote;
    const engines = { live: priced(live, 100), dead: priced(dead, 1000) };
    const suite = { cases: casesUpTo(100), questions, engines };
    expect((await bench({ out: scratch(), suite, maxCost: 0.255 })).spent_usd).toBeCloseTo(0.25);
  });

  it("refuses a cap without a price, and stops when usage goes unreported", async () => {
    const server = await serve((request) => ({ ...right(request), usage: undefined }));
    const capped = (settings) =>
      bench({ out: scratch(), suite: suiteFor(server, casesUpTo(50), settings), maxCost: 1 });
    await expect(capped({})).rejects.toThrow("the price of remote is unknown");
    expect((await capped({ input_per_million_usd: 1 })).stopped).toBe("unknown_cost");
    expect(server.requests).toHaveLength(1);
  });

  it("draws a limited run from the whole file", async () => {
    const server = await serve(right);
    const { stopped } = await bench({ out: scratch(), suite: suiteFor(server, casesUpTo(200)), limit: 20 });
    expect([stopped, server.requests.length]).toEqual(["limit", 20]);
    expect(server.requests.filter(({ body }) => Number.parseInt(body.state, 10) >= 100).length).toBeGreaterThan(3);
  });

  it("gives up on an engine whose key is refused", async () => {
    const server = await serve((_, response) => response.writeHead(401).end());
    const { results } = await bench({ out: scratch(), suite: suiteFor(server, casesUpTo(50)), concurrency: 2 });
    expect(results[0]).toMatchObject({
      status: "incomplete",
      rank: null,
      accuracy: null,
      failures: { unavailable: 50 },
    });
    expect(server.requests).toHaveLength(2);
  });
});

it("writes a journal that fits its schema, and no state anywhere", async () => {
  const out = scratch();
  await bench({ out, suite: suiteFor(await serve(right), casesUpTo(12)), engines: ["remote", "tfidf", "lexical"] });
  const files = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  for (const file of files) expect(readFileSync(join(file.parentPath, file.name), "utf8")).not.toMatch("apples");
  const [name] = readdirSync(join(out, "journal"));
  const lines = readFileSync(join(out, "journal", name), "utf8")
    .trim()
    .split("\n");
  const fits = new Ajv().compile(journalSchema);
  expect(lines.filter((line) => !fits(JSON.parse(line)))).toEqual([]);
  expect(lines.filter((line) => line.includes('"event":"decision"'))).toHaveLength(36);
});
