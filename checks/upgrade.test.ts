import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, it } from "vitest";
import { sureline } from "../test/cli.js";
import { jsonl, scratch } from "../test/scratch.js";
import { dataPath } from "./data.js";

/** Benches two lists of recorded answers as `old` and `new`, and puts them through the gate. */
async function upgraded(question: object, cases: object[], old: object[], fresh: object[]) {
  const engine = (name: string) => ({ provider: "predictions", path: `${name}.jsonl` });
  const suite = {
    cases: "cases.jsonl",
    questions: { q: question },
    engines: { old: engine("old"), new: engine("new") },
  };
  const cwd = scratch({
    "suite.json": JSON.stringify(suite),
    "cases.jsonl": jsonl(cases),
    "old.jsonl": jsonl(old),
    "new.jsonl": jsonl(fresh),
  });
  const benched = await sureline(["bench", "suite.json", "--out", "run"], { cwd });
  expect(benched.code, benched.stderr).toBe(0);
  const { code, json } = await sureline(["upgrade", "run", "--from", "old", "--to", "new", "--json"], { cwd });
  return { code, ...json().questions[0], verdict: json().verdict };
}

it("passes Jev against its own rerun", async () => {
  const rows = readFileSync(dataPath("recorded/jev-banking77-rerun/x-repeat.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const [first, second] = [0, 1].map((repeat) => rows.filter((row) => row.repeat === repeat));
  const answers = (repeat) => repeat.map(({ i, pred, p_top }) => ({ id: i % 300, answer: pred, probability: p_top }));
  const cases = first.map(({ i, label }) => ({ id: i, expected: label }));
  expect(await upgraded({ type: "choice" }, cases, answers(first), answers(second))).toMatchObject({
    code: 0,
    verdict: "pass",
    accuracy: { from: 226 / 300, to: 227 / 300 },
    differing: 3,
  });
});

/** As the study scores a reply: the word "yes" anywhere in it, else the word "no", else nothing. */
function primeVerdict(reply: string): string {
  const words = reply.toLowerCase().replace(/[,.]/g, " ").split(/\s+/);
  return ["yes", "no"].find((side) => words.some((word) => `[${word}]`.includes(`[${side}]`))) ?? "neither";
}

it.each([
  ["gpt-4-0314", "gpt-4-0613", "fail", 1, { from: 0.84, to: 0.511 }],
  ["gpt-3.5-turbo-0301", "gpt-3.5-turbo-0613", "pass", 0, { from: 0.496, to: 0.762 }],
])("from %s to %s on primes is a %s", async (march, june, verdict, code, accuracy) => {
  const rows = parse(readFileSync(dataPath("recorded/llmdrift-prime/PRIME_FULL_EVAL.csv")), { columns: true });
  const of = (name: string) => rows.filter(({ model }) => model.endsWith(name));
  const answers = (name: string) => of(name).map(({ id, answer }) => ({ id, answer: primeVerdict(answer) }));
  const cases = of(march).map(({ id, query, ref_answer }) => ({ id, state: query, expected: ref_answer }));
  const result = await upgraded({ type: "noul" }, cases, answers(march), answers(june));
  expect(result).toMatchObject({ code, verdict, accuracy, cases: 1000 });
});
