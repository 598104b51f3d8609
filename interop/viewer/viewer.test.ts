import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mock, test } from "node:test";
import { bench, calibrate, defineEngine, gate, readLock, recorder } from "../../dist/index.js";
import { seededRandom } from "../../src/stats/random.js";
import { look, sureline, turn, view, workFolder } from "./support.js";

const MARKUP = `</div></script><img src=x onerror="document.title='ran'">&amp;`;
const VERBS = "book cancel change check find pay renew report reset share stop track update verify order".split(" ");
const NOUNS = "card flight hotel bill alarm payment password parcel table address".split(" ");
const INTENTS = VERBS.flatMap((verb) => NOUNS.map((noun) => `${verb}_${noun}`));
const questions = {
  intent: { type: "choice", instructions: "What does the customer want?", criteria: INTENTS },
} as const;
const sentence = (n: number): string => `Please ${INTENTS[n % 150]!.replace("_", " my ")}, ticket ${n}`;

/** It is right when it is sure, unless the request is about something that it has never heard of. */
function router(name: string, model: () => string, seed: number) {
  return defineEngine({
    name,
    answer({ state }) {
      const n = Number(/\d+$/.exec(String(state))![0]);
      const random = seededRandom(n * 7919 + seed);
      const sure = 1 - 0.6 * random() ** 6;
      const at = (n + Number(sure < 0.6)) % 150;
      const share = (place: number): number => (place === at ? sure : place === (at + 10) % 150 ? 1 - sure : 0);
      const probabilities = Object.fromEntries(INTENTS.map((intent, place) => [intent, share(place)]));
      return {
        model: model(),
        answers: { intent: { probabilities } },
        latencyMs: 30 * seed + 60 * random() ** 3,
        costUsd: 4e-5 * seed,
      };
    },
  });
}

test("labelling a journal's sample turns the audit from too early to broken", async (t) => {
  const folder = workFolder(t);
  let model = "router-1";
  const engine = router("router", () => model, 1);
  const cases = Array.from({ length: 900 }, (_, n) => ({
    state: sentence(n),
    expected: { intent: INTENTS[n % 150]! },
  }));
  const { run } = await bench({ questions, cases, engines: [engine], out: join(folder, "run") });
  const lock = join(folder, "sureline.lock.json");
  await calibrate({ run, out: lock, maxError: 0.03 });

  mock.timers.enable({ apis: ["Date"], now: Date.now() - 2 * 86_400_000 });
  const audit = { probability: 0.05, recordInputs: true, random: seededRandom(1) };
  const shadow = router("backup", () => "backup-1", 2);
  const app = recorder(gate(engine, await readLock(lock)), { journal: join(folder, "journal"), audit, shadow });
  for (let n = 1000; n < 2200; n++) {
    mock.timers.tick(100_000 + Math.round(60_000 * Math.sin(n / 100)));
    if (n === 2100) model = "router-2";
    const state = n < 1100 ? sentence(n) : `What is the moon made of? ${MARKUP}\nticket ${n}`;
    app.action(await app.decide({ state, questions }, { deadlineMs: 100 }), "applied");
    await new Promise(setImmediate);
  }
  await app.close();
  mock.timers.reset();
  assert.equal(sureline(folder, "audit", "journal").status, 4);

  const { page, url } = await view(t, folder, "journal");
  assert.equal(await page.textContent("#verdict"), "Too early to tell");
  assert.match((await page.textContent("ol"))!, /router answers as router-2/);
  await look(page, "overview");
  await page.goto(`${url}/decisions?only=drawn+for+audit&verdict=act`);
  assert.equal(await page.locator("[data-name=Answer]").count(), 0);
  await turn(page, () => page.click("nav >> text=Label"));
  await look(page, "queue");

  const state = async () => (await page.textContent(".state"))!;
  const label = async (typed: string) => {
    await page.keyboard.type(typed);
    await turn(page, () => page.keyboard.press("Enter"));
  };
  const first = await state();
  assert.doesNotMatch(await page.innerHTML("main"), /said|router-1/);
  await page.keyboard.press("Enter");
  await label("verify address");
  assert.match((await page.textContent(".last"))!, /saved as verify_address.*✗ router said/);
  await turn(page, () => page.keyboard.press("ArrowLeft"));
  assert.equal(await state(), first);
  while ((await state()).startsWith("Please")) await label(/Please (.*),/.exec(await state())![1]!.replace(" my", ""));
  assert.ok((await state()).includes(MARKUP));
  for (let given = 0; given < 12; given++) await label("none");
  await page.keyboard.type("card");
  await look(page, "queue-typed");

  await turn(page, () => page.click("nav >> text=Overview"));
  assert.equal(await page.textContent("#verdict"), "The lock is broken");
  await look(page, "broken");
  const verdict = sureline(folder, "audit", "journal", "--json");
  assert.deepEqual([verdict.status, JSON.parse(verdict.stdout).policies[0].claims[0].errors], [1, 12]);
  await turn(page, () => page.click("text=Reload"));
  assert.equal(await page.textContent("#verdict"), "The lock is broken");

  await turn(page, () => page.click("nav >> text=Decisions"));
  await turn(page, () => page.selectOption("[name=only]", "wrong"));
  // The queue also offered two mistakes that the gate had handed over, which the audit does not count.
  assert.equal(await page.textContent("h1"), "14 answers");
  await turn(page, () => page.selectOption("[name=verdict]", "act"));
  assert.equal(await page.textContent("h1"), "12 answers");
  await turn(page, () => page.selectOption("[name=verdict]", { index: 0 }));
  await turn(page, () => page.selectOption("[name=only]", "labelled"));
  await look(page, "list");
  await turn(page, () => page.getByText(first).click());
  for (const [button, file] of [
    ["Add to cases", "kept-cases.jsonl"],
    ["Add to contract", "kept-contract.json"],
  ]) {
    await page.click(`text=${button}`);
    await page.getByText(`Added to ${file}.`).waitFor();
    assert.ok(readFileSync(join(folder, file!), "utf8").includes(first));
  }
  await look(page, "decision");
  assert.doesNotMatch(await page.title(), /^ran$/);
});

