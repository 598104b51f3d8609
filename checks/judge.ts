import { readFileSync } from "node:fs";
import { serve } from "../test/server.js";
import { dataPath } from "./data.js";

function rows(name: string) {
  const lines = readFileSync(dataPath(`recorded/three-engines-judge/${name}.jsonl`), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** The 150 judged answers as a suite, with each named recording served on loopback as the given provider. */
export async function judgeSuite(providers: Record<string, string>) {
  const inputs = new Map(rows("judge").map(({ id, input }) => [id, input]));
  const engines = {};
  for (const [name, provider] of Object.entries(providers)) {
    const bodies = new Map(rows(name).map(({ case_id, raw }) => [inputs.get(case_id), raw]));
    const { endpoint } = await serve(({ body }) => bodies.get(body.state ?? body.input));
    engines[name] = { provider, endpoint };
  }
  const criteria = Object.values(rows("jev")[0].raw.answers.quality.legend);
  return {
    name: "judge",
    cases: {
      path: dataPath("recorded/three-engines-judge/judge.jsonl"),
      state: "input",
      labels: { quality: "expected" },
      kind: "difficulty",
    },
    questions: { quality: { type: "score", instructions: "Rate the answer.", criteria, first_level: 1 } },
    engines,
  };
}
