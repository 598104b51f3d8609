import { expect, it } from "vitest";
import { runOf, SPAM } from "../../test/runs.js";
import { binomialCdf } from "../stats/binomial.js";
import { seededRandom } from "../stats/random.js";
import { calibrateRun } from "./calibrate.js";
import type { Lock } from "./lock.js";

// In each population here, every threshold misses its target by a hair. So every certificate is a false one, and this
// is where they come most often. A level of 80% makes a doubled rate plain in a few hundred draws.
const DRAWS = 250;
const RISK = 0.2;
const settings = { max_error: 0.2, confidence_level: 1 - RISK };
const ERROR = 0.2001;

function expectValid(isFalselyCertified) {
  const random = seededRandom(7);
  const broken = Array.from({ length: DRAWS }, () => isFalselyCertified(random)).filter(Boolean).length;
  expect(1 - binomialCdf(broken - 1, DRAWS, RISK)).toBeGreaterThan(0.01);
  // A rule that never certifies would pass for nothing.
  expect(broken).toBeGreaterThan(DRAWS * RISK * 0.1);
}

function drawn(random, answers, { cases = 120, error = ERROR } = {}) {
  return Array.from({ length: cases }, () => {
    const value = answers[Math.floor(random() * answers.length)];
    const probability = 0.5 + random() / 2;
    return { truth: random() < error ? "wrong" : value, a: { value, probability } };
  });
}

const anyCertified = ({ policies }) => policies.some(({ status }) => status === "certified");
const fit = (rows, policy, setup, lock) =>
  calibrateRun(runOf(rows, { ...setup, policies: { desk: policy, spam: policy } }), {}, lock);

it("holds over the options that have targets of their own", () => {
  const options = ["refund", "billing"].map((answer) => ({ answer, max_error: 0.2 }));
  expectValid((random) => anyCertified(fit(drawn(random, ["refund", "billing", "other"]), { ...settings, options })));
});

it("holds over a noul's two lines", () => {
  const policy = { ...settings, options: [{ answer: true, max_error: 0.2 }] };
  expectValid((random) => anyCertified(fit(drawn(random, ["true", "false"]), policy, { questions: SPAM })));
});

it("holds over both bands", () => {
  expectValid((random) => {
    // Half have 20% errors, and the rest 40%, which makes 30% in all. Another answer keeps the policy certified.
    const top = drawn(random, ["refund"], { cases: 200 }).map((row) => {
      if (row.a.probability >= 0.75) return row;
      return { truth: random() < 0.4002 ? "wrong" : "refund", a: { value: "refund", probability: 0.6 } };
    });
    const flawless = Array.from({ length: 60 }, () => ({ truth: "billing", a: { value: "billing", probability: 1 } }));
    const options = [{ answer: "billing", max_error: 0.2 }];
    const { policies } = fit([...top, ...flawless], { ...settings, confirm_error: 0.3, options });
    const { threshold, confirm_threshold } = policies[0].stages[0].lines[1];
    return threshold !== null || confirm_threshold === 0.6;
  });
});

it("holds with a margin, a forbidden confusion and a temperature", () => {
  const policy = { ...settings, min_margin: 0.2, temperature: true, forbid: [{ answer: "refund", truth: "billing" }] };
  expectValid((random) => {
    const rows = drawn(random, ["refund", "other"]).map(({ truth, a }) => {
      const probabilities =
        a.value === "refund" ? [a.probability, 0, 1 - a.probability] : [1 - a.probability, 0, a.probability];
      const wrong = random() < 0.05 ? "billing" : a.value === "refund" ? "other" : "refund";
      return { truth: truth === "wrong" ? wrong : truth, a: { ...a, probabilities } };
    });
    return anyCertified(fit(rows, policy));
  });
});

it("holds over repeats and groups that always agree", () => {
  expectValid((random) => {
    const copies = ({ truth, a }, at) => [0, 1].map(() => ({ truth, a: [a, a], group: `thread ${at}` }));
    return anyCertified(fit(drawn(random, ["refund"], { cases: 60 }).flatMap(copies), settings));
  });
});

it("holds over the choice among engines", () => {
  const engines = { a: {}, b: {}, c: {} };
  expectValid((random) => {
    const answer = () => ({ value: random() < ERROR ? "other" : "refund", probability: 0.5 + random() / 2 });
    const rows = Array.from({ length: 80 }, () => ({ truth: "refund", a: answer(), b: answer(), c: answer() }));
    return anyCertified(fit(rows, settings, { engines }));
  });
});

it("holds over cascades of engines that are sound alone, where the second fails on what reaches it", () => {
  // Each is wrong on 10% of its answers. A cascade keeps all of the first's errors and meets all of the second's.
  const engines = { a: { usd: 1 }, b: { usd: 2 } };
  const random = seededRandom(7);
  const found = Array.from({ length: DRAWS }, () => {
    const rows = Array.from({ length: 200 }, () => {
      const [easy, wrong] = [random() < 0.7, random()];
      const [first, second] = easy ? [wrong < 0.143, false] : [false, wrong < 0.334];
      const answer = (isWrong, probability) => ({ value: isWrong ? "other" : "refund", probability });
      return { truth: "refund", a: answer(first, easy ? 1 : 0.4), b: answer(second, 0.9) };
    });
    return fit(rows, settings, { engines }).policies;
  });
  expect(found.filter((policies) => policies[1].status === "certified").length).toBeGreaterThan(DRAWS * 0.8);
  expect(found.filter((policies) => policies.length > 2).length).toBeLessThan(DRAWS * RISK * 0.5);
});

it("holds over planned looks, each with more labels", () => {
  expectValid((random) => {
    const rows = drawn(random, ["refund"], { cases: 160 });
    let lock: Lock | undefined;
    return [20, 60, 160].some((cases) => {
      const look = fit(rows.slice(0, cases), { ...settings, looks: 3 }, {}, lock);
      lock = look.lock;
      expect(look.policies[0].confidence_level).toBe(1 - RISK);
      return anyCertified(look);
    });
  });
});

it("holds for both rates of a guard", () => {
  const guard = { max_false_positive_rate: 0.2, min_recall: 0.8 };
  const noul = (truth, yes) => ({ truth, a: { value: String(yes >= 0.5), probability: Math.max(yes, 1 - yes) } });
  expectValid((random) => {
    // Noes are uniform on 0 to 0.6 and yeses on 0.4 to 1, so only lines from 0.48 to 0.52 meet both rates.
    const rows = Array.from({ length: 600 }, () =>
      random() < 0.5 ? noul("false", 0.6 * random()) : noul("true", 0.4 + 0.6 * random()),
    );
    const line = fit(rows, { confidence_level: 1 - RISK, guard }, { questions: SPAM }).policies[0].threshold;
    return line !== null && (line < 0.48 || line > 0.52);
  });
});
