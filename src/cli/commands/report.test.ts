import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { sureline } from "../../../test/cli.js";
import { jsonl, scratch } from "../../../test/scratch.js";

const CASES = ["first secret", "second secret"].map((state) => ({ state, expected: { a: true, b: true } }));

async function benched() {
  const cwd = scratch({
    "cases.jsonl": jsonl(CASES),
    "old.csv": "a,b\n0.01,0.9\n0.02,0.9\n",
    "sureline.yaml": JSON.stringify({
      cases: "cases.jsonl",
      questions: { a: { type: "noul", instructions: "A?" }, b: { type: "noul", instructions: "B?" } },
      engines: { old: { provider: "predictions", path: "old.csv", columns: { noul: { a: "a", b: "b" } } } },
    }),
  });
  expect(await sureline(["bench", "--out", "run"], { cwd })).toMatchObject({ code: 0 });
  const report = (...flags: string[]) => sureline(["report", "run", ...flags], { cwd });
  return { cwd, report, read: (name: string) => readFileSync(join(cwd, name), "utf8") };
}

it("shows text only on request, and only while it is what was asked", async () => {
  const { cwd, report, read } = await benched();
  await report("--out", "a.csv", "--out", "a.md", "--record", "record.md");
  expect(["run/report.html", "a.csv", "a.md", "record.md"].map(read).join()).not.toContain("secret");

  writeFileSync(join(cwd, "cases.jsonl"), jsonl([CASES[0], { ...CASES[1], state: "edited" }]));
  const { stdout, stderr } = await report("--include-text", "--out", "a.html", "--out", "a.csv");
  expect(stdout).toBe("a.html\na.csv\n");
  expect(stderr).toContain("The text of 1 case has changed");
  for (const name of ["a.html", "a.csv"]) expect(read(name).match(/\w+ secret|edited/g)).toEqual(["first secret"]);
});

it("refuses what it cannot write, and loses nothing", async () => {
  const { cwd, report, read } = await benched();
  for (const [flags, words] of [
    [["--out", "old.csv"], "is not a report's own file"],
    [["--out", "a.pdf"], "End it in .html"],
    [["--out", "a.md", "--out", "a.json"], "Name one with --questions"],
    [["--questions", "c"], 'no question "c"'],
    [["--lock", "none.json"], "no such file"],
  ]) {
    expect(await report(...flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  }
  expect(read("old.csv")).toMatch(/^a,b/);
  expect(existsSync(join(cwd, "a.md"))).toBe(false);
});

it("still reports when the lock that it found by itself is broken", async () => {
  const { cwd, report } = await benched();
  writeFileSync(join(cwd, "sureline.lock.json"), "{");
  expect((await report("--json")).json()).toEqual({
    files: [join("run", "report.html")],
    warnings: [expect.stringContaining("sureline.lock.json: it is not JSON")],
  });
});
