import { prepareQuestions } from "../src/core/prepare.js";
import { engineRecord } from "../src/journal/events.js";
import { Run } from "../src/run/run.js";

export const DESK = { desk: { type: "choice", criteria: ["refund", "billing", "other"] } } as const;
export const SPAM = { spam: { type: "noul" } } as const;

const keyOf = (at, dataset) => `${dataset[0]}${String(at).padStart(9, "0")}`;

/**
 * A run held in memory, quick enough to simulate with. A row is `{ truth, group?, [engine]: answer }`, where an
 * answer has the journal's keys, and a list of them stands for repeats. `engines` gives each one's `info`, `usd` and `ms`.
 */
export function runOf(rows, { questions = DESK, engines = { a: {} }, dataset = "data", policies = {} } = {}) {
  const [{ id, hash, type, outcomes, instructions, descriptions }] = prepareQuestions(questions);
  const cases = rows.map(({ truth, group }, at) => ({
    id: String(at),
    key: keyOf(at, dataset),
    state_hash: keyOf(at, dataset),
    group,
    questions: [0],
    labels: truth === undefined ? {} : { [id]: { expected: truth, acceptable: [truth] } },
  }));
  const records = Object.entries(engines).map(([name, info]) => engineRecord({ name, info }));
  const repeats = [rows[0]?.[records[0].name]].flat().length;
  const question = { id, hash, type, outcomes, instructions, descriptions };
  const plan = { dataset_hash: dataset, repeats, policies, engines: records, questions: [question], cases };
  const run = new Run("run", plan);
  for (const { name, setup } of records) {
    const { usd: cost_usd = 0, ms: latency_ms = 1 } = engines[name];
    rows.forEach((row, at) => {
      [row[name] ?? []].flat().forEach((given, repeat) => {
        const answers = [{ question: id, question_hash: hash, type, status: "ok", model: `${name}-1`, ...given }];
        const case_key = cases[at].key;
        run.add({ event: "decision", setup, case_key, repeat, latency_ms, cost_usd, answers, calls: [] });
      });
    });
  }
  return run;
}

/** Rows of an engine `a` that says "refund", and is right as often as it claims. */
export function honestRows(cases, random, lowest = 0.6) {
  return Array.from({ length: cases }, () => {
    const probability = 1 - (1 - lowest) * random() ** 3;
    return { truth: random() < probability ? "refund" : "other", a: { value: "refund", probability } };
  });
}
