import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratch } from "../../test/scratch.js";

const root = join(import.meta.dirname, "../..");

it("the thread judge hands some threads off, and shows who answered each", () => {
  const script = join(root, "examples/thread-judge/judge.ts");
  const output = execFileSync(join(root, "node_modules/.bin/tsx"), [script], { cwd: scratch(), encoding: "utf8" });
  const answerers = [...output.matchAll(/^t\d+ {2}(.+?) {2}/gm)].map(([, who]) => who);
  expect(answerers).toHaveLength(20);
  expect(new Set(answerers)).toEqual(new Set(["model", "rules", "a person"]));
});
