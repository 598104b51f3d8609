import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { startSureline, sureline } from "../../test/cli.js";
import { jsonl, scratch } from "../../test/scratch.js";
import { serve, systemOneReply } from "../../test/server.js";
import { bench } from "../index.js";
import { openRun } from "../run/run.js";
import { seededRandom } from "../stats/random.js";

const KEY = "sk-hush-0123456789";
const CASES = 120;
const ARGS = ["bench", "--out", "run", "--concurrency", "4", "--json"];
const env = { MINE_KEY: KEY };
const yes = (request) => systemOneReply(request, () => true);

function project(engine) {
  return scratch({
    "cases.jsonl": jsonl(Array.from({ length: CASES }, (_, n) => ({ state: `hush ${n}`, expected: n % 4 > 0 }))),
    "sureline.yaml": JSON.stringify({
      cases: "cases.jsonl",
      questions: { late: { type: "noul", instructions: "Late?" } },
      engines: { mine: engine },
    }),
  });
}

function remote({ endpoint }, settings = {}) {
  return project({ provider: "systemone", endpoint, api_key_env: "MINE_KEY", input_per_million_usd: 1, ...settings });
}

function textUnder(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => readFileSync(join(file.parentPath, file.name), "utf8")).join("\n");
}

const answeredIds = (cwd) =>
  [...textUnder(join(cwd, "run", "journal")).matchAll(/"status":"ok","value".*"case_id":"(\d+)"/g)].map(([, id]) => id);

const WHOLE = { asked: CASES, answered: CASES, accuracy: 0.75 };

it("asks each case to its answer exactly once, wherever it is killed", async () => {
  const random = seededRandom(1);
  let onRequest = () => {};
  const server = await serve((request) => onRequest() ?? yes(request));
  const cwd = remote(server);
  const kills = 4;
  for (let kill = 0; kill < kills; kill++) {
    const last = server.requests.length + 1 + Math.floor(random() * 25);
    const { child, finished } = startSureline(ARGS, { cwd, env });
    onRequest = () => void (server.requests.length === last && child.kill("SIGKILL"));
    expect((await finished).code).toBeNull();
  }
  const { results, spent_usd } = (await sureline(ARGS, { cwd, env })).json();
  expect(results).toMatchObject([WHOLE]);
  expect(answeredIds(cwd)).toHaveLength(CASES);
  expect(spent_usd).toBeCloseTo(CASES * 1e-4, 10);
  // Only requests in flight at a kill are sent again.
  expect(server.requests.length).toBeLessThanOrEqual(CASES + 4 * kills);
});

it.skipIf(process.platform === "win32")("stops in one line when the journal cannot grow, and resumes", async () => {
  const cwd = project({ provider: "lexical" });
  const main = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
  const script = ['ulimit -f 40 && exec "$@"', "bash", process.execPath, main, ...ARGS];
  const { status, stderr } = spawnSync("bash", ["-c", ...script], { cwd, encoding: "utf8" });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^sureline: run.journal.*\n$/)]);
  expect(answeredIds(cwd).length).toBeGreaterThan(10);

  const { results, warnings } = await bench({ suite: join(cwd, "sureline.yaml"), out: join(cwd, "run") });
  expect([results[0].answered, answeredIds(cwd).length, warnings]).toEqual([CASES, CASES, []]);
});

it("keeps a second process out of a folder", async () => {
  let second: ReturnType<typeof sureline> | undefined;
  const server = await serve(async (request) => {
    second ??= sureline(ARGS, { cwd, env });
    await second;
    return yes(request);
  });
  const cwd = remote(server, { timeout: 120 });
  expect((await sureline(ARGS, { cwd, env })).json().results).toMatchObject([WHOLE]);
  expect(await second).toMatchObject({ code: 2, stderr: expect.stringMatching("is running a benchmark here") });
  expect(server.requests).toHaveLength(CASES);
});

