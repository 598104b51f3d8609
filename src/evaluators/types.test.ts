import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";

const root = join(import.meta.dirname, "../..");

it.each(["src/evaluators/types.test-d.ts", "examples/thread-judge/judge.ts"])("%s passes the compiler", (file) => {
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --target esnext --types node";
  const { status, stdout } = spawnSync(join(root, "node_modules/.bin/tsc"), [...flags.split(" "), file], {
    cwd: root,
    encoding: "utf8",
  });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
