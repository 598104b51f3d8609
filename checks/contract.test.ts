import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { sureline } from "../test/cli.js";
import { scratch } from "../test/scratch.js";
import { dataPath } from "./data.js";

const cwd = dataPath("peers/jevcheck");
const contract = (command: string) => sureline(["contract", ...command.split(" ")], { cwd });
const FLIP = "ticket-002 intent: general→billing  [flip]";
const drops = (intent: string, urgency: string) => [
  `ticket-003 intent: ${intent}→0.71  [regression]`,
  `ticket-003 urgency: ${urgency}→0.71  [regression]`,
];
const EVAL = "eval support-triage.json --candidate-model";
const LINES = "eval support-triage.jsonl --candidate-model jev-1.14";
const COMPARE = "compare support-triage.json --to jev-1.14 --from";

it.each([
  [`${EVAL} jev-1.14 --answers replay-unchanged.json`, 0, [3, 0, 0], []],
  [`${EVAL} jev-1.14 --answers replay-breaking.json`, 1, [1, 1, 1], [FLIP, ...drops("0.94", "0.94")]],
  [`${EVAL} jev-1.13 --answers replay-baseline.json`, 0, [3, 0, 0], []],
  [`${COMPARE} replay-baseline.json --answers replay-unchanged.json`, 0, [3, 0, 0], []],
  [`${COMPARE} replay-baseline.json --answers replay-breaking.json`, 1, [1, 1, 1], [FLIP, ...drops("0.92", "0.91")]],
  [`${LINES} --answers replay-unchanged.json`, 0, [1, 0, 0], []],
  [`${LINES} --answers replay-breaking.json`, 1, [0, 0, 1], [FLIP]],
])("jevcheck's fixtures: %s", async (command, status, [unchanged, regressions, flips], details) => {
  const { code, stdout } = await contract(command);
  expect(code).toBe(status);
  expect(stdout).toContain(
    `unchanged: ${unchanged}\nconfidence regressions: ${regressions}\nbehavioral flips: ${flips}\n`,
  );
  expect(stdout.split("\n").filter((line) => line.startsWith("ticket-"))).toEqual(details);
});

it("refuses a baseline from the wrong model", async () => {
  const { code, stderr } = await contract(`${COMPARE} replay-unchanged.json --answers replay-unchanged.json`);
  expect([code, stderr]).toEqual([2, expect.stringContaining('"jev-1.14" answered, not "jev-1.13"')]);
});

it("records three cases with the answers that it was given", async () => {
  const out = join(scratch(), "out.json");
  const command = ["contract", "record", "support-triage.json", "--answers", "replay-baseline.json", "--out", out];
  const { code, stdout } = await sureline(command, { cwd });
  expect([code, stdout]).toEqual([0, expect.stringContaining("cases: 3\n")]);
  const read = (path: string) => JSON.parse(readFileSync(path, "utf8"));
  expect(read(out)).toMatchObject(read(join(cwd, "replay-baseline.json")));
});
