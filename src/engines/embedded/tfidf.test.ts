import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { scratch } from "../../../test/scratch.js";
import { hashOf, likenessHash } from "../../core/identity.js";
import { seededRandom } from "../../stats/random.js";
import { loadTfidf, trainTfidf } from "./index.js";

const team = { type: "choice", criteria: ["billing", "login", "__proto__", "10"] } as const;
const yesNo = { type: "noul" } as const;
const casesOf = (question, rows) =>
  rows.map(([state, expected, group]) => ({ state, group, questions: { q: question }, labels: { q: { expected } } }));
const ask = async (engine, question, state, rest = {}) =>
  (await engine.decide({ state, questions: { q: question }, ...rest })).answers.q;

const random = seededRandom(1);
const pick = (list) => list[Math.floor(random() * list.length)];
const filler = (words = 5) => Array.from({ length: words }, () => Math.floor(random() * 500).toString(36)).join(" ");
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const CUES = [
  ["invoice", "billing"],
  ["password", "login"],
  ["prototype", "__proto__"],
];
const tickets = casesOf(
  team,
  times(120, (at) => [`${filler()} ${CUES[at % 3][0]}`, CUES[at % 3][1], `thread-${at % 40}`]),
);
const trained = await trainTfidf(tickets);

describe("answers", () => {
  it("learns a choice, whatever its options are called", async () => {
    for (const [cue, option] of CUES) {
      const answer = await ask(trained, team, `${filler()} ${cue.toUpperCase()}S`);
      expect(answer).toMatchObject({ value: option, model: trained.info?.model });
    }
    expect(trained.info).toMatchObject({
      provider: "tfidf",
      remote: false,
      model: expect.stringMatching(/^tfidf-\w+$/),
    });
  });

  it("renormalises over the eligible options", async () => {
    const { probabilities: all } = await ask(trained, team, "invoice password");
    const { probabilities } = await ask(trained, team, "invoice password", { eligible: { q: ["login", "10"] } });
    expect(Object.keys(probabilities).sort()).toEqual(["10", "login"]);
    expect(probabilities.login).toBeCloseTo(all.login / (all.login + all["10"]), 12);
  });

  it("knows a question by its wording, not its id", async () => {
    const questions = { renamed: team, q: { ...team, instructions: "Which team?" } };
    const { answers } = await trained.decide({ state: "invoice", questions });
    expect(answers.renamed).toMatchObject({ value: "billing" });
    expect(answers.q).toMatchObject({ kind: "unsupported", code: "untrained_question" });
  });

  it("keeps apart two questions that differ only in id", async () => {
    const questions = { red: yesNo, green: yesNo };
    const cases = times(40, (at) => ({
      state: `${filler(2)} ${at % 2 ? "tomato" : "spinach"}`,
      questions,
      labels: { red: { expected: String(at % 2 === 1) }, green: { expected: String(at % 2 === 0) } },
    }));
    const { answers } = await (await trainTfidf(cases)).decide({ state: "tomato", questions });
    expect(answers).toMatchObject({ red: { value: true }, green: { value: false } });
  });

  it("learns a question that only a few cases carry", async () => {
    const rare = casesOf(
      yesNo,
      times(12, (at) => [`${filler(2)} ${at % 2 ? "urgent" : "whenever"}`, String(at % 2 === 1)]),
    );
    const engine = await trainTfidf([...tickets, ...rare]);
    expect((await ask(engine, yesNo, "invoice urgent")).value).toBe(true);
    expect((await ask(engine, yesNo, "invoice whenever")).value).toBe(false);
  });

  it("neither answers nor learns from a case with images", async () => {
    const images = [{ mediaType: "image/png", base64: "AA==" }];
    expect(await ask(trained, team, "invoice", { images })).toMatchObject({ kind: "unsupported", code: "images" });
    expect((await trainTfidf([...tickets, { ...tickets[0], state: "see this", images }])).info).toEqual(trained.info);
  });

  it.each([
    ["which field is true", (yes) => ({ note: filler(), vip: yes, blocked: !yes })],
    [
      "which field holds a word",
      (yes) => ({ from: yes ? "paris" : "rome", to: yes ? "rome" : "paris", note: filler() }),
    ],
    ["the size of a number", (yes) => ({ note: filler(), amount: (yes ? 5000 : 20) * (1 + random()) })],
    ["Chinese", (yes) => `${pick(["你好", "请问", "麻烦"])}我的${yes ? "银行卡被盗" : "账单地址变"}了${filler(1)}`],
    ["emoji", (yes) => `${filler(2)}${yes ? "😡" : "😀"}`],
    [
      "accents, however they are composed",
      (yes) => `${filler(2)} ${yes ? "où" : "ou"}`.normalize(pick(["NFC", "NFD"])),
    ],
  ])("reads %s", async (_, stateOf) => {
    const engine = await trainTfidf(
      casesOf(
        yesNo,
        times(100, (at) => [stateOf(at % 2 === 1), String(at % 2 === 1)]),
      ),
    );
    for (const yes of [true, false, true, false]) expect((await ask(engine, yesNo, stateOf(yes))).value).toBe(yes);
  });

  it("reads the end of a long text", async () => {
    const stateOf = (yes) => `${"some words again ".repeat(1200)} ${filler(1)} ${yes ? "approved" : "declined"}`;
    const engine = await trainTfidf(
      casesOf(
        yesNo,
        times(40, (at) => [stateOf(at % 2 === 1), String(at % 2 === 1)]),
      ),
    );
    for (const yes of [true, false]) expect((await ask(engine, yesNo, stateOf(yes))).value).toBe(yes);
  });
});

