import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";

const cwd = mkdtempSync(join(tmpdir(), "sureline-"));
after(() => rmSync(cwd, { recursive: true }));
const run = (command, args) => execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe" });
const python = (...args) => run(process.env.SURELINE_PYTHON, args);
const theirs = (...args) => JSON.parse(python("-m", "decision_metrics", ...args));
const ours = (...args) =>
  JSON.parse(run(process.execPath, [join(import.meta.dirname, "../../dist/cli/main.js"), ...args, "--json"]));

for (const [name, decisions, seed] of [
  ["b", 3000, 1],
  ["a", 60, 2],
  ["tiny", 3, 3],
]) {
  python(join(import.meta.dirname, "traffic.py"), `${name}.jsonl`, decisions, seed);
}
theirs("demo", "--output", "demo.jsonl");

/** Figures may have more fields in ours. Maps of counts, phases and lists must match whole. */
function assertHolds(actual, expected, path = "summary") {
  if (path.endsWith("cost_usd")) return assert.ok(Math.abs(actual - expected) <= 1e-11 * expected, path);
  if (typeof expected !== "object" || expected === null) return assert.equal(actual, expected, path);
  if (!("decisions" in expected || "entries" in expected))
    assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort(), path);
  for (const [key, value] of Object.entries(expected)) assertHolds(actual[key], value, `${path}.${key}`);
}

for (const files of [["b.jsonl"], ["tiny.jsonl"], ["demo.jsonl", "a.jsonl", "b.jsonl"]]) {
  test(`the summaries of ${files.join(" and ")} are equal`, () => {
    assertHolds(ours("summary", ...files), theirs("summary", ...files));
  });
}

test("gzip and Parquet change nothing", () => {
  const expected = theirs("summary", "b.jsonl");
  writeFileSync(join(cwd, "b.jsonl.gz"), gzipSync(readFileSync(join(cwd, "b.jsonl"))));
  assertHolds(ours("summary", "b.jsonl.gz"), expected);
  ours("export", "b.jsonl", "--format", "parquet", "--output", "events");
  assertHolds(ours("summary", "events"), expected);
});

test("both refuse a journal given twice", () => {
  assert.throws(() => theirs("summary", "a.jsonl", "a.jsonl"), /Duplicate/);
  assert.throws(() => ours("summary", "a.jsonl", "a.jsonl"), /appears twice/);
});

test("export excludes the same decisions and gives the same labels", () => {
  const flags = ["b.jsonl", "--teacher-backend", "hosted", "--output"];
  const manifest = theirs("export-training", ...flags, "theirs");
  const rows = (folder) =>
    readFileSync(join(cwd, folder, "train.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  assert.deepEqual(ours("export", ...flags, "ours").excluded, manifest.excluded);
  assert.ok(rows("theirs").length > 500);
  assert.deepEqual(
    rows("ours").map(({ id, expected, state }) => [id, expected.action, state]),
    rows("theirs").map(({ provenance, label, request }) => [provenance.decision_id, label.choice, request.state]),
  );
});
