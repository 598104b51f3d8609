import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratch } from "../../../test/scratch.js";
import { addCase } from "./keep.js";

const labelled = (definition, outcomes, expected) => ({
  decision: { subject: "d1" },
  inputs: { state: "hello", questions: [{ id: "q", type: definition.type, outcomes, definition }] },
  labels: [{ question: "q", expected, acceptable: [expected] }],
});

it("keeps a request that no option fits, and refuses a yes-or-no label that is neither", async () => {
  const path = join(scratch(), "cases.jsonl");
  await expect(addCase(path, labelled({ type: "noul" }, ["false", "true"], "maybe"))).rejects.toThrow(
    /none of the options/,
  );
  expect(existsSync(path)).toBe(false);
  await addCase(path, labelled({ type: "choice", criteria: ["a", "b"] }, ["a", "b"], "weather"));
  expect(JSON.parse(readFileSync(path, "utf8")).expected).toEqual({ q: "(none of these)" });
});
