import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { jsonl, scratch } from "../../test/scratch.js";
import { SurelineError } from "../core/errors.js";
import { prepareQuestions } from "../core/prepare.js";
import { draftSuite } from "./init.js";
import { type LoadOptions, loadSuite, type Suite } from "./load.js";
import { suiteJsonSchema } from "./schema.js";

/** Loads the first of the files. */
function load(files: Record<string, string | Uint8Array>, options?: LoadOptions): Promise<Suite> {
  return loadSuite(join(scratch(files), Object.keys(files)[0]), options);
}

const withQuestion = (question: string, labels: string[]) =>
  load({
    "s.yaml": `cases: c.csv\nquestions:\n  q: ${question}`,
    "c.csv": `text,label\n${labels.map((label, at) => `case ${at},${label}\n`).join("")}`,
  });
const expected = ({ cases }: Pick<Suite, "cases">) => cases.map(({ labels }) => Object.values(labels)[0]?.expected);
const optionsOf = ({ questions }: Suite) => prepareQuestions(questions)[0].outcomes;
const CSV = "text,label\nMy card is late,card\nI want my money,refund\nWhere is the card,card\n";

describe("the suite file", () => {
  it("gives its sections in order, with paths relative to itself", async () => {
    const suite = await load({
      "in/sureline.yaml": `
cases: { path: ../c.csv, state: text, labels: { intent: label } }
train: t.csv
questions:
  intent: { type: choice, instructions: What? }
engines:
  b: &base { provider: tfidf, model: 1.10 }
  10: { <<: *base, timeout: 3 }
  __proto__: { provider: majority }
policies:
  intent: { max_error: 0.05 }
notes: { cores: 2 }`,
      "c.csv": CSV,
      "in/t.csv": "label,text\nother,Hello\n",
    });
    expect(suite).toMatchObject({ name: "in", notes: { cores: "2" }, warnings: [] });
    expect([...suite.engines.keys()]).toEqual(["b", "10", "__proto__"]);
    expect(suite.engines.get("10")).toMatchObject({ provider: "tfidf", model: "1.10", timeout: 3 });
    expect(suite.policies.get("intent")?.max_error).toBe(0.05);
    expect(optionsOf(suite)).toEqual(["card", "other", "refund"]);
    expect(suite.train?.[0]).toMatchObject({ id: "1", state: "Hello", labels: { intent: { expected: "other" } } });
    expect(suite.cases[0].questions).toBe(suite.questions);
    expect(suite.cases[0].labels).toBe(suite.cases[2].labels);
  });

  it("may be JSON, which is told from a JSON case file", async () => {
    expect((await load({ "s.json": '{\n\t"cases": "c.csv"\n}', "c.csv": CSV })).cases).toHaveLength(3);
    const rows = [
      { text: "a", label: "x" },
      { text: "b", label: "y" },
    ];
    expect(expected(await load({ "c.json": JSON.stringify({ version: 2, cases: rows }) }))).toEqual(["x", "y"]);
  });

  const NAMES = ["no", "10", "constructor", "007", "__proto__", "1.0", "null", "True", "7", "1"];
  it.each([`[${NAMES.join(", ")}]`, `{${NAMES.map((name) => `${name}: about`).join(", ")}}`])(
    "keeps the spelling and order of options in %s",
    async (criteria) => {
      const suite = await withQuestion(`{ type: choice, criteria: ${criteria} }`, NAMES);
      expect([optionsOf(suite), expected(suite)]).toEqual([NAMES, NAMES]);
    },
  );

  it("keeps the spelling of inline cases", async () => {
    const suite = await load({
      "s.yaml": "cases:\n- {id: 01, state: a, expected: 007}\n- {state: {n: 1}, expected: 1.0}",
    });
    expect(expected(suite)).toEqual(["007", "1.0"]);
    expect(suite.cases.map(({ id, state }) => [id, state])).toEqual([
      ["01", "a"],
      ["2", { n: 1 }],
    ]);
  });

  const laughs = Array.from({ length: 12 }, (_, at) => `  a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`);
  it.each([
    ["cases: c.csv\nengins: {}", /s.yaml, line 2, engins: unknown key "engins". The nearest are "engines"/],
    ["cases:\n  pth: c.csv", /line 2, cases.pth: unknown key "pth". The nearest are "path"/],
    ["cases: c.csv\nengines:\n  a:\n    provider: jev\n    modle: x", /line 5, engines.a.modle.*"model"/],
    ["cases: c.csv\nengines:\n  a: { model: x }", /line 3, engines.a.provider: this is missing/],
    ["cases: { path: c.csv, state: [] }", /line 1, cases.state/],
    ["cases: 3", /Give text, or keys with values, or a list/],
    ["cases: { path: c.csv, state: txet }", /no column "txet" for `state`. Use one of "text"/],
    ["cases: { path: c.csv, state: label, labels: label }", /both state and label/],
    ["cases: c.csv\ncases: d.csv", /line 2: the key "cases" is repeated/],
    ["cases: c.csv\nname: a: b", /line 2: this is not valid YAML/],
    ["cases: gone.csv", /gone.csv: no such file/],
    ["name: x", /no `cases`/],
    ["", /holds no settings/],
    ["cases: c.csv\ntrain: { share: 0.5, path: c.csv }", /line 2, train: it needs either/],
    ["cases: c.csv\npolicies: { lable: { max_error: 0.1 } }", /no question "lable". Use one of "label"/],
    ["cases: c.csv\nquestions:\n  q: { type: score }", /line 3, questions.q: a score's criteria/],
    ["cases: c.csv\nquestions:\n  q: { type: choice, first_level: 1 }", /`first_level`/],
    ["cases: { path: c.csv, labels: { x: label } }\nquestions: { q: { type: noul } }", /no question "x"/],
    [`notes:\n  a0: &a0 x\n${laughs.join("\n")}`, /aliases expand too far/],
    ["notes: &a [*a]", /nested more than/],
    [`notes: ${"[".repeat(5000)}${"]".repeat(5000)}`, /nested more than/],
    [`notes:\n  ${"- ".repeat(5000)}x`, /nested more than/],
    [`name: &a x\nnotes: [${"*a, ".repeat(1001)}]`, /aliases expand too far/],
  ])("names the place and remedy of fault %#", async (text, message) => {
    await expect(load({ "s.yaml": text, "c.csv": CSV })).rejects.toThrow(message);
  });

  it("skips the cases unless options come from them", async () => {
    const suite = (criteria: string) => ({
      "s.yaml": `cases: c.csv\nquestions: { q: { type: choice, criteria: ${criteria} } }`,
      "c.csv": CSV,
    });
    expect((await load(suite("[a, b]"), { cases: false })).cases).toEqual([]);
    expect(optionsOf(await load(suite(""), { cases: false }))).toEqual(["card", "refund"]);
  });

  it("has a published JSON Schema", async () => {
    await expect(`${JSON.stringify(suiteJsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
      "../../schemas/sureline.schema.json",
    );
  });
});

describe("labels", () => {
  it("reads a noul from the usual words, or from the label named yes", async () => {
    const words = await withQuestion("{ type: noul }", ["Yes", " no", "TRUE", "0", "1.0", ""]);
    expect(expected(words)).toEqual(["true", "false", "true", "false", "true", undefined]);
    expect(words.warnings).toEqual(['No label for "q" in 1 of 6 cases.']);
    const named = "{ type: noul, yes_label: spam }";
    expect(expected(await withQuestion(named, ["ham", "SPAM", "Ham"]))).toEqual(["false", "true", "false"]);
    await expect(withQuestion(named, ["ham", "spma", "ham"])).rejects.toThrow(/line 3, column "label": "spma"/);
    expect(expected(await withQuestion("{ type: noul, yes_label: 0 }", ["0", "1"]))).toEqual(["true", "false"]);
  });

  it("reads a score by text, rubric name or number", async () => {
    const criteria = "[low, { what: mid, examples: [x] }, high]";
    expect(expected(await withQuestion(`{ type: score, criteria: ${criteria} }`, ["Low", "mid", "2", "1.0"]))).toEqual([
      ..."0121",
    ]);
    expect(expected(await withQuestion(`{ type: score, criteria: ${criteria}, first_level: 1 }`, ["1", "3"]))).toEqual([
      ..."02",
    ]);
    await expect(withQuestion(`{ type: score, criteria: ${criteria} }`, ["1", "3"])).rejects.toThrow("first_level: 1");
    expect((await withQuestion(`{ type: score, criteria: ${criteria} }`, ["1", "2"])).warnings[0]).toMatch(
      "first_level",
    );
    expect(expected(await withQuestion("{ type: score, criteria: [1, 2, 3] }", ["1", "3"]))).toEqual([..."02"]);
    await expect(withQuestion("{ type: score, criteria: [1, 2, 3] }", ["0"])).rejects.toThrow("is not a level");
  });

  it("forgives case and spaces, but never merges declared options", async () => {
    const question = "{ type: choice, criteria: [US, us, Refund] }";
    expect(expected(await withQuestion(question, [" us", "US ", "REFUND"]))).toEqual(["us", "US", "Refund"]);
    await expect(withQuestion(question, ["Us"])).rejects.toThrow('"Us" is not an option of "q"');
    await expect(withQuestion(question, ["refnd"])).rejects.toThrow(/line 2, column "label".*Use one of "Refund"/);
    await expect(withQuestion(question, ["please send the money to my account"])).rejects.toThrow(/: the text here is/);
  });

  it("infers the same options from any order of rows, and says what it doubts", async () => {
    const labels = ["10", "9", "Card", "card ", "card", "b", "B", "top_up", "top up", "N/A"];
    const shuffles = fc.shuffledSubarray(labels, { minLength: labels.length });
    const property = fc.asyncProperty(shuffles, async (rows) => {
      const suite = await loadSuite({ cases: rows.map((label) => ({ state: "x", expected: label })) });
      expect(optionsOf(suite)).toEqual(["9", "10", "b", "card", "N/A", "top up", "top_up"]);
      expect(suite.warnings.join("\n")).toMatch(/"card" and "Card" count as one.*\n.*different options.*\n.*"N\/A"/);
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  it("refuses a column with more labels than a question can have", async () => {
    const labels = Array.from({ length: 40_000 }, (_, at) => `l${at}`);
    await expect(withQuestion("{ type: choice }", labels)).rejects.toThrow(/line 30002.*more than 10000 different/);
  });
});

describe("cases", () => {
  const questions = { team: { type: "choice", criteria: ["a", "b", "c"] }, urgent: { type: "noul" } } as const;
  const fromRows = (rows: unknown[]) =>
    load({ "s.json": JSON.stringify({ cases: "c.jsonl", questions }), "c.jsonl": jsonl(rows) });

  it("need no mapping in our own shape", async () => {
    const own = { size: { type: "score", criteria: ["s", "l"], first_level: 1 } };
    const { cases } = await fromRows([
      {
        id: 7,
        state: { body: "x" },
        expected: { team: "b", urgent: true },
        acceptable: { team: ["a"] },
        kind: "Odd",
        group: 3,
        extra: 1,
      },
      { state: "y", eligible: { team: ["c", "a"] }, acceptable: { team: ["c"] }, kind: "odd" },
      { state: "z", questions: own, expected: 2 },
      { state: "w", questions: own },
    ]);
    expect(cases).toEqual([
      {
        ...{ id: "7", state: { body: "x" }, kind: "Odd", group: "3", questions },
        labels: { team: { expected: "b", acceptable: ["b", "a"] }, urgent: { expected: "true", acceptable: ["true"] } },
      },
      {
        id: "2",
        state: "y",
        kind: "Odd",
        questions,
        eligible: { team: ["c", "a"] },
        labels: { team: { expected: "c", acceptable: ["c"] } },
      },
      {
        id: "3",
        state: "z",
        questions: { size: { type: "score", criteria: ["s", "l"] } },
        labels: { size: { expected: "1", acceptable: ["1"] } },
      },
      { id: "4", state: "w", questions: cases[2].questions, labels: {} },
    ]);
    expect(cases[3].questions).toBe(cases[2].questions);
  });

  const good = { state: "SECRET", expected: { team: "a" } };
  it.each<[unknown[], RegExp]>([
    [[{ ...good, id: "x" }, good, { ...good, id: " x" }], /line 3, column "id": the id "x" is also that of line 1/],
    [[good, { ...good, id: 1 }], /line 2.*goes by its position/],
    [[good, { expected: { team: "a" } }], /line 2, column "state": this case has no state/],
    [[good, "SECRET"], /line 2: this is not a case/],
    [[{ state: "SECRET", expcted: { team: "a" } }], /"expcted" looks like a slip for "expected"/],
    [[good, { state: "SECRET", expcted: { team: "a" } }], /line 2: "expcted" looks like a slip/],
    [[{ ...good, acceptible: { team: ["b"] } }], /slip for "acceptable"/],
    [
      [{ state: "SECRET", expected: { taem: "a" } }],
      /line 1, column "expected": there is no question "taem". Use one of "team"/,
    ],
    [[{ state: "SECRET", expected: "a" }], /bare, and there are 2 questions/],
    [[{ state: "SECRET", expected: { team: ["a", "b"] } }], /under `acceptable`/],
    [[{ ...good, acceptable: { team: ["d"] } }], /column "acceptable": "d" is not an option/],
    [[{ ...good, eligible: { team: ["b", "c"] } }], /line 1: the label "a" is not among this case's eligible/],
    [[{ ...good, eligible: { urgent: ["yes"] } }], /"urgent" is not a choice/],
    [[{ ...good, eligible: { team: [] } }], /no option is eligible/],
    [
      [{ state: "SECRET", questions: { q: { type: "yesno" } } }],
      /line 1, column "questions", question "q": it has no known type/,
    ],
    [[{ ...good, images: ["gone.png"] }], /line 1, column "images", image "gone.png": no such file/],
    [[{ ...good, images: ["notes.txt"] }], /names no image/],
  ])("name the place and cause of fault %#", async (rows, message) => {
    const error = await fromRows(rows).catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain("SECRET");
  });

  it("map columns to an object state, lists, groups and images", async () => {
    const { cases } = await load({
      "s.yaml": `cases: { path: in/c.csv, state: [subject, "10"], labels: gold, acceptable: also, group: thread, id: false }`,
      "in/c.csv": `id,10,Subject,gold,also,thread,images\n1,x,s,a,b|c,t1,p.png\n1,y,t,b,"['a', 'c']",,"data:image/gif;base64,R0lG"\n`,
      "in/p.png": Uint8Array.of(1, 2, 3),
    });
    expect(JSON.stringify(cases[0].state)).toBe('{"Subject":"s","10":"x"}');
    expect(cases).toMatchObject([
      {
        id: "1",
        group: "t1",
        labels: { gold: { acceptable: [..."abc"] } },
        images: [{ mediaType: "image/png", base64: "AQID" }],
      },
      { id: "2", labels: { gold: { acceptable: [..."bac"] } }, images: [{ mediaType: "image/gif", base64: "R0lG" }] },
    ]);
  });

  it("take labels from columns named after the questions", async () => {
    const suite = await load({
      "s.json": JSON.stringify({ cases: "c.csv", questions }),
      "c.csv": "text,Team,urgent\nx,a,\ny,b,no\n",
    });
    expect(suite.cases.map(({ labels }) => Object.keys(labels))).toEqual([["team"], ["team", "urgent"]]);
  });

  it("keep groups and identical states on one side of a share", async () => {
    const cases = Array.from({ length: 200 }, (_, at) => ({
      state: `s${at % 100}`,
      group: at >> 1,
      expected: `l${at % 3}`,
    }));
    const suite = await loadSuite({ cases, train: { share: 0.3 } });
    const trained = new Set(suite.train?.flatMap(({ state, group }) => [state, group]));
    expect([suite.train?.length, suite.cases.length]).toEqual([60, 140]);
    expect(suite.cases.filter(({ state, group }) => trained.has(state) || trained.has(group))).toEqual([]);
  });

  it("of any shape give a suite or one of our errors", async () => {
    const value = fc.oneof(
      fc.constantFrom("a", "b", "", 1, true, null, ["a"], { team: "a" }, questions),
      fc.jsonValue({ maxDepth: 2 }),
    );
    const keys = ["id", "state", "expected", "acceptable", "eligible", "questions", "images", "kind", "label"];
    const row = fc
      .dictionary(fc.constantFrom(...keys), value, { maxKeys: 3 })
      .map((fields) => ({ state: "x", ...fields }));
    const property = fc.asyncProperty(fc.array(row, { maxLength: 3 }), fc.boolean(), async (cases, declared) => {
      const result = await loadSuite({ cases, questions: declared ? { team: questions.team } : undefined }).catch(
        (error) => error,
      );
      if (result instanceof SurelineError) return;
      expect(result).not.toBeInstanceOf(Error);
      for (const item of result.cases) {
        const outcomes = new Map(prepareQuestions(item.questions).map((question) => [question.id, question.outcomes]));
        for (const id of Object.keys(item.labels)) expect(outcomes.get(id)).toContain(item.labels[id].expected);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 1500 });
  });
});

describe("a bare case file", () => {
  const body = "My card is late,card\nI want my money,refund\nWhere is the card,card\n";

  it.each([
    ["usual names", CSV, 'the text is column "text" and the label is column "label"'],
    ["the only two columns", `frase,tipo\n${body}`, 'the text is column "frase" and the label is column "tipo"'],
    ["no header", body, "the text is column 1 and the label is column 2"],
    [
      "a data frame's index",
      ",frase,tipo\n0,My card is late,card\n1,I want my money,refund\n2,Where is the card,card\n",
      '"frase"',
    ],
  ])("has evident columns by %s", async (_, text, assumption) => {
    const suite = await load({ "c.csv": text });
    expect(suite.cases[1].state).toBe("I want my money");
    expect(expected(suite)).toEqual(["card", "refund", "card"]);
    expect(suite.assumptions.join()).toContain(assumption);
  });

  it("makes a noul of yes and no", async () => {
    expect((await load({ "c.csv": "text,spam\na,yes\nb,No\nc,yes\n" })).questions).toEqual({ spam: { type: "noul" } });
  });

  it.each([
    ["text,body,label\na,b,c\n", /`cases.state`, among columns "text", "body"/],
    ["text,label,category\na,b,c\n", /`cases.labels`, among columns "label", "category"/],
    ["text,x,y\na,b,c\nd,b,c\n", /`cases.labels`, among columns "x", "y"/],
    ["text,prediction\na,b\nc,b\nd,e\n", /no column of labels/],
    ["text,label\na,b\nc,b\n", /only one label/],
    [`SECRET is my long password,other\n${body}`, /first row does not look like a header/],
  ])("is never guessed at: %#", async (text, message) => {
    const error = await load({ "c.csv": text }).catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain("SECRET");
  });
});

describe("a drafted suite", () => {
  async function roundTrip(files: Record<string, string>, train?: string) {
    const folder = scratch(files);
    const casesPath = join(folder, Object.keys(files)[0]);
    const options = { train: train && join(folder, train) };
    const draft = await draftSuite(casesPath, join(folder, "out/sureline.yaml"), options);
    const [before, after] = [await loadSuite(casesPath, options), await load({ "out/sureline.yaml": draft, ...files })];
    const content = ({ questions, cases, train }: Suite) => [
      Object.keys(questions).length > 0 && prepareQuestions(questions),
      [...cases, ...(train ?? [])].map((item) => ({ ...item, questions: Object.keys(item.questions) })),
    ];
    expect(content(after)).toEqual(content(before));
    return after;
  }

  it("loads back to the same cases, with the embedded engines on", async () => {
    const suite = await roundTrip({ "my cases.csv": CSV, "t.csv": "Input,Class\nHi,other\n" }, "t.csv");
    expect([...suite.engines.keys()]).toEqual(["tfidf", "lexical", "majority"]);
    await roundTrip({ "c.tsv": "yes\tHello there you\nno\tGood day to you\nyes\tOne more time\n" });
    await roundTrip({ "c.csv": "state,expected.a,expected.b\nx,yes,p\ny,no,q\n" });
    await roundTrip({
      "c.jsonl": jsonl([
        { state: "x", expected: { a: true, b: "p" } },
        { state: "y", expected: { b: "q" } },
      ]),
    });
    await roundTrip({ "c.jsonl": jsonl([{ state: "x", questions: { q: { type: "noul" } }, expected: true }]) });
  });

  it("whatever the labels hold", async () => {
    const tricky = fc.constantFrom(
      "no",
      "007",
      "1.0",
      "~",
      "null",
      "<<",
      "__proto__",
      "a: b",
      "#x",
      "*a",
      "- x",
      "x".repeat(1100),
    );
    const label = fc.oneof(tricky, fc.string({ unit: "binary", maxLength: 6 }), fc.string());
    const property = fc.asyncProperty(fc.array(label, { maxLength: 6 }), async (labels) => {
      await roundTrip({ "c.jsonl": jsonl(["a", "b", ...labels].map((name) => ({ text: "x", label: name }))) });
    });
    await fc.assert(property, { seed: 1, numRuns: 80 });
  });
});

describe("a training file in the standard shape", () => {
  it("loads as it is beside cases that are mapped by position", async () => {
    const suite = await load({
      "s.yaml": "cases: { path: c.csv, state: 2, labels: 1 }\ntrain: t.csv",
      "c.csv": "card,My card is late\nrefund,I want my money\n",
      "t.csv": "state,expected\nWhere is the card,card\n",
    });
    expect(suite.train).toMatchObject([{ state: "Where is the card" }]);
  });

  it("keeps a mapped column that it has", async () => {
    const rows = "state,text,expected\nOhio,My card is late,card\nUtah,I want my money,refund\n";
    const suite = await load({
      "s.yaml": "cases: { path: c.csv, state: text }\ntrain: t.csv",
      "c.csv": rows,
      "t.csv": rows,
    });
    expect(suite.train[0].state).toBe("My card is late");
  });
});
