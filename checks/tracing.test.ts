import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { sureline } from "../test/cli.js";
import { scratch } from "../test/scratch.js";
import { serve, systemOneReply } from "../test/server.js";
import { dataPath } from "./data.js";

it("replays DecisionMetrics' own packets with its own providers.toml", async () => {
  const server = await serve((request) =>
    systemOneReply(request, (id) => Object.keys(request.body.questions[id].criteria)[0]),
  );
  const theirs = readFileSync(dataPath("peers/decision-metrics/providers.toml"), "utf8");
  const cwd = scratch({
    "providers.toml": `${theirs}\n[backends.mock]\nprovider = "systemone"\nendpoint = "${server.endpoint}"\n`,
  });
  const flags = ["--config", "providers.toml", "--backend", "mock", "--output", "out.jsonl", "--json"];
  const { code, json, stderr } = await sureline(
    ["replay", dataPath("peers/decision-metrics/packets.jsonl"), ...flags],
    { cwd },
  );

  expect(code, stderr).toBe(0);
  expect(json().entries).toMatchObject([
    { decisions: 3, model_requests: 2, forced_decisions: 1, actions: { skipped: 3 } },
  ]);
  expect(Object.keys(json().entries[0].phases)).toEqual(["combat", "shop", "upgrade"]);
  expect(server.requests.map(({ body }) => Object.keys(body.questions.action.criteria))).toEqual([
    ["west", "east", "stay"],
    ["buy_damage", "leave"],
  ]);
});
