import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { startSureline } from "../../../test/cli.js";
import { firstOutcome, gatewayToJev, journalEvents, startGateway } from "../../../test/gateway.js";
import { scratch } from "../../../test/scratch.js";
import { seededRandom } from "../../stats/random.js";

const MAIN = join(import.meta.dirname, "../../../dist/cli/main.js");
const SERVE = ["serve", "--engine", "lexical", "--port", "0"];
const REQUEST = { state: "Private words", questions: { desk: { type: "choice", criteria: { a: null, b: null } } } };

async function post(url, path, body) {
  const response = await fetch(url + path, { method: "POST", body: JSON.stringify(body) });
  return { status: response.status, ...(await response.json()) };
}

const urlOf = async (child) => String((await once(child.stdout, "data"))[0]).trim();
const textIn = (folder) => readdirSync(folder).map((file) => readFileSync(join(folder, file), "utf8"));

describe("a gateway", { timeout: 60_000 }, () => {
  it("that is killed has one line for each reply and each label, with others on the same folder", async () => {
    const [cwd, random] = [scratch(), seededRandom(1)];
    const confirmed = { decision: [], label: [] };
    async function loadAndKill(repliesLeft) {
      const { child, finished } = startSureline(SERVE, { cwd });
      const url = await urlOf(child);
      async function caller() {
        for (;;) {
          const { id } = (await post(url, "/v1/systemone", REQUEST)).sureline;
          confirmed.decision.push(id);
          if (--repliesLeft === 0) child.kill("SIGKILL");
          if ((await post(url, "/v1/labels", { decision_id: id, expected: "a" })).recorded) confirmed.label.push(id);
        }
      }
      await Promise.allSettled(Array.from({ length: 8 }, caller));
      expect([(await finished).code, repliesLeft <= 0]).toEqual([null, true]);
    }
    await Promise.all(Array.from({ length: 4 }, () => loadAndKill(1 + Math.floor(150 * random()))));

    // A line that the kill cut short has no end, and its caller got no reply.
    const events = textIn(join(cwd, "journal")).flatMap((text) => text.split("\n").slice(0, -1).map(JSON.parse));
    for (const [name, ids] of Object.entries(confirmed)) {
      const written = events.filter(({ event }) => event === name).map((event) => event.decision_id ?? event.id);
      expect(written).toEqual(expect.arrayContaining(ids));
      expect(new Set(written).size).toBe(written.length);
    }
  });

  it.skipIf(process.platform === "win32")("that cannot write goes on answering, and says what it lost", async () => {
    const cwd = scratch();
    // As on a full disk, a write past the limit is cut short and then fails.
    const limited = ['ulimit -f 16; exec "$@"', "sh", process.execPath, MAIN, ...SERVE];
    const child = spawn("sh", ["-c", ...limited], { cwd, env: { PATH: process.env.PATH } });
    onTestFinished(() => void child.kill("SIGKILL"));
    const log = child.stderr.toArray();
    const url = await urlOf(child);
    const replies = [];
    for (let n = 0; n < 60; n++) replies.push(await post(url, "/v1/systemone", REQUEST));
    const kept = replies.filter(({ sureline }) => sureline.recorded).map(({ sureline }) => sureline.id);
    expect(replies.at(-1)).toMatchObject({ status: 200, answers: { desk: {} }, sureline: { recorded: false } });
    expect(await (await fetch(`${url}/health`)).json()).toMatchObject({ journal_failures: 60 - kept.length });
    const label = { decision_id: kept[0], expected: "a", labeler: "x".repeat(2000) };
    expect(await post(url, "/v1/labels", label)).toMatchObject({ status: 503, error: { code: "journal_failed" } });

    child.kill();
    expect((await once(child, "exit"))[0]).toBe(0);
    expect(journalEvents(join(cwd, "journal"), "decision").map(({ id }) => id)).toEqual(kept);
    expect((await log).join("").match(/\.jsonl|Private/g)).toEqual([".jsonl"]);
  });

  it("journals resets, stalls, garbage and floods of 429, and passes on no key or state", async () => {
    const echo = (request) => `${request.headers.authorization} ${request.body.state}`;
    const faults = [
      (_, response) => void response.destroy(),
      () => new Promise(() => {}),
      (request, response) => void response.end(`<html>${echo(request)}`),
      (request, response) => void response.writeHead(429).end(JSON.stringify({ detail: echo(request) })),
      firstOutcome,
    ];
    const misbehave = (request, response) => faults[request.body.state.at(-1)](request, response);
    const { call, events, warnings } = await gatewayToJev(misbehave, {}, { timeout: 1 });
    const ask = (_, n) => call("/v1/systemone", { ...REQUEST, state: `Private words ${n % faults.length}` });
    const replies = await Promise.all(Array.from({ length: 40 }, ask));
    const journalled = events("decision");
    expect(journalled.map(({ id }) => id).sort()).toEqual(replies.map(({ body }) => body.sureline.id).sort());
    expect(replies.filter(({ status }, n) => status === 200 && n % faults.length < 4)).toEqual([]);
    expect(JSON.stringify([replies, journalled, warnings])).not.toMatch(/Private|upstream-secret/);
  });

  it("that cannot have its port leaves no journal", async () => {
    const port = Number(new URL((await startGateway({ engine: "lexical" })).url).port);
    const folder = scratch();
    await expect(startGateway({ engine: "lexical", port, journal: join(folder, "journal") })).rejects.toThrow(/--port/);
    expect(readdirSync(folder)).toEqual([]);
  });
});