it("rides out resets, stalls, garbage and 429s, and repeats no key or state that they echo", async () => {
  const faults = [
    (_, response) => void response.destroy(),
    () => undefined,
    (echo, response) => response.writeHead(200, { "content-length": 9999 }).write(echo, () => response.destroy()),
    (echo, response) => response.end(`<html>${echo}`),
    (echo) => ({ model: "test-1", answers: { late: { type: echo, noul: echo }, [echo]: {} } }),
    (echo, response) => response.writeHead(500, echo).end(JSON.stringify({ error: { message: echo, code: echo } })),
    (echo, response) => response.writeHead(307, { location: `/${encodeURIComponent(echo)}` }).end(),
    (echo, response) => response.writeHead(429, { "retry-after": "0" }).end(echo),
    (_, response) => response.end(" ".repeat(9 * 2 ** 20)),
  ];
  let stormy = true;
  const server = await serve((request, response) => {
    const number = Number(request.body.state.slice(5));
    if (!stormy || number >= 3 * faults.length) return yes(request);
    const reply = faults[number % faults.length](`${request.headers.authorization} ${request.body.state}`, response);
    return typeof reply === "object" ? reply : undefined;
  });
  const cwd = remote(server, { timeout: 1, retries: 1 });
  const first = await sureline(ARGS.slice(0, 3), { cwd, env });
  expect(first.code).toBe(3);
  stormy = false;
  const patient = readFileSync(join(cwd, "sureline.yaml"), "utf8").replace('"timeout":1', '"timeout":120');
  writeFileSync(join(cwd, "sureline.yaml"), patient);
  const second = await sureline(ARGS, { cwd, env });
  // The three answers of the wrong type were the model's own, and stand.
  expect(second.json().results).toMatchObject([{ asked: CASES, answered: CASES - 3, failures: { invalid: 3 } }]);
  expect(answeredIds(cwd)).toHaveLength(CASES - 3);
  expect(server.requests[0].headers.authorization).toMatch(KEY);
  const written = [first.stdout, first.stderr, second.stdout, second.stderr, textUnder(join(cwd, "run"))];
  expect(written.join().match(/.{0,40}hush.{0,40}/g)).toBeNull();
});

it("gives up on a flood of 429s without calling the model wrong or the cap spent", async () => {
  const server = await serve((_, response) => response.writeHead(429, { "retry-after": "0" }).end());
  const cwd = project({ provider: "systemone", endpoint: server.endpoint, input_per_million_usd: 1, retries: 0 });
  const outcome = await bench({ suite: join(cwd, "sureline.yaml"), out: join(cwd, "run"), maxCost: 0.0002 });
  expect(outcome).toMatchObject({ stopped: null, results: [{ status: "incomplete", accuracy: null }] });
  expect(server.requests.length).toBeLessThan(30);
});

async function finishedRun() {
  const cwd = project({ provider: "lexical" });
  const options = { suite: join(cwd, "sureline.yaml"), out: join(cwd, "run") };
  await bench(options);
  return options;
}

it("refuses a plan that has lost, gained or changed anything, and loses no answer with it", async () => {
  const options = await finishedRun();
  const path = join(options.out, "plan.jsonl");
  const sound = readFileSync(path, "utf8");
  const lines = sound.split("\n");
  const damages = [
    "",
    "null\n",
    sound.slice(0, 2000),
    lines.slice(0, -2).join("\n"),
    lines.with(5, "{}").join("\n"),
    lines.with(5, lines[6]).join("\n"),
    sound.replace('"expected":"true"', '"expected":"false"'),
    sound.replace('"engines":[', '"engines":[null,'),
  ];
  for (const damaged of damages) {
    writeFileSync(path, damaged);
    await expect(openRun(options.out)).rejects.toThrow(/plan.jsonl.*damaged.*Delete it/);
  }
  writeFileSync(path, sound.replaceAll("\n", "\r\n"));
  expect((await openRun(options.out)).plan.cases).toHaveLength(CASES);
  rmSync(path);
  expect((await bench(options)).results[0].answered).toBe(CASES);
  expect(readdirSync(join(options.out, "journal"))).toHaveLength(1);
});

it("names a journal line that is JSON of the wrong shape", async () => {
  const { out } = await finishedRun();
  const path = join(out, "journal", readdirSync(join(out, "journal"))[0]);
  const event = JSON.parse(readFileSync(path, "utf8").split("\n")[5]);
  const answer = (change) => ({ answers: [{ ...event.answers[0], ...change }] });
  const changes = [
    { answers: undefined },
    { answers: [null] },
    { calls: 1 },
    { cost_usd: "1" },
    { latency_ms: undefined },
    { repeat: -1 },
    answer({ status: "fine" }),
    answer({ value: true }),
    answer({ probability: 7 }),
    answer({ probabilities: "x" }),
  ];
  for (const line of [[], 7, ...changes.map((change) => ({ ...event, ...change }))]) {
    writeFileSync(path, jsonl([event, line]));
    await expect(openRun(out)).rejects.toThrow(/\.jsonl:2: /);
  }
});

it("stores no key that a server echoes as its model or its request id", async () => {
  const server = await serve((request, response) => {
    response.setHeader("x-typesafe-request-id", `${request.body.state} ${KEY}`);
    return systemOneReply(request, () => true, 0.9, `model-${KEY}`);
  });
  const cwd = remote(server);
  expect((await sureline(ARGS, { cwd, env })).json().results[0]).toMatchObject(WHOLE);
  expect(textUnder(join(cwd, "run"))).not.toContain("hush");
});
