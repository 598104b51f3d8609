import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { bench, calibrate, defineEngine, loadGate } from "../src/index.js";
import { scratch } from "../test/scratch.js";
import { withNoise } from "../test/simulate.js";
import { simulateChoice } from "./cascades.js";
import { dataPath } from "./data.js";

const linesOf = (file) => readFileSync(dataPath(file), "utf8").trim().split("\n");

it("fits Jev's published temperatures, and does not certify its 45%-accurate score", async () => {
  const rows = linesOf("recorded/jev-support-tickets/jev_synth.jsonl").map((line) => JSON.parse(line));
  const questions = {
    choice: { type: "choice", criteria: rows[0].option_keys },
    score: { type: "score", criteria: ["low", "normal", "high", "urgent"] },
    noul: { type: "noul" },
  } as const;
  const byType = (ticket, read) =>
    Object.fromEntries(rows.slice(3 * ticket, 3 * ticket + 3).map((row) => [row.type, read(row)]));
  const cases = Array.from({ length: 300 }, (_, at) => ({ state: `${at}`, expected: byType(at, ({ gold }) => gold) }));
  const raw = ({ type, probs }) => (type === "noul" ? { noul: probs[0] } : { probabilities: probs });
  const jev = defineEngine({ name: "jev", answer: ({ state }) => ({ answers: byType(Number(state), raw) }) });
  const run = join(scratch(), "run");
  await bench({ cases, questions, engines: [jev], out: run });

  const { policies } = await calibrate({ run, out: join(run, "lock.json"), maxError: 0.05, temperature: true });
  // Published as 1.30, 1.92 and 0.66; these are the same fits to three places.
  const published = [1.295, 1.924, 0.663].map((value) => ({ value: expect.closeTo(value, 3), floor: 0.005 }));
  expect(policies.map(({ temperature }) => temperature)).toMatchObject(published);
  expect(policies[1]).toMatchObject({ question: "score", status: "advisory", threshold: null, labels_needed: null });
});

it.each([
  { maxError: 0.1, cases: 1000, rounded: false },
  { maxError: 0.15, cases: 500, rounded: true },
])("keeps its target over three ImageNet models and their cascades: %j", (design) => {
  const draws = 100;
  const { anyBroken, cascadeChosen, coverage } = simulateChoice({ ...design, draws, reviewCost: 0.2 });
  expect(anyBroken).toBeLessThanOrEqual(withNoise(0.05, draws));
  expect(cascadeChosen).toBeGreaterThan(0.2);
  expect(coverage).toBeGreaterThan(0.5);
});

it("certifies a spam guard that keeps both rates on messages that it never saw", async () => {
  const distinct = [...new Set(linesOf("labelled/sms-spam/sms.tsv"))];
  const messages = distinct.map((line) => ({ state: line.slice(line.indexOf("\t") + 1), expected: line[0] === "s" }));
  const [train, cases, unseen] = [0, 1, 2].map((part) => messages.filter((_, at) => at % 3 === part));
  const questions = { spam: { type: "noul" } } as const;
  const policies = { spam: { guard: { max_false_positive_rate: 0.01, min_recall: 0.85 } } };
  const run = join(scratch(), "run");
  await bench({ cases, train, questions, policies, engines: ["tfidf"], out: run });
  const guard = await loadGate((await calibrate({ run, out: join(run, "lock.json") })).lock);

  const quarantined = async (isSpam) => {
    const kind = unseen.filter(({ expected }) => expected === isSpam);
    const decisions = await Promise.all(kind.map(({ state }) => guard.decide({ state, questions })));
    return decisions.filter(({ answers }) => answers.spam.band === "quarantine").length / kind.length;
  };
  expect(await quarantined(false)).toBeLessThanOrEqual(0.01);
  expect(await quarantined(true)).toBeGreaterThanOrEqual(0.85);
});