test("labels for an upgrade's disagreements reach `upgrade`", async (t) => {
  const folder = workFolder(t);
  const suite = {
    cases: "cases.jsonl",
    questions: {
      team: {
        type: "choice",
        instructions: "Which team?",
        criteria: { ["__proto__"]: "Cards and PINs", [MARKUP]: "Refunds" },
      },
    },
    engines: { old: { provider: "predictions", path: "old.csv" }, new: { provider: "lexical" } },
  };
  writeFileSync(join(folder, "suite.json"), JSON.stringify(suite));
  const states = ["Where are my refunds?", "My cards are lost", "Refunds take too long", "No refunds came"];
  writeFileSync(join(folder, "cases.jsonl"), states.map((state) => JSON.stringify({ state })).join("\n"));
  writeFileSync(join(folder, "old.csv"), `answer\n${"__proto__\n".repeat(4)}`);
  assert.equal(sureline(folder, "bench", "suite.json", "--out", "run").status, 0);
  const upgrade = (...flags: string[]) => sureline(folder, "upgrade", "run", "--from", "old", "--to", "new", ...flags);
  const before = upgrade().stdout;

  const { page, url } = await view(t, folder, "run");
  await look(page, "run");
  await page.goto(`${url}/label`);
  await turn(page, () => page.keyboard.press("2"));
  assert.match((await page.textContent(".last"))!, /✓ new said.*✗ old said/);
  await look(page, "run-queue");
  for (const key of ["ArrowRight", "1"]) await turn(page, () => page.keyboard.press(key));
  await look(page, "run-end");
  await turn(page, () => page.click("text=Go to the oldest"));
  await turn(page, () => page.keyboard.press("2"));
  const labels = readFileSync(join(folder, "run/disagreements.jsonl"), "utf8").trim().split("\n");
  assert.deepEqual(
    labels.map((line) => JSON.parse(line).expected.team),
    [MARKUP, MARKUP, "__proto__"],
  );
  const labelled = upgrade("--labels", "run/disagreements.jsonl");
  assert.equal(labelled.status, 4);
  assert.notEqual(labelled.stdout, before);
  await page.goto(`${url}/decisions?only=disagreeing`);
  assert.equal(await page.textContent("h1"), "6 answers");
  await look(page, "run-list");
});
