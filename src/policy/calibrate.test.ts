import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { honestRows, runOf, SPAM } from "../../test/runs.js";
import { certifyThreshold } from "../stats/certify.js";
import { seededRandom } from "../stats/random.js";
import { applyLock } from "./apply.js";
import { calibrateRun } from "./calibrate.js";

const rows = honestRows(2000, seededRandom(1));
const times = (count, row) => Array.from({ length: count }, () => row);
const said = (value, probability, truth = value) => ({ truth, a: { value, probability } });
const policyFor = (list, options, setup) => calibrateRun(runOf(list, setup), options).policies[0];
const withSettings = (list, desk) => policyFor(list, { policies: { desk } });

describe("one engine", () => {
  it("gets exactly what certifyThreshold gives", () => {
    const property = fc.property(fc.nat(), fc.integer({ min: 1, max: 600 }), fc.boolean(), (seed, cases, rounded) => {
      const drawn = honestRows(cases, seededRandom(seed));
      if (rounded) for (const { a } of drawn) a.probability = Number(a.probability.toFixed(2));
      const scores = drawn.map(({ a }) => a.probability);
      const plain = certifyThreshold({ scores, correct: drawn.map(({ truth }) => truth === "refund"), maxError: 0.1 });
      const { threshold, coverage, errors, labelsNeeded } = plain;
      const status = threshold === null ? "advisory" : "certified";
      const expected = { status, threshold, coverage, errors, labels_needed: labelsNeeded };
      expect(policyFor(drawn, { maxError: 0.1 })).toMatchObject(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it("needs 59 flawless cases for 5%, and says how many are missing", () => {
    expect(policyFor(times(59, said("refund", 0.9)))).toMatchObject({ status: "certified", error_bound: 0.05 });
    const short = { status: "advisory", labels_needed: 9, reason: "Needs about 9 more labelled cases.", coverage: 0 };
    expect(policyFor(times(50, said("refund", 0.9)))).toMatchObject(short);
  });

  it("says when errors at the very top put the target out of reach", () => {
    const { reason, labels_needed, offers } = policyFor([
      ...times(75, said("refund", 1)),
      ...times(5, said("refund", 1, "other")),
    ]);
    expect(reason).toBe("Not reachable: 5 of 80 answers were wrong at probability 1.0, its highest.");
    expect(labels_needed).toBeNull();
    expect(offers.at(-1)).toEqual({ max_error: 0.2, coverage: 1 });
  });

  it("takes no evidence from forced answers, failures, unlabelled cases, repeats or a group's other cases", () => {
    const few = times(50, said("refund", 0.9));
    const padded = [
      [...few, ...times(100, { truth: "refund", a: { value: "refund", probability: 1, forced: true, model: null } })],
      [...few, ...times(100, { truth: "refund", a: { status: "refused" } })],
      [...few, ...times(100, { a: { value: "refund", probability: 0.9 } })],
      few.map(({ truth, a }) => ({ truth, a: [a, a, a] })),
      times(150, said("refund", 0.9)).map((row, at) => ({ ...row, group: `g${at % 50}` })),
    ];
    const policies = padded.map((list) => policyFor(list));
    expect(policies.map(({ status, stages }) => [status, stages[0].lines[0].cases])).toEqual(
      times(5, ["advisory", 50]),
    );
    expect(policies.map(({ unit }) => unit)).toEqual(["case", "case", "case", "case", "group"]);
  });

  it("counts a failure against coverage", () => {
    const list = [...times(90, said("refund", 0.9)), ...times(10, { truth: "refund", a: { status: "invalid" } })];
    expect(policyFor(list)).toMatchObject({ coverage: 0.9, errors: 0, mix: [{ outcome: "refund", accepted: 90 }] });
  });

  const good = times(200, said("refund", 0.9));
  it.each([
    ["train: {share: 0.5}", good, { outOfFold: true }],
    ["same --out", [...good, ...times(20, { truth: "refund", a: { status: "unavailable" } })], {}],
    ["2 models", [...good, { truth: "refund", a: { value: "refund", probability: 1, model: "new" } }], {}],
    ["no probabilities", times(200, said("refund", null)), {}],
    ["No case has a label", good.map(({ a }) => ({ a })), {}],
  ])("is never certified when the remedy is %j", (remedy, list, a) => {
    const policy = policyFor(list, {}, { engines: { a } });
    expect(policy).toMatchObject({ status: "advisory", threshold: null, reason: expect.stringContaining(remedy) });
  });

  it("never certifies one wording from the answers to another", () => {
    const run = runOf(good);
    run.plan.questions.push({ ...run.plan.questions[0], hash: "another wording" });
    run.plan.cases[0].questions = [1];
    const { policies } = calibrateRun(run);
    expect(policies[0]).toMatchObject({ status: "advisory", reason: expect.stringContaining("wording") });
  });

  it("says when it cannot bind to the weights", () => {
    const setup = { engines: { a: { echoesAlias: true } } };
    const { policies, warnings } = calibrateRun(runOf(good, setup));
    expect([policies[0].stages[0].binding, warnings]).toEqual(["none", [expect.stringContaining("cannot notice")]]);
    const known = good.map(({ truth, a }) => ({ truth, a: { ...a, checkpoint: "abc" } }));
    expect(policyFor(known, {}, setup).stages[0]).toMatchObject({ binding: "checkpoint", checkpoint: "abc" });
  });
});

describe("targets", () => {
  it("make three bands", () => {
    const run = runOf(rows);
    const { lock, policies } = calibrateRun(run, { maxError: 0.03, confirmError: 0.1 });
    const { verdicts } = applyLock(lock, run, "a", "desk");
    const [{ threshold, confirm_threshold: confirm }] = policies[0].stages[0].lines;
    const band = ({ a }) => (a.probability >= threshold ? "act" : a.probability >= confirm ? "confirm" : "hand_over");
    expect(verdicts.map((verdict) => verdict.band)).toEqual(rows.map(band));
    expect(new Set(rows.map(band)).size).toBe(3);
    expect(policies[0].confirm_coverage).toBe(rows.filter((row) => band(row) === "confirm").length / 2000);
  });

  it("differ by option, and an option with too few cases is never accepted", () => {
    const list = [...times(100, said("refund", 0.99)), ...times(100, said("billing", 0.7))];
    const policy = withSettings(list, { max_error: 0.1, options: [{ answer: "refund", max_error: 0.005 }] });
    expect(policy).toMatchObject({ status: "certified", coverage: 0.5, mix: [{ outcome: "billing" }] });
    // 736 flawless answers show 0.5% at a risk of 2.5%, and half of the cases get this answer.
    expect(policy.stages[0].lines[0]).toMatchObject({ option: "refund", threshold: null, labels_needed: 2 * 636 });
  });

  it("shut out a forbidden confusion without costing the other answers", () => {
    const list = [
      ...times(300, said("refund", 0.95)),
      said("refund", 0.8, "other"),
      ...times(50, said("refund", 0.7)),
      ...times(200, said("billing", 0.6)),
    ];
    const thresholds = (truth) =>
      withSettings(list, { forbid: [{ answer: "refund", truth }] }).stages[0].lines.map((line) => line.threshold);
    expect([thresholds("other"), thresholds("billing")]).toEqual([
      [0.95, 0.6],
      [0.7, 0.6],
    ]);
  });

  it("keep a margin and a coverage", () => {
    const spread = (probabilities) => ({ truth: "refund", a: { value: "refund", probability: 0.5, probabilities } });
    const list = [...times(100, spread([0.5, 0.3, 0.2])), ...times(100, spread([0.5, 0.45, 0.05]))];
    expect(policyFor(list, { minMargin: 0.2 }).coverage).toBe(0.5);
    const low = { status: "advisory", threshold: null, reason: expect.stringContaining("covers 50.0%") };
    expect(policyFor(list, { minMargin: 0.2, minCoverage: 0.6 })).toMatchObject(low);
  });

  it("give a noul two lines and a grey zone", () => {
    const list = [
      ...times(400, said("true", 0.97)),
      ...times(50, said("true", 0.7, "false")),
      ...times(100, said("false", 0.7)),
      ...times(50, said("false", 0.6, "true")),
    ];
    const spam = { max_error: 0.1, options: [{ answer: "yes", max_error: 0.01 }] };
    expect(policyFor(list, { policies: { spam } }, { questions: SPAM }).grey_zone).toEqual({ yes: 0.97, no: 0.3 });
  });

  describe("make a guard", () => {
    const policies = { spam: { guard: { max_false_positive_rate: 0.02, min_recall: 0.9 } } };
    const guardFor = (list) => policyFor(list, { policies }, { questions: SPAM });
    const traffic = (scale) => [
      ...times(40 * scale, said("false", 0.95)),
      ...times(20 * scale, said("true", 0.9)),
      said("false", 0.7, "true"),
    ];

    it("that allows, warns and quarantines", () => {
      const run = runOf(traffic(10), { questions: SPAM, policies });
      const { lock } = calibrateRun(run);
      expect(lock.policies[0].guard).toMatchObject({ quarantine: 0.9, warn: 0.3, caught: 200, false_positives: 0 });
      const bands = applyLock(lock, run, "a", "spam").verdicts.map(({ band }) => band);
      expect([bands[0], bands[400], bands[600]]).toEqual(["allow", "quarantine", "warn"]);
    });

    it("that stays advisory on too few cases, or when both rates cannot be met", () => {
      expect(guardFor(traffic(2))).toMatchObject({ status: "advisory", guard: null });
      expect(guardFor(traffic(2)).labels_needed).toBeGreaterThan(150);
      expect(guardFor(traffic(5)).status).toBe("certified");
      const blind = [...traffic(10), ...times(199, said("false", 0.95, "true"))];
      expect(guardFor(blind).reason).toBe("Not reachable: with at most 2.0% false positives, its recall was 50.2%.");
    });
  });

  it.each([
    [{ maxError: 5 }, "max_error"],
    [{ max_error: 0.1 }, '"maxError"'],
    [{ confidenceLevel: 0.05 }, "give 0.95"],
    [{ confirmError: 0.05 }, "loosest"],
    [{ engines: ["b"] }, "no engine"],
    [{ policies: { dusk: {} } }, "no question"],
    [{ policies: { desk: { max_eror: 0.1 } } }, '"max_error"'],
    [{ policies: { desk: { options: [{ answer: "refnd", max_error: 0.1 }] } } }, '"refund"'],
    [{ policies: { desk: { guard: { max_false_positive_rate: 0.1, min_recall: 0.9 } } } }, "a guard is a noul"],
  ])("are refused when they are %j", (options, message) => {
    expect(() => policyFor(rows, options)).toThrow(message);
  });
});

describe("a temperature", () => {
  const drawn = (accuracy) => {
    const a = { value: "true", probability: 0.9, probabilities: [0.1, 0.9] };
    return Array.from({ length: 1000 }, (_, at) => ({ truth: String(at < accuracy * 1000), a }));
  };
  const fit = (list, temperature = true) => policyFor(list, { maxError: 0.3, temperature }, { questions: SPAM });

  it("is kept when it helps, and moves no threshold", () => {
    // Odds of 9 become odds of 3 at a temperature of 2.
    expect(fit(drawn(0.75)).temperature).toMatchObject({ value: expect.closeTo(2, 5), floor: 0.005, kept: true });
    expect(fit(drawn(0.75)).stages).toEqual(fit(drawn(0.75), false).stages);
  });

  it("is dropped when held-out loss does not improve", () => {
    expect(fit(drawn(0.901)).temperature.kept).toBe(false);
  });
});

describe("a holdout", () => {
  it("validates, and shows the bound that so few cases give", () => {
    const policy = policyFor(times(15, said("refund", 0.9)), { method: "holdout" });
    expect(policy).toMatchObject({ status: "validated", threshold: 0.9, cases: 3, accepted: 3 });
    expect(policy.error_bound).toBeCloseTo(1 - 0.05 ** (1 / 3), 9);
  });

  it("bounds each line by itself, since those that fail are dropped", () => {
    const list = [...times(15, said("refund", 0.9)), ...times(100, said("billing", 0.9))];
    const policy = withSettings(list, { method: "holdout", options: [{ answer: "refund", max_error: 0.01 }] });
    expect(policy.error_bound).toBeCloseTo(1 - 0.025 ** (1 / 3), 9);
  });

  it("needs three distinct cases, however often they are repeated", () => {
    const two = times(2, { truth: "refund", a: times(5, { value: "refund", probability: 0.9 }) });
    expect(policyFor(two, { method: "holdout" })).toMatchObject({ status: "advisory", labels_needed: 1 });
  });

  it("fails when the holdout misses the target", () => {
    const list = [...times(40, said("refund", 1)), ...times(10, said("refund", 1, "other"))];
    const { reason } = policyFor(list, { method: "holdout" });
    expect(reason).toBe("Failed on the holdout: 2 of 10 accepted answers were wrong.");
  });

  it("validates a guard on both kinds of case", () => {
    const spam = { method: "holdout", guard: { max_false_positive_rate: 0.01, min_recall: 0.9 } };
    const list = [...times(10, said("false", 0.9)), ...times(10, said("true", 0.9))];
    const { status, guard } = policyFor(list, { policies: { spam } }, { questions: SPAM });
    expect([status, guard.caught, guard.negatives]).toEqual(["validated", 2, 2]);
    expect(guard.recall_bound).toBeCloseTo(0.025 ** (1 / 2), 9);
  });
});

describe("looks", () => {
  const again = (steps) => steps.reduce((last, [run, options]) => calibrateRun(run, options, last?.lock), undefined);
  const level = (steps) => again(steps).policies[0].confidence_level;
  const [some, more] = [runOf(rows.slice(0, 1000)), runOf(rows)];
  const grown = Object.assign(more, { plan: { ...more.plan, dataset_hash: "grown" } });

  it("lower the level when labels are added or the target is changed", () => {
    expect(level([[some], [grown]])).toBe(0.9);
    const third = again([[some], [grown], [grown, { maxError: 0.1 }]]);
    expect(third.policies[0].confidence_level).toBe(0.85);
    expect(third.warnings).toEqual([expect.stringContaining("after 3 looks")]);
  });

  it("do not count a repeat, a new review cost or fresh cases", () => {
    expect(again([[some], [some]]).lock).toEqual(again([[some]]).lock);
    expect(level([[some], [some, { reviewCost: 1 }]])).toBe(0.95);
    expect(level([[some], [runOf(rows, { dataset: "fresh" })]])).toBe(0.95);
  });

  it("do not count a target that a guard ignores", () => {
    const policies = { spam: { guard: { max_false_positive_rate: 0.1, min_recall: 0.9 } } };
    const run = runOf([...times(50, said("true", 0.9)), ...times(50, said("false", 0.9))], {
      questions: SPAM,
      policies,
    });
    expect(again([[run], [run, { maxError: 0.1 }]]).choices[0]).toMatchObject({ looks: 1, look: "repeat" });
  });

  it("do not count one with too few cases to pass, until its preview is taken", () => {
    const few = runOf(rows.slice(0, 58));
    expect(again([[few]]).choices[0]).toMatchObject({ looks: 0, look: "free" });
    expect(level([[few], [grown]])).toBe(0.95);
    expect(level([[few], [few, { maxError: 0.2 }]])).toBe(0.9);
    expect(level([[runOf(rows.slice(0, 59))], [grown]])).toBe(0.9);
  });

  it("are not spent on a baseline while the real engine is out of fold", () => {
    const both = rows.map((row) => ({ ...row, b: row.a }));
    const run = (a) => runOf(both, { engines: { a, b: { provider: "lexical" } } });
    const waiting = run({ outOfFold: true });
    expect(level([[waiting], [run({})]])).toBe(0.95);
    expect(again([[waiting, { engines: ["b"] }]]).policies[0].status).toBe("certified");
  });

  it("can be planned for", () => {
    const planned = [some, grown].map((run) => [run, { looks: 2 }]);
    expect([level(planned), level([...planned, [grown, { looks: 2, maxError: 0.1 }]])]).toEqual([0.95, 0.925]);
  });

  it("wear the cases out in the end", () => {
    const steps = Array.from({ length: 10 }, (_, at) => [some, { maxError: 0.1 + at / 100 }]);
    expect(again(steps).policies[0]).toMatchObject({ status: "advisory", reason: expect.stringContaining("fresh") });
  });

  it("outlive a rewording, and the policies of other questions and engines are kept", () => {
    const spam = runOf(times(100, said("true", 0.9)), { questions: SPAM });
    const other = runOf(
      rows.map(({ truth, a }) => ({ truth, b: a })),
      { engines: { b: {} } },
    );
    const { lock } = again([[some], [spam], [other]]);
    const levels = lock.policies.map((policy) => [policy.question, policy.engine, policy.confidence_level]);
    expect(levels).toEqual([
      ["desk", "a", 0.9],
      ["desk", "b", 0.9],
      ["spam", "a", 0.95],
    ]);
    const questions = { desk: { type: "choice", instructions: "Which?", criteria: ["refund", "other"] } };
    const reworded = calibrateRun(runOf(rows, { questions }), {}, lock);
    expect(reworded.policies[0].confidence_level).toBe(0.85);
    expect(reworded.warnings).toContainEqual(expect.stringContaining("had a policy for b"));
  });
});

describe("the choice", () => {
  // The cheap engine knows 60% of the cases and guesses at the rest, of which the dear one knows three quarters.
  const pair = Array.from({ length: 2000 }, (_, at) => {
    const answer = (knows) => ({ value: knows || at % 20 < 10 ? "refund" : "other", probability: knows ? 0.97 : 0.4 });
    return { truth: "refund", dear: answer(at % 10 < 9), cheap: answer(at % 10 < 6) };
  });
  const engines = { dear: { usd: 0.01 }, cheap: { usd: 0.001 } };
  const choose = (options) => calibrateRun(runOf(pair, { engines }), options);

  it("is a cascade when that is cheapest, costed on the cases that reach each stage", () => {
    const { choices, policies } = choose({ reviewCost: 0.5 });
    expect(choices[0]).toMatchObject({ engine: "cheap>dear", by: "cost", policy: policies[2].id });
    expect(policies[2]).toMatchObject({ coverage: 0.9, escalated: 0.4, usd_per_1k: expect.closeTo(1 + 0.4 * 10) });
    expect(policies[2].stages[1].lines[0]).toMatchObject({ cases: 800, accepted: 600 });
    const totals = choices[0].frontier.map(({ total_usd_per_1k }) => Math.round(total_usd_per_1k));
    expect(totals).toEqual([5 + 50, 10 + 50, 1 + 200]);
  });

  it("is the cheap engine alone when review is cheap, and the widest without a price for review", () => {
    expect(choose({ reviewCost: 0.001 }).choices[0].engine).toBe("cheap");
    expect(choose({ cascades: false }).choices[0]).toMatchObject({ engine: "dear", by: "coverage" });
  });

  // The slow engine knows 80% of the cases. A standard error of that is 18 cases in 2000.
  it.each([
    ["fast", 10, {}, {}],
    ["fast", 10, {}, { reviewCost: 1 }],
    ["slow", 30, {}, {}],
    ["slow", 10, { ms: 9 }, {}],
    ["slow", 10, { usd: 0.001 }, {}],
    ["slow", 10, { usd: 0.001 }, { reviewCost: 1 }],
  ])("is %s when the fast engine knows %i fewer, with %j and %j", (winner, fewer, fast, options) => {
    const answer = (knows) => (knows ? { value: "refund", probability: 0.9 } : { status: "refused" });
    const list = times(2000).map((_, at) => ({
      truth: "refund",
      slow: answer(at < 1600),
      fast: answer(at < 1600 - fewer),
    }));
    const run = runOf(list, { engines: { slow: { ms: 10 }, fast: { ms: 2, ...fast } } });
    expect(calibrateRun(run, { cascades: false, ...options }).choices[0].engine).toBe(winner);
  });

  it("says when an earlier policy stays in force", () => {
    const { warnings } = calibrateRun(
      runOf(pair, { engines }),
      { engines: ["cheap"], maxError: 0.0001 },
      choose().lock,
    );
    expect(warnings).toContainEqual(expect.stringContaining("still apply the lock's earlier policy for cheap>dear"));
  });

  it("shares the risk between the engines searched, and gives none to a baseline", () => {
    const flawless = times(60, said("refund", 0.9)).map((row) => ({ ...row, b: row.a }));
    const statuses = (b, options) =>
      calibrateRun(runOf(flawless, { engines: { a: {}, b } }), options).policies.map(({ status }) => status);
    expect(statuses({})).toEqual(["advisory", "advisory"]);
    expect(statuses({}, { engines: ["b"] })).toEqual(["certified"]);
    expect(statuses({ provider: "majority" })).toEqual(["certified", "advisory"]);
  });
});
