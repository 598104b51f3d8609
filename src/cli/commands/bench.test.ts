import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { startSureline, sureline } from "../../../test/cli.js";
import { jsonl, scratch } from "../../../test/scratch.js";
import { serve, systemOneReply } from "../../../test/server.js";

const CSV = `text,label\n${Array.from({ length: 40 }, (_, n) => (n % 2 ? `refund order ${n},billing` : `parcel ${n} lost,shipping`)).join("\n")}\n`;
const yes = (request) => systemOneReply(request, () => true);

function project({ endpoint }, count = 60) {
  return scratch({
    "cases.jsonl": jsonl(Array.from({ length: count }, (_, n) => ({ state: `case ${n}`, expected: true }))),
    "sureline.yaml": JSON.stringify({
      cases: "cases.jsonl",
      questions: { late: { type: "noul", instructions: "Late?" } },
      engines: { mine: { provider: "systemone", endpoint, input_per_million_usd: 2 }, words: { provider: "lexical" } },
    }),
  });
}

it("benchmarks a bare CSV, says what it assumed, and gives the same figures after init", async () => {
  const cwd = scratch({ "cases.csv": CSV });
  const bare = await sureline(["bench", "cases.csv"], { cwd });
  expect(bare.code).toBe(0);
  expect(bare.stderr).toMatch(/text.*label/s);
  expect(bare.stdout).toMatch(/tfidf +100\.0% \(91\.2–100\.0\)/);

  expect((await sureline(["init", "cases.csv"], { cwd })).code).toBe(0);
  expect((await sureline(["bench", "--json"], { cwd })).json().results[0]).toMatchObject({
    engine: "tfidf",
    accuracy: 1,
  });
  expect(await sureline(["init", "cases.csv"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching("exists"),
  });
});

it("says what to do in a folder with no suite", async () => {
  const { code, stderr } = await sureline(["bench"], { cwd: scratch() });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/no sureline.yaml.*sureline bench cases.csv/)]);
});

it("names a missing key's variable in one line", async () => {
  const cwd = project({ endpoint: "http://127.0.0.1:1/unused" });
  const { code, stderr } = await sureline(["bench", "--engines", "jev"], { cwd });
  expect(code).toBe(2);
  expect(stderr).toMatch(/^sureline: .*TYPESAFE_API_KEY.*\n$/);
  expect(existsSync(join(cwd, "runs"))).toBe(false);
});

it("shows a dead engine as incomplete, and exits 3", async () => {
  const server = await serve(yes);
  server.stop();
  const { code, stdout } = await sureline(["bench", "--concurrency", "16"], { cwd: project(server) });
  expect(code).toBe(3);
  expect(stdout).toMatch(/words .*\n +mine +incomplete +60 unavailable/);
});

it("shows in a dry run the very body that it then sends", async () => {
  const server = await serve(yes);
  const cwd = project(server);
  const { engines } = (await sureline(["bench", "--dry-run", "--json"], { cwd })).json();
  expect([engines[0].requests, server.requests.length]).toEqual([60, 0]);
  await sureline(["bench", "--limit", "1"], { cwd });
  expect(server.requests.map(({ text }) => text)).toEqual([engines[0].request.body]);
});

it.each(["SIGKILL", "SIGINT"] as const)("loses no answer to %s", async (signal) => {
  let stalled = true;
  const server = await serve((request) => (stalled && server.requests.length > 25 ? undefined : yes(request)));
  const cwd = project(server);
  const args = ["bench", "--out", "run", "--concurrency", "4", "--json"];
  const { child, finished } = startSureline(args, { cwd });
  // Four stalled requests mean that all four workers have stored what they were given.
  await vi.waitFor(() => expect(server.requests).toHaveLength(29), { timeout: 60_000 });
  child.kill(signal);
  const first = await finished;
  if (signal === "SIGINT") expect([first.code, first.json().stopped]).toEqual([4, "interrupted"]);

  stalled = false;
  const second = await sureline(args, { cwd });
  expect(server.requests).toHaveLength(29 + 35);
  expect(second.json().results.find(({ engine }) => engine === "mine")).toMatchObject({
    answered: 60,
    usd_per_1k: expect.closeTo(0.2),
  });
});

it.each([[["bench", "--repeats", "0"]], [["bench", "--rate", "fast"]], [["bench", "missing.csv"]], [["bnch"]]])(
  "exits 2 without a stack trace for %j",
  async (args) => {
    const { code, stderr } = await sureline(args, { cwd: scratch() });
    expect(code).toBe(2);
    expect(stderr).not.toMatch(/\n +at |unexpected/);
  },
);
