import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { z } from "zod";
import { scratch } from "../../test/scratch.js";
import { newEvent } from "./events.js";
import { JournalFile } from "./file.js";
import { readJournal } from "./read.js";
import { journalEventSchema } from "./schema.js";

function journalEndingIn(tail) {
  const file = new JournalFile(join(scratch(), "a.jsonl"));
  file.append(newEvent("label", "run", { decision_id: "d", expected: "é".repeat(600_000) }));
  file.close();
  appendFileSync(file.path, tail);
  return file.path;
}

it("reads up to a torn last line, and says so", async () => {
  const events = [];
  const { warnings } = await readJournal([journalEndingIn('{"v":1,"eve')], (event) => events.push(event));
  expect(events).toMatchObject([{ event: "label", expected: "é".repeat(600_000) }]);
  expect(warnings).toEqual([expect.stringMatching(/a\.jsonl:2: the last line was cut off/)]);
});

it.each([
  ["garbage\n", "a.jsonl:2: this line is not JSON"],
  ['{"v":2}\n', "format version 2"],
])("refuses the line %j", async (line, message) => {
  await expect(readJournal([journalEndingIn(line)], () => {})).rejects.toThrow(message);
});

it("never overwrites a journal", () => {
  expect(() => new JournalFile(journalEndingIn(""))).toThrow("already exists");
});

it("publishes its JSON Schema", async () => {
  const schema = z.toJSONSchema(journalEventSchema, { io: "input" });
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../schemas/journal.schema.json");
});
