import { expect, it } from "vitest";
import * as sureline from "./index.js";

const ENTRIES = [
  "bench",
  "ab",
  "report",
  "checkContract",
  "recordContract",
  "upgrade",
  "audit",
  "summarize",
  "replay",
  "serve",
  "selectEngine",
  "openJournal",
];

it.each(ENTRIES)("%s refuses a misspelt option, which would otherwise be its default", async (name) => {
  await expect(async () => Reflect.get(sureline, name)({ maxCots: 1 })).rejects.toThrow(
    `${name}: "maxCots" is not an option.`,
  );
});

it("records nothing under a misspelt redactor", () => {
  const options = { recordInputs: true, redcat: () => "" };
  expect(() => sureline.recorder(sureline.lexical(), options)).toThrow(/"redcat" is not an option.*"redact"/);
});
