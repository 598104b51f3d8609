import { join } from "node:path";
import { expect, it } from "vitest";
import { audit, lexical, recorder, summarize, upgrade } from "../src/index.js";
import { scratch } from "./scratch.js";

const questions = { team: { type: "choice", criteria: ["a", "b"] } };

it("refuses a misspelt key of a request, and of a recorded call", async () => {
  const request = { state: "b", questions };
  await expect(lexical().decide({ ...request, eligble: { team: ["a"] } })).rejects.toThrow(/"eligble".*"eligible"/);
  await using app = recorder(lexical(), { journal: join(scratch(), "journal") });
  await expect(app.decide(request, { deadline: 5 })).rejects.toThrow(/"deadline" is not an option/);
});

it("names an option that should be a path", async () => {
  await expect(audit({ paths: ["journal"], lock: {} })).rejects.toThrow(/^lock: it is not a path/);
  await expect(upgrade({ run: "run", lock: {} })).rejects.toThrow(/^lock: it is not a path/);
  await expect(summarize({ paths: "journal" })).rejects.toThrow(/^paths: it is not a list of paths/);
});
