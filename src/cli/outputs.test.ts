import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { MAIN, sureline } from "../../test/cli.js";
import { scratch } from "../../test/scratch.js";
import { writeAtomically } from "../core/files.js";

const CASES = "text,label\ncard lost,card\nmoney back,refund\nnew card,card\nrefund me,refund\n";
const UPGRADE = ["upgrade", "run", "--from", "majority", "--to", "lexical"];
const RECORD = ["contract", "record", "contract.json", "--answers", "baseline.json"];

it("lets no output flag destroy a file of another kind, and replaces its own", async () => {
  const cwd = scratch({ "cases.csv": CASES, "index.html": "<p>Mine</p>" });
  cpSync(new URL("../../examples/contract", import.meta.url), cwd, { recursive: true });
  await sureline(["bench", "cases.csv", "--out", "run"], { cwd });
  const journal = join("run/journal", readdirSync(join(cwd, "run/journal"))[0]);
  const attempts = [
    [...UPGRADE, "--junit", journal],
    [...UPGRADE, "--markdown", "run/plan.jsonl"],
    [...UPGRADE, "--lock", "sureline.lock.json", "--new-lock", "cases.csv"],
    [...RECORD, "--out", "cases.csv"],
    ["report", "run", "--out", "index.html"],
  ];
  for (const args of attempts) {
    const path = join(cwd, args.at(-1));
    const before = readFileSync(path, "utf8");
    const { code, stderr } = await sureline(args, { cwd });
    expect([code, stderr]).toEqual([2, expect.stringContaining("it exists, and is not")]);
    expect(readFileSync(path, "utf8")).toBe(before);
  }
  for (const args of [
    [...UPGRADE, "--junit", "j.xml"],
    [...RECORD, "--out", "candidate.json"],
    ["report", "run"],
  ]) {
    await sureline(args, { cwd });
    expect((await sureline(args, { cwd })).stderr).not.toContain("it exists");
  }
});

it.each([
  ["providers --json > out.json", 1, "standard output"],
  ["providers --json > /dev/full", "unlimited", "standard output: the disk is full"],
  ["init cases.csv", 0, "sureline.yaml"],
  ["demo --out demo.jsonl", 0, "demo.jsonl"],
])("fails `%s` when it does not fit, and leaves nothing in the way", (command, blocks, place) => {
  const cwd = scratch({ "cases.csv": CASES });
  const script = `ulimit -f ${blocks}; "$0" "$1" ${command}`;
  const { status, stderr } = spawnSync("bash", ["-c", script, process.execPath, MAIN], { cwd, encoding: "utf8" });
  expect([status, stderr]).toEqual([2, expect.stringContaining(place)]);
  expect(["sureline.yaml", "demo.jsonl"].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
});

it("replaces a file through its link, and keeps it private", () => {
  const folder = scratch({ real: "old" });
  chmodSync(join(folder, "real"), 0o600);
  symlinkSync("real", join(folder, "link"));
  writeAtomically(join(folder, "link"), "new");
  expect([readFileSync(join(folder, "real"), "utf8"), statSync(join(folder, "real")).mode & 0o777]).toEqual([
    "new",
    0o600,
  ]);
});
