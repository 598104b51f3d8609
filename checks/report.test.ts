import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, it } from "vitest";
import { bench, report } from "../src/index.js";
import { scratch } from "../test/scratch.js";
import { dataPath } from "./data.js";
import { judgeSuite } from "./judge.js";

const read = (path: string) => readFileSync(path, "utf8");

it("reports the published figures of the three-engine recording in every format", async () => {
  const suite = await judgeSuite({ jev: "jev", openai: "openai-decisions", laya: "systemone" });
  const { run } = await bench({ out: scratch(), suite });
  const out = ["page.html", "summary.md", "cases.csv", "benchmark_results.json"].map((name) => join(run, name));
  const [page, summary, csv, json, record] = (await report({ run, out, record: join(run, "record.md") })).files.map(
    read,
  );

  for (const document of [page, summary, record]) {
    expect(document).toContain("jev is right on 80.7% of 150 labelled cases, 8.7 points ahead of openai");
    expect(document).toContain("p = 0.0106");
    expect(document).toContain("gpt-6-luna");
  }
  expect(page.match(/ECE [\d.]+(?= · perfectly)/g)).toEqual(["ECE 0.080", "ECE 0.117", "ECE 0.252"]);
  expect(JSON.parse(json)).toMatchObject([
    { engine: "jev", n: 150, accuracy: 121 / 150, ece: expect.closeTo(0.07999596, 7), schema_error_rate: 0 },
    { engine: "openai", accuracy: 108 / 150, ece: expect.closeTo(0.11653333, 7) },
    { engine: "laya", accuracy: 41 / 150, ece: expect.closeTo(0.25177231, 7) },
  ]);

  const rows = new Map(parse(csv, { columns: true, bom: true }).map((row) => [row.id, row]));
  for (const line of read(dataPath("recorded/three-engines-judge/jev.jsonl")).trim().split("\n")) {
    const { case_id, probabilities } = JSON.parse(line);
    const written = [1, 2, 3, 4, 5].map((level) => Number(rows.get(case_id)[`quality.jev.p(${level})`]));
    expect(written).toEqual(Object.values(probabilities).map((share) => expect.closeTo(share, 9)));
  }
});

it("keeps the page for 100,000 answers over 1,000 options under 2 MB", { timeout: 60_000 }, async () => {
  const [head, ...lines] = read(dataPath("recorded/imagenet-cifar-top1/resnet101.csv")).trim().split("\n");
  const path = join(scratch({ "twice.csv": [head, ...lines, ...lines].join("\n") }), "twice.csv");
  const { run, cases } = await bench({
    out: scratch(),
    suite: {
      cases: { path, labels: { class: "true_label" } },
      questions: { class: { type: "choice" } },
      engines: { old: { provider: "predictions", path, columns: { answer: "pred_label", probability: "confidence" } } },
    },
  });
  const page = read((await report({ run })).files[0]);
  expect(cases).toBe(100_000);
  expect(page).toContain("old is right on 77.4% of 100,000 labelled cases");
  expect(page).toContain("ECE 0.049");
  expect(Buffer.byteLength(page)).toBeLessThan(2_000_000);
});
