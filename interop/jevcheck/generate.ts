import { seededRandom } from "../../src/stats/random.js";

// Values sit on a coarse grid, so that changes often land exactly on a floor, a tolerance or a rounding tie.
const SHARES = [0, 0.1, 0.125, 0.3, 0.375, 0.499999, 0.5, 0.6, 0.625, 0.699999, 0.7, 0.8, 0.85, 0.875, 0.9, 1];
const TOLERANCES = [0, 0.05, 0.1, 0.1, 0.2, 0.3];
const SCORES = [-0.5, 0, 0.4, 0.5, 0.6, 1, 1.125, 1.4, 1.5, 1.6, 1.8, 2, 2.2, 2.5, 3, 3.5];
const OPTIONS = ["billing", "10", "2", "__proto__", "constructor", "été"];
const NAMES = ["intent", "7", "1", "__proto__", "toString"];
const LEVELS = ["low", "middle", "high", "top"];

export type Fields = ReturnType<typeof JSON.parse>;

export interface Trial {
  contract: Fields;
  baseline: Fields;
  candidate: Fields;
  mode: "eval" | "compare" | "record";
  model: string;
  flags: string[];
  jsonl: boolean;
}

/** Slips that both tools must treat alike, whether they refuse them or not. */
const SLIPS: ((trial: Trial, first: Fields) => unknown)[] = [
  ({ contract }) => Object.assign(contract, { version: "0.2" }),
  ({ contract }) => Object.assign(contract, { extra: 1 }),
  ({ contract }) => Object.assign(contract, { cases: [] }),
  ({ contract }) => Object.assign(contract, { baseline_model: undefined }),
  ({ contract }) => Object.assign(contract, { baseline_model: "Jev-PREVIEW", allow_unpinned: true }),
  ({ contract }) => Object.assign(contract.defaults, { min_confidence: 1.01 }),
  ({ contract }) => Object.assign(contract.defaults, { min_confidence: "0.6" }),
  ({ contract }) => Object.assign(contract.defaults, { score_tolerance: -1 }),
  ({ contract }) => Object.assign(contract.defaults, { tolerance: 0.1 }),
  ({ contract }, first) => contract.cases.push(first),
  (_, first) => Object.assign(first, { id: 1 }),
  (_, first) => Object.assign(first, { state: 7 }),
  (_, first) => Object.assign(first, { expect: {} }),
  (_, first) => Object.assign(first, { note: "" }),
  (_, first) => Object.assign(first.expect, { absent: { min_confidence: 0.5 } }),
  (_, first) => Object.assign(firstOf(first.expect), { score: 1, choice: "billing" }),
  (_, first) => Object.assign(firstOf(first.questions), { type: "Choice" }),
  (_, first) => Object.assign(firstOf(first.questions), { hint: "" }),
  ({ candidate }, first) => delete candidate[first.id],
  ({ candidate }) => Object.assign(candidate, { unused: { model: "other" } }),
  ({ candidate }) => Object.assign(candidate, { unused: { model: " " } }),
  ({ candidate }) => Object.assign(firstOf(candidate), { model: "jev-1.14.0" }),
  ({ candidate }) => Object.assign(firstOf(candidate), { model: " jev-1.14 ", extra: 1 }),
  ({ candidate }) => Object.assign(firstOf(candidate), { answers: undefined }),
  ({ candidate }) => Object.assign(firstOf(candidate), { usage: { input_tokens: 1.5 } }),
  ({ candidate }) => Object.assign(firstOf(firstOf(candidate).answers), { probabilities: { a: 0.5, b: 0.3 } }),
  ({ candidate }) => Object.assign(firstOf(firstOf(candidate).answers), { confidence: undefined }),
  ({ candidate }) => Object.assign(firstOf(firstOf(candidate).answers), { legend: {} }),
  ({ baseline }) => Object.assign(firstOf(baseline), { answers: {} }),
  ({ baseline }) => Object.assign(firstOf(baseline), { model: "jev-1.12" }),
  (trial) => Object.assign(trial, { model: "jev-latest" }),
  (trial) => Object.assign(trial, { model: "  jev-1.14 " }),
  (trial) => Object.assign(trial, { model: "jev-latest", flags: ["--allow-unpinned"] }),
  (trial) => Object.assign(trial, { flags: ["--allow-unpinned", "--baseline-model", "jev-preview"] }),
  (trial) => Object.assign(trial, { flags: ["--baseline-model", "jev-1.12"] }),
];

