import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { expect, it } from "vitest";
import { sureline } from "../../../test/cli.js";
import { scratch } from "../../../test/scratch.js";
import { serve } from "../../../test/server.js";
import { runAb, summariseFile } from "./ab.js";

const cases = Array.from({ length: 8 }, (_, at) => [`c${at}`, `secret prompt ${at}`, ["Paris"]] as const);
const newFile = () => join(scratch(), "rows.jsonl");

it("runs each case in both orders, in a fresh session, and saves each turn before the next", async () => {
  const out = newFile();
  const turns = [];
  const app = {
    setup: ({ session }) => session,
    run(turn, context) {
      turns.push({ ...turn, context, saved: readFileSync(out, "utf8").split("\n").length - 2 });
      return { reply: turn.decisions ? "It is  PARIS" : "secret reply", tokens: turn.decisions ? 10 : 30 };
    },
  };
  const results = await runAb({ app, cases, out });
  expect(turns.map(({ saved }) => saved)).toEqual([...turns.keys()]);
  expect(new Set(turns.map(({ context }) => context)).size).toBe(32);
  for (const [id] of cases) {
    expect(
      turns
        .filter((turn) => turn.id === id)
        .map(({ decisions }) => Number(decisions))
        .join(""),
    ).toMatch(/^(0110|1001)$/);
  }
  expect(results).toMatchObject({
    status: "complete",
    off: { correct: 0, tokens: 480, cost_usd: null },
    on: { correct: 16 },
  });
  expect(results.differences.accuracy.interval[0]).toBeGreaterThan(0);
  expect(readFileSync(out, "utf8")).not.toMatch(/secret|paris/i);
  expect(await summariseFile(out)).toEqual(results);
  await expect(runAb({ app, cases, out })).rejects.toThrow("already exists");
});

it("gives a side nothing for failing fast", async () => {
  async function run({ id, decisions }) {
    if (decisions && id > "c2") throw new Error("secret");
    await pause(2);
    return { reply: "Paris", tokens: 5 };
  }
  const out = newFile();
  const { status, off, on, differences } = await runAb({ app: { run }, cases, out });
  expect(status).toBe("incomplete");
  expect(on).toMatchObject({ errors: 10, correct: 6, judged: 16, tokens: off.tokens, answer_agreement: 3 / 8 });
  expect(differences.p50_ms.difference).toBeGreaterThanOrEqual(0);
  expect(readFileSync(out, "utf8")).not.toContain("secret");
});

it("gives up on an application that never answers", async () => {
  const results = await runAb({ app: { run: () => new Promise(() => {}) }, cases, out: newFile(), timeoutMs: 2 });
  expect(results.on).toMatchObject({ error_causes: [{ code: "timeout", count: 5 }], latency_ms: { p50: null } });
});

it("talks to an endpoint, with its set-up apart", async () => {
  const { origin, requests } = await serve(({ path, body }, response) => {
    if (body.id === "2" && path === "/turn" && body.decisions) return response.writeHead(500).end("secret");
    return { reply: "Paris", llm_calls: 1 };
  });
  const cwd = scratch({ "cases.csv": "prompt,keywords\nWhere?,paris\nWhich?,paris|france\n" });
  const flags = ["--app", `${origin}/turn`, "--setup-url", `${origin}/new`, "--token-env", "APP_TOKEN", "--json"];
  const { code, json } = await sureline(["ab", "cases.csv", ...flags], { cwd, env: { APP_TOKEN: "t" } });
  expect(code).toBe(3);
  expect(json()).toMatchObject({
    off: { correct: 2, llm_calls: 2 },
    on: { error_causes: [{ code: "http_500", count: 2 }] },
  });
  expect(requests.slice(0, 2).map(({ path, body, headers }) => [path, body.session, headers.authorization])).toEqual(
    ["/new", "/turn"].map((path) => [path, requests[0].body.session, "Bearer t"]),
  );
});

it("keeps a module's logging out of --json, and ends though the module leaves a timer", async () => {
  const app = 'setInterval(() => {}, 1000); export default () => { console.log("noise"); return "Paris"; };';
  const cwd = scratch({ "cases.json": JSON.stringify(cases), "app.mjs": app });
  const { code, json } = await sureline(["ab", "cases.json", "--app", "app.mjs", "--json"], { cwd });
  expect([code, json().same_reply]).toEqual([0, 1]);
});

it("keeps its summary when the module's `close` throws", async () => {
  const folder = scratch({ "app.mjs": 'export const run = () => "a"; export function close() { throw new Error(); }' });
  const [app, out] = [join(folder, "app.mjs"), join(folder, "rows.jsonl")];
  expect(await runAb({ app, out, cases: [{ id: "1", prompt: "hi" }] })).toMatchObject({ status: "complete", pairs: 2 });
});

it("has no accuracy when only one side judges itself", async () => {
  const app = { run: ({ decisions }) => (decisions ? "Paris" : { reply: "Paris", correct: true }) };
  const { on, differences, warnings } = await runAb({
    app,
    cases: cases.map(([id, prompt]) => ({ id, prompt })),
    out: newFile(),
  });
  expect([on.accuracy, differences.accuracy.difference]).toEqual([null, null]);
  expect(warnings).toEqual([expect.stringContaining("16 turns gave no `correct`")]);
});

it("stops with what it has when the application throws outside a turn", async () => {
  const cwd = scratch({
    "cases.json": JSON.stringify(cases),
    "app.mjs": `let turns = 0;
      export function run() {
        if (++turns === 5) setTimeout(() => { throw new Error("secret"); });
        return new Promise((resolve) => setTimeout(resolve, 5, "Paris"));
      }`,
  });
  const { code, stderr, json } = await sureline(["ab", "cases.json", "--app", "./app.mjs", "--json"], { cwd });
  expect([code, json().pairs]).toEqual([4, 2]);
  expect(stderr).toContain("Outside any turn");
  expect(stderr).not.toContain("secret");
});
