import { expect, it } from "vitest";
import { sureline } from "../../../test/cli.js";
import { scratch } from "../../../test/scratch.js";
import { serve } from "../../../test/server.js";
import { vendorReply } from "../../../test/vendors.js";

it("asks the suite's questions, and sends what the dry run showed", async () => {
  const { endpoint, requests } = await serve(vendorReply);
  const suite = {
    questions: { desk: { type: "choice", criteria: ["a", "b"] } },
    engines: { mine: { provider: "jev", endpoint } },
  };
  const cwd = scratch({ "sureline.yaml": JSON.stringify(suite), "state.json": '{"b":1,"2":2}' });
  const dry = await sureline(["ask", "--file", "state.json", "--dry-run"], { cwd });
  const real = await sureline(["ask", "--file", "state.json"], { cwd });
  expect(requests).toHaveLength(1);
  expect(dry.stdout).toBe(`POST ${endpoint}\n${requests[0].text}\n`);
  expect(dry.stdout).toMatch('{"b":1,"2":2}');
  expect(real).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/desk +a +0\.900 +b \(0\.100\)[\s\S]*jev-1\.14\.0, 1 call/),
  });
});

it("names the missing key in one line, and exits 3 when the service fails", async () => {
  const { origin } = await serve((_, response) => response.writeHead(402).end());
  const args = ["ask", "text", "--engine", "jev", "--question", "Late?", "--json"];
  const cwd = scratch();
  const keyless = await sureline(args, { cwd, env: { TYPESAFE_BASE_URL: origin } });
  expect(keyless).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^sureline: engine jev: TYPESAFE_API_KEY is not set.*\n$/),
  });
  const broke = await sureline(args, { cwd, env: { TYPESAFE_BASE_URL: origin, TYPESAFE_API_KEY: "k" } });
  expect([broke.code, broke.json().answers.answer.code, broke.json().cost_usd]).toEqual([3, "billing", 0]);
});

it("says in a dry run why nothing would be sent", async () => {
  const args = ["ask", "text", "--engine", "meragpt", "--options", [..."abcdefghijk"].join(), "--dry-run"];
  const { code, stdout } = await sureline(args, { cwd: scratch() });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/at most 10 options, and this has 11.*\nNothing was sent/)]);
});

it("lists providers without showing a key, and a server's models", async () => {
  const { origin } = await serve(() => ({ models: [{ name: "jev-1.14.0", release_date: "2026-10-14" }] }));
  const env = { TYPESAFE_BASE_URL: origin, TYPESAFE_API_KEY: "secret", XDG_CACHE_HOME: scratch() };
  const { stdout } = await sureline(["providers"], { env });
  expect(stdout).toMatch(/jev +TYPESAFE_API_KEY \(set\) +jev-1\.14\.0 +– +255 +10 +yes +\$0\.042/);
  expect(stdout).not.toMatch("secret");
  expect((await sureline(["providers", "jev", "--models", "--json"], { env })).json()).toMatchObject({
    model: "jev-1.14.0",
    source: "server",
  });
});
