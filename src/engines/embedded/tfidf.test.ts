import { join } from "node:path";
import { expect, it } from "vitest";
import { scratch } from "../../../test/scratch.js";
import { lexical } from "./lexical.js";
import { trainMajority } from "./majority.js";
import { loadTfidf, trainTfidf } from "./tfidf.js";

const questions = { team: { type: "choice", criteria: ["billing", "login"] } } as const;
const cases = ["billing", "login", "billing"].flatMap((team, at) =>
  ["help with", "a problem about", "fix my"].map((start) => ({
    state: `${start} ${team} ${at}`,
    questions,
    labels: { team: { expected: team } },
  })),
);

it("learns, saves and loads", async () => {
  const path = join(scratch(), "model");
  const trained = await trainTfidf(cases);
  await trained.save(path);
  const loaded = await loadTfidf(path);
  expect(loaded.info).toEqual(trained.info);
  const request = { state: "my login", questions };
  for (const engine of [loaded, lexical()]) expect((await engine.decide(request)).answers.team.value).toBe("login");
  expect((await (await trainMajority(cases)).decide(request)).answers.team.value).toBe("billing");
});