describe("probabilities", () => {
  const meanProbability = async (engine, question, stateOf) => {
    const answers = await Promise.all(times(100, () => ask(engine, question, stateOf())));
    return answers.reduce((sum, { probability }) => sum + probability / answers.length, 0);
  };

  it.each([1, 2, 5, 30])("claim no more than Laplace's rule from %i cases of one class", async (count) => {
    const engine = await trainTfidf(
      casesOf(
        yesNo,
        times(count, (at) => [`case ${at}`, "true"]),
      ),
    );
    const { value, probability } = await ask(engine, yesNo, "case 0");
    expect(value).toBe(true);
    expect(probability).toBeLessThanOrEqual((count + 1) / (count + 2));
  });

  it("leave room for an option with no cases, and find it by its description", async () => {
    const described = { type: "choice", criteria: { billing: null, login: null, parcel: "late delivery by courier" } };
    const rows = times(20, (at) => [`${filler(2)} ${CUES[at % 2][0]}`, CUES[at % 2][1]]);
    const engine = await trainTfidf(casesOf(described, rows));
    expect((await ask(engine, described, "invoice")).probabilities.parcel).toBeGreaterThan(0.01);
    expect((await ask(engine, described, "the courier is late with my parcel delivery")).value).toBe("parcel");
  });

  it("match the share of labels that follow the text", async () => {
    const rows = times(1500, (at) => [
      `${filler()} ${CUES[at % 3][0]}`,
      (random() < 0.7 ? CUES[at % 3] : pick(CUES))[1],
    ]);
    const engine = await trainTfidf(casesOf(team, rows));
    const states = times(300, (at) => `${filler()} ${CUES[at % 3][0]}`);
    const answers = await Promise.all(states.map((state) => ask(engine, team, state)));
    // Under that noise, the cue's option is the label 80% of the time, and each other one 10%.
    const gaps = answers.map(({ value, probability }, at) => probability - (value === CUES[at % 3][1] ? 0.8 : 0.1));
    expect(Math.abs(gaps.reduce((sum, gap) => sum + gap / gaps.length, 0))).toBeLessThan(0.08);
  });

  it.each([
    ["copies", (text) => [text, undefined]],
    ["groups", (text, copy) => [`${text} ${copy}`, text]],
  ])("are not raised by %s whose labels are random", async (_, variant) => {
    const rows = times(150, () => [filler(8), pick(["true", "false"])]).flatMap(([text, label]) =>
      times(4, (copy) => variant(text, copy)).map(([state, group]) => [state, label, group]),
    );
    expect(await meanProbability(await trainTfidf(casesOf(yesNo, rows)), yesNo, () => filler(8))).toBeLessThan(0.7);
  });

  it("put a score's doubt on the neighbouring levels", async () => {
    const scale = { type: "score", criteria: ["v", "w", "x", "y", "z"] };
    const moods = ["awful", "poor", "fair", "good", "superb"];
    const blurred = (level) => Math.min(4, Math.max(0, level + pick([-1, 0, 0, 1])));
    const engine = await trainTfidf(
      casesOf(
        scale,
        times(400, (at) => [`${filler()} ${moods[at % 5]}`, String(blurred(at % 5))]),
      ),
    );
    const { probabilities, score } = await ask(engine, scale, `${filler()} awful`);
    expect(score).toBeLessThan(1);
    expect(probabilities[1]).toBeGreaterThan(3 * probabilities[4]);
  });
});

