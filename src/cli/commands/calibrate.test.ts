import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { sureline } from "../../../test/cli.js";
import { jsonl, scratch } from "../../../test/scratch.js";
import { loadGate } from "../../policy/index.js";

const WORDS = { refund: "please send my money back", delivery: "where is the parcel" };

async function benched(suite = "train: {share: 0.5}") {
  const cases = Array.from({ length: 300 }, (_, at) => {
    const [expected, words] = Object.entries(WORDS)[at % 2];
    return { state: `${words}, order ${at}`, expected };
  });
  const cwd = join(
    scratch({
      "app/cases.jsonl": jsonl(cases),
      "app/sureline.yaml": `cases: cases.jsonl\nquestions: {desk: {type: choice}}\nengines: {mine: {provider: tfidf}}\n${suite}`,
    }),
    "app",
  );
  expect((await sureline(["bench", "--out", "run"], { cwd })).code).toBe(0);
  return { cwd, calibrate: (...flags) => sureline(["calibrate", "run", ...flags], { cwd }) };
}

it("goes from a suite to a gated answer, in a project that is then moved", async () => {
  const { cwd, calibrate } = await benched("train: {share: 0.5}\npolicies: {desk: {max_error: 0.03, fallback: llm}}");
  const { code, stdout } = await calibrate("--strict");
  expect(code).toBe(0);
  expect(stdout).toContain("act on 100.0% of cases, and hand the rest to llm");
  expect(stdout).toContain("At most 3% of the answers acted on are wrong, at 95% confidence");
  expect(readFileSync(join(cwd, "sureline.lock.json"), "utf8")).not.toMatch(/parcel|sureline-/);

  renameSync(cwd, `${cwd}-moved`);
  const engine = await loadGate(join(`${cwd}-moved`, "sureline.lock.json"));
  const questions = { ...engine.questions, angry: { type: "noul" } };
  const { answers } = await engine.decide({ state: WORDS.refund, questions });
  expect(answers).toMatchObject({ desk: { band: "act", value: "refund" }, angry: { ok: false, band: "hand_over" } });
});

it("exits 0 with only advisory policies, unless it is strict", async () => {
  const { cwd, calibrate } = await benched("");
  const result = await calibrate("--json", "--max-error", "0.05");
  const advisory = { engine: "mine", question: "desk", status: "advisory", threshold: null, coverage: 0 };
  expect([result.code, result.json().policies]).toMatchObject([0, [{ ...advisory, labels_needed: null }]]);
  const strict = await calibrate("--strict");
  expect([strict.code, strict.stdout]).toEqual([1, expect.stringContaining("train: {share: 0.5}")]);
  await expect(loadGate(join(cwd, "sureline.lock.json"))).rejects.toThrow("train: {share: 0.5}");
});

it("takes 5% and refuses 5, and will not overwrite a file that is not a lock", async () => {
  const { cwd, calibrate } = await benched();
  expect(await calibrate("--max-error", "5")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/--max-error.*0\.05 or 5%/),
  });
  expect((await calibrate("--max-error", "1")).stderr).toContain("max_error: it must be below 1.");
  const { stdout } = await calibrate("--max-error", "7%", "--confidence-level", "90%", "--lock", "mine.json");
  expect(stdout).toContain("At most 7% of the answers acted on are wrong, at 90% confidence");
  expect(readFileSync(join(cwd, "mine.json"), "utf8")).toContain("0.07");
  expect((await calibrate("--out", "sureline.yaml")).code).toBe(2);
  expect(readFileSync(join(cwd, "sureline.yaml"), "utf8")).toContain("cases.jsonl");
});
