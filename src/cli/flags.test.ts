import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { sureline } from "../../test/cli.js";
import { scratch } from "../../test/scratch.js";
import { summaryText } from "../report/terminal/summary.js";
import { share } from "./arguments.js";

it("reads a share or a percentage as the same number", () => {
  expect(["5%", "0.05", "0.7%", "99.9 %", "100%", "0"].map(share)).toEqual([0.05, 0.05, 0.007, 0.999, 1, 0]);
  expect(() => share("95")).toThrow("0.95 or 95%");
  for (const text of ["", "%", "101%", "-1%", "-0.1", "five"]) expect(() => share(text)).toThrow("0.05 or 5%");
});

it("takes --out and DecisionMetrics' --output alike", async () => {
  const cwd = scratch();
  const { json } = await sureline(["demo", "--out", "a.jsonl", "--json"], { cwd });
  await sureline(["export", "a.jsonl", "--format", "parquet", "--output", "b", "--include-text"], { cwd });
  expect(["a.jsonl", "b"].filter((name) => !existsSync(join(cwd, name)))).toEqual([]);

  const runs = [{ run_id: "r", outcome: "done", metrics: { spent_usd: 0.292999999999997, sum: 0.1 + 0.2 } }];
  expect(summaryText({ ...json(), runs })).toMatch(/spent_usd \$0\.293, sum 0\.3$/);
});

it("points from an engine's name in --from to the flags that take one", async () => {
  expect(await sureline(["contract", "compare", "c.json", "--from", "good"], { cwd: scratch() })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/--from-engine good.*--from-model good/),
  });
});

it("prints an init command that works, when columns are not evident", async () => {
  const rows = Array.from({ length: 40 }, (_, n) =>
    [
      `T${n}`,
      `0${1 + (n % 3)}.03.2027`,
      n % 2 ? `refund order ${n},billing,yes` : `parcel ${n} lost,shipping,no`,
    ].join(),
  );
  const cwd = scratch({ "tickets.csv": ["Ticket No,Created,Customer Message,Team,Urgent?", ...rows].join("\n") });
  for (const command of ["init", "bench"]) {
    expect(await sureline([command, "tickets.csv"], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(
        "sureline init tickets.csv --state 'Customer Message' --label Team --label 'Urgent?'\n",
      ),
    });
  }
  await sureline(["init", "tickets.csv", "--state", "Customer Message", "--label", "Team", "--label", "Urgent?"], {
    cwd,
  });
  const { results } = (await sureline(["bench", "--engines", "tfidf", "--json"], { cwd })).json();
  expect(results).toMatchObject([
    { question: "Team", accuracy: 1 },
    { question: "Urgent?", accuracy: 1 },
  ]);
});
