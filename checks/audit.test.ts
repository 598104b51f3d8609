import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { scratch } from "../test/scratch.js";
import { dataPath } from "./data.js";

it("a lock on CLINC150 holds when served, and breaks on out-of-scope traffic", { timeout: 240_000 }, async () => {
  const script = join(import.meta.dirname, "../examples/drift/drift.ts");
  const args = ["--import", "tsx", script, dataPath("labelled/clinc150/data_full.json"), join(scratch(), "drift")];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  const [, before, after] = stdout.split("$ sureline audit");
  expect(stdout.match(/^(holds|broken|too early)$/gm)).toEqual(["holds", "broken"]);
  expect(before).not.toContain("flag:");
  expect(after).toContain("flag: Coverage");
});