describe("training", () => {
  it("names the model by its content", async () => {
    expect((await trainTfidf(tickets, { name: "other" })).info).toEqual(trained.info);
    expect((await trainTfidf(tickets, { seed: 1 })).info?.model).not.toBe(trained.info?.model);
  });

  it("records what it saw", () => {
    expect(trained.trainedOn.states).toEqual(new Set(tickets.map(({ state }) => likenessHash(state))));
    expect(trained.trainedOn.groups).toEqual(new Set(tickets.map(({ group }) => hashOf(group))));
  });

  it("works on empty text, on one group and on no cases", async () => {
    const blank = await trainTfidf(
      casesOf(yesNo, [
        ["", "true"],
        [" ", "false"],
        [{}, "false"],
      ]),
    );
    expect((await ask(blank, yesNo, "")).ok).toBe(true);
    const oneGroup = await trainTfidf(tickets.map((item) => ({ ...item, group: "all" })));
    expect((await ask(oneGroup, team, "password")).value).toBe("login");
    expect(await ask(await trainTfidf([]), team, "password")).toMatchObject({ kind: "unsupported" });
  });

  it("names the case whose label is no outcome", async () => {
    await expect(
      trainTfidf(
        casesOf(team, [
          ["a", "login"],
          ["b", "biling"],
        ]),
      ),
    ).rejects.toThrow(/training case 2, question "q": "biling" is not an outcome. Use one of "billing"/);
  });

  it("stops when cancelled", async () => {
    await expect(trainTfidf(tickets, { signal: AbortSignal.abort() })).rejects.toMatchObject({ name: "AbortError" });
  });
});

describe("a saved model", () => {
  async function saved() {
    const path = join(scratch(), "models", "team.model");
    await trained.save(path);
    return path;
  }

  it("is the same model, and holds no training text", async () => {
    const path = await saved();
    const loaded = await loadTfidf(path, { name: "tfidf" });
    expect([loaded.info, loaded.trainedOn]).toEqual([trained.info, trained.trainedOn]);
    expect(await ask(loaded, team, "my password")).toEqual(await ask(trained, team, "my password"));
    expect(gunzipSync(readFileSync(path)).toString("latin1")).not.toMatch(/invoice|password|thread/);
    expect(readdirSync(join(path, ".."))).toEqual(["team.model"]);
  });

  const edited = (from, to) => (bytes) =>
    gzipSync(Buffer.from(gunzipSync(bytes).toString("latin1").replace(from, to), "latin1"));
  it.each([
    ["cut short", (bytes) => bytes.subarray(0, -20), /damaged/],
    ["of another kind", () => "text,label\n", /not a saved model/],
    ["of a later format", edited('"version":1', '"version":2'), /Upgrade Sureline/],
    ["for another provider", edited('"tfidf"', '"embedding"'), /provider embedding/],
  ])("is refused when %s", async (_, change, message) => {
    const path = await saved();
    writeFileSync(path, change(readFileSync(path)));
    await expect(loadTfidf(path)).rejects.toMatchObject({
      name: "SurelineError",
      message: expect.stringMatching(message),
    });
  });
});
