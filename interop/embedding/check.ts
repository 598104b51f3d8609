import assert from "node:assert/strict";
import { join } from "node:path";
import { timeNode, workFolder } from "../../bench/support/measure.js";
import { banking77, scoreOn, trainingCases } from "../../checks/labelled.js";
import { embedding, loadEmbedding, trainEmbedding, trainTfidf } from "../../dist/index.js";

const full = process.argv.includes("--full");
const whole = banking77();
const tenth = <Row>(rows: readonly Row[]): Row[] => rows.filter((_, at) => at % 10 === 0);
const data = full ? whole : { ...whole, train: tenth(whole.train), test: tenth(whole.test) };
const cases = trainingCases(data);
const questions = { label: data.question };
const folder = workFolder();

const engines = {
  descriptions: embedding(),
  embedding: await trainEmbedding(cases, { features: "embedding" }),
  "embedding+tfidf": await trainEmbedding(cases),
  tfidf: await trainTfidf(cases),
};
const scores: Record<string, Awaited<ReturnType<typeof scoreOn>>> = {};
for (const [name, engine] of Object.entries(engines)) scores[name] = await scoreOn(engine, data);
console.log(`Banking77: ${data.train.length} training and ${data.test.length} test cases`);
console.table(scores);

const joint = scores["embedding+tfidf"]!;
assert(scores.descriptions!.accuracy > 0.55 && scores.descriptions!.ece < 0.12);
assert(joint.accuracy > scores.tfidf!.accuracy);
assert(joint.accuracy >= (full ? 0.93 : 0.8) && joint.ece <= (full ? 0.02 : 0.08));

const trained = engines["embedding+tfidf"];
await trained.save(join(folder, "model"));
const loaded = await loadEmbedding(join(folder, "model"));
const request = { state: "my card has not come", questions };
assert.deepEqual((await loaded.decide(request)).answers, (await trained.decide(request)).answers);
assert.equal("truncated" in (await loaded.decide(request)).answers.label, false);
const long = (await loaded.decide({ state: "where is my card? ".repeat(1200), questions })).answers.label;
assert(long.ok && long.truncated);
await assert.rejects(embedding({ model: join(folder, "absent") }).ready!(), /could not be loaded/);
for (const engine of [loaded, ...Object.values(engines)]) await engine.close?.();

// In a project without the package, the error says how to get it.
const script = `const { embedding } = await import(${JSON.stringify(new URL("../../dist/index.js", import.meta.url))});
  await embedding().ready().catch((error) => console.log(error.message));`;
const { stdout } = await timeNode(["--input-type=module", "-e", script], { cwd: folder, env: {} });
assert.match(stdout, /npm install @huggingface\/transformers/);
console.log("The embedding engine works.");
