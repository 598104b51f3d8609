import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { scratch } from "../../../test/scratch.js";
import { readContract } from "../../formats/jevcheck/contract.js";
import { defineEngine, recorder } from "../../index.js";
import { loadSuite } from "../../suite/load.js";
import { startViewer } from "./viewer.js";

const questions = {
  team: { type: "choice", criteria: ["10", "2", "__proto__"] },
  fraud: { type: "noul", instructions: "Fraud?" },
  urgency: { type: "score", criteria: ["low", "high"] },
} as const;

/** Serves a one-file journal of one drawn decision, whose answers all follow from `leaning`. */
async function viewing(leaning = 0, files: Record<string, string> = {}, contractName = "contract.json") {
  const folder = scratch(files);
  const [journal, cases, contract] = ["live.jsonl", "cases.jsonl", contractName].map((name) => join(folder, name));
  const answers = {
    team: { value: ["10", "2"][leaning], probability: 0.875 - leaning / 8 },
    fraud: { value: leaning === 1, probability: 0.9 },
    urgency: { value: leaning, probability: 0.9 },
  };
  const engine = defineEngine({ name: "model", answer: () => ({ model: "model-1", answers }) });
  const app = recorder(engine, { journal, audit: { probability: 1, recordInputs: true } });
  const { id } = await app.decide({ state: { text: "<b>hello</b>" }, questions, eligible: { team: ["10", "2"] } });
  await app.close();
  const viewer = await startViewer({ paths: [journal!], cases, contract, port: 0 });
  onTestFinished(viewer.close);
  const get = async (path: string) => (await fetch(viewer.url + path)).text();
  const post = (path: string, body: object, headers = {}) =>
    fetch(viewer.url + path, {
      method: "POST",
      body: JSON.stringify(body),
      headers: { "content-type": "application/json", ...headers },
    });
  return { id, folder, cases: cases!, contract: contract!, get, post };
}

describe("the viewer", { timeout: 30_000 }, () => {
  it("sends the same pages whatever the model answered, until the label is given", async () => {
    const pagesOf = async (leaning: number) => {
      const { id, folder, get, post } = await viewing(leaning);
      const plain = async (path: string) =>
        (await get(path))
          .replaceAll(id, "ID")
          .replaceAll(folder, "")
          .replace(/\d\d:\d\d:\d\d/g, "");
      const paths = ["/label", `/label?after=${id}&asked=fraud`, "/decisions", `/decision?id=${id}`];
      const before = await Promise.all(paths.map(plain));
      await post("/label", { subject: id, question: "fraud", choice: 1 });
      return { before, after: await plain(paths[1]!) };
    };
    const [one, other] = [await pagesOf(0), await pagesOf(1)];
    expect(one.before).toEqual(other.before);
    expect(one.before[0]).toContain("&lt;b&gt;hello");
    expect([one.after, other.after]).toEqual([
      expect.stringContaining("✗ model said <b>no"),
      expect.stringContaining("✓ model said <b>yes"),
    ]);
  });

  it("keeps a correction through a reload, beside a lone file", async () => {
    const { id, folder, get, post } = await viewing();
    for (const choice of [0, 1]) await post("/label", { subject: id, question: "team", choice });
    expect(readdirSync(join(folder, "live.jsonl.labels"))).toHaveLength(1);
    await post("/reload", {});
    expect(await get(`/decision?id=${id}`)).toContain("<dd>2 (correction)</dd>");
    expect(await get("/decisions?only=wrong")).toContain("<h1>1 answer</h1>");
  });

  it.each(["contract.json", "contract.jsonl"])("adds a decision once to cases and to %s", async (name) => {
    const earlier = { id: "mine", state: "hi", questions: { fraud: questions.fraud }, expected: { fraud: true } };
    const { id, cases, contract, post } = await viewing(0, { "cases.jsonl": JSON.stringify(earlier) }, name);
    for (const question of ["team", "urgency"]) await post("/label", { subject: id, question, choice: 1 });
    await Promise.all(["cases", "cases", "contract", "contract"].map((to) => post("/keep", { id, to })));
    const kept = (await loadSuite(cases)).cases;
    expect(kept.map((one) => one.id)).toEqual(["mine", id]);
    expect(Object.entries(kept[1]!.labels).map(([question, { expected }]) => [question, expected])).toEqual([
      ["team", "2"],
      ["urgency", "1"],
    ]);
    const read = await readContract(contract);
    expect([read.baselineModel, read.cases.length, read.cases[0]!.prepared[0]!.outcomes]).toEqual([
      "model-1",
      1,
      ["10", "2"],
    ]);
    expect(read.cases[0]!.expectations).toMatchObject([{ choice: "2" }, { yes: false }, { score: 1 }]);
  });

  it("writes nothing for another site, a bad label, a chosen path or a file that is no contract", async () => {
    const { id, folder, cases, contract, post } = await viewing(0, { "contract.json": '{"name": "a package"}' });
    const label = { subject: id, question: "team", choice: 0 };
    const replies = await Promise.all([
      post("/label", label, { origin: "http://example.test" }),
      post("/label", label, { "content-type": "text/plain" }),
      post("/label", { ...label, choice: 3 }),
      post("/label", { ...label, subject: "nobody" }),
      post("/keep", { id, to: cases }),
      post("/keep", { id, to: "contract" }),
    ]);
    expect(replies.map(({ status }) => status)).toEqual([403, 415, 400, 400, 400, 400]);
    expect([existsSync(join(folder, "live.jsonl.labels")), existsSync(cases)]).toEqual([false, false]);
    expect(readFileSync(contract, "utf8")).toBe('{"name": "a package"}');
  });
});