const firstOf = (record: Fields): Fields => Object.values(record)[0] ?? {};

export function generate(seed: number): Trial {
  const random = seededRandom(seed);
  const pick = <T>(values: readonly T[]): T => values[Math.floor(random() * values.length)]!;
  const maybe = <T>(values: readonly T[], chance = 0.4) => (random() < chance ? pick(values) : pick([undefined, null]));
  const some = <T>(values: readonly T[]) => values.filter((_, at) => at === 0 || random() < 0.3);

  const question = (type: string) => ({
    type,
    instructions: maybe(["Which?", { ask: ["this"] }]),
    criteria: { choice: Object.fromEntries(OPTIONS.map((name) => [name, null])), score: LEVELS }[type],
  });
  const answer = (type: string): Fields => {
    const stated = { type: random() < 0.8 ? type : undefined };
    if (type === "noul") return { ...stated, noul: pick(SHARES) };
    const rated = { ...stated, confidence: pick(SHARES), probabilities: { 0: 0.3, 1: 0.7 } };
    return type === "choice"
      ? { ...rated, choice: pick(OPTIONS) }
      : {
          ...rated,
          score: pick(SCORES),
          legend: LEVELS.reduce((all, name, at) => Object.assign(all, { [at]: name }), {}),
        };
  };
  const expectation = (type: string, { choice, noul, score }: Fields) => ({
    ...{
      choice: { choice: maybe([choice, choice, pick(OPTIONS)], 0.97) },
      noul: {
        noul_true: maybe([noul >= 0.5, noul >= 0.5, noul < 0.5], 0.9),
        noul: maybe([noul, pick(SHARES)], 0.6),
        min_noul: maybe(SHARES, 0.2),
        noul_tolerance: maybe(TOLERANCES),
      },
      score: { score: maybe([score, pick(SCORES)], 0.97), score_tolerance: maybe(TOLERANCES) },
    }[type],
    min_confidence: maybe(SHARES, 0.2),
    baseline_confidence: maybe(SHARES),
    confidence_tolerance: maybe(TOLERANCES),
  });
  const changed = (type: string, before: Fields) => {
    const { choice, confidence } = answer(type);
    const kept = type === "noul" ? before : { ...before, confidence: pick([confidence, before.confidence]) };
    if (random() < 0.04) return pick([undefined, answer(type === "noul" ? "score" : "noul")]);
    return pick([kept, kept, answer(type), choice ? { ...before, choice } : before]);
  };

  const cases = some(["a", "10", "2", "__proto__", "ü 😀"]).map((id) => {
    const fields = some(NAMES).map((name) => {
      const type = pick(["choice", "noul", "score"]);
      return { name, type, before: answer(type) };
    });
    const byName = (value: (field: Fields) => unknown, of = fields) =>
      Object.fromEntries(of.map((field) => [field.name, value(field)]));
    return {
      written: {
        id,
        state: pick(["text", { body: "text" }, ["text"]]),
        questions: byName(({ type }) => question(type)),
        expect: byName(({ type, before }) => expectation(type, before), fields.slice(0, pick([2, 9, 9]))),
      },
      before: { model: "jev-1.13", usage: maybe([{ input_tokens: 9 }]), answers: byName(({ before }) => before) },
      after: { model: "jev-1.14", answers: byName(({ type, before }) => changed(type, before)) },
    };
  });
  const defaults = {
    min_confidence: maybe(SHARES, 0.3),
    confidence_tolerance: maybe(TOLERANCES),
    noul_true_threshold: pick([undefined, undefined, 0.5, 0.3, 0.7]),
    noul_tolerance: maybe(TOLERANCES),
    score_tolerance: maybe(TOLERANCES),
  };
  const replay = (side: "before" | "after") => Object.fromEntries(cases.map((one) => [one.written.id, one[side]]));
  const contract = {
    name: maybe(["triage"]),
    baseline_model: "jev-1.13",
    defaults,
    cases: cases.map((c) => c.written),
  };
  const trial: Trial = JSON.parse(
    JSON.stringify({
      contract,
      baseline: replay("before"),
      candidate: replay("after"),
      mode: pick(["eval", "eval", "eval", "compare", "compare", "compare", "record"]),
      model: "jev-1.14",
      flags: [],
      jsonl: random() < 0.3,
    }),
  );
  if (random() < 0.25) pick(SLIPS)(trial, trial.contract.cases[0]);
  return trial;
}
