import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { sureline } from "../../../test/cli.js";
import { journalEvents } from "../../../test/gateway.js";
import { scratch } from "../../../test/scratch.js";
import { model, QUESTIONS, sendTraffic, simulatedLock, wrongEvery } from "../../../test/traffic.js";
import { bench, calibrate, defineEngine, gate, lexical, openJournal, readLock, recorder } from "../../index.js";
import type { PolicySettings } from "../../suite/policy-settings.js";
import type { Policy } from "../lock.js";
import { auditJournals } from "./audit.js";
import { claimsOf } from "./claims.js";

async function deployment(settings?: PolicySettings) {
  const folder = scratch();
  const journal = join(folder, "journal");
  const { path, lock } = await simulatedLock(folder, settings);
  return {
    folder,
    journal,
    lock,
    send: (traffic: Parameters<typeof sendTraffic>[2]) => sendTraffic(journal, lock, traffic),
    audit: (options = {}) => auditJournals({ paths: [journal], lock: path, ...options }),
  };
}

describe("audit", { timeout: 60_000 }, () => {
  it("exits 4, then 0, then 1 as labels come and traffic turns", async () => {
    const { folder, send, audit } = await deployment();
    const run = (...flags: string[]) => sureline(["audit", "journal", ...flags], { cwd: folder });
    await send({ decisions: 20, label: wrongEvery(100) });
    expect(await run()).toMatchObject({ code: 4, stdout: expect.stringMatching(/too early\n$/) });
    await send({ decisions: 1000, label: wrongEvery(100), day: 1 });
    const good = await run("--json");
    expect([good.code, good.json().verdict, good.json().policies[0].flags]).toEqual([0, "holds", []]);
    await send({ decisions: 100, label: wrongEvery(3), day: 2 });
    expect(await run()).toMatchObject({ code: 1, stdout: expect.stringContaining("2027-01-03") });
    await send({ decisions: 500, label: wrongEvery(100), day: 3 });
    expect((await audit()).verdict).toBe("broken");
    expect((await audit({ since: "2027-01-04" })).verdict).toBe("holds");
  });

  it("counts neither volunteered labels nor another policy's decisions", async () => {
    const { journal, send, audit } = await deployment();
    await send({ decisions: 300, probability: 0, label: wrongEvery(1) });
    const other = await simulatedLock(scratch(), { max_error: 0.04 });
    await sendTraffic(journal, other.lock, { decisions: 300, label: wrongEvery(1), day: 1 });
    const { verdict, policies, warnings } = await audit();
    expect([verdict, policies[0]!.claims[0]!.labelled]).toEqual(["too early", 0]);
    expect(policies[0]!.volunteered).toBe(policies[0]!.accepted);
    expect(warnings).toEqual([expect.stringContaining("300 answers")]);
  });

  it("weighs processes that sample at different rates", async () => {
    const { send, audit } = await deployment();
    // Two thirds of the draws come from a process with a tenth of the traffic, and 20% error.
    await send({ decisions: 4000, probability: 0.05, label: (value) => value });
    await send({ decisions: 400, label: wrongEvery(5) });
    const { verdict, estimate } = (await audit()).policies[0]!.claims[0]!;
    expect(verdict).not.toBe("broken");
    expect(estimate![0]).toBeCloseTo(0.018, 2);
  });

  it("weighs processes that take turns, so that neither verdict follows the thicker sample", async () => {
    const sound = await deployment();
    await sound.send({ decisions: 3000, probability: 0.02, label: (value) => value });
    await sound.send({ decisions: 300, label: wrongEvery(4), day: 0.5 });
    expect((await sound.audit()).verdict).not.toBe("broken");
    // Three draws that happen to be right say little of three quarters of the traffic.
    const unknown = await deployment();
    await unknown.send({ decisions: 500, label: (value) => value });
    expect((await unknown.audit()).verdict).toBe("holds");
    await unknown.send({ decisions: 1500, probability: 0.003, label: (value) => value, day: 0.5 });
    expect((await unknown.audit()).verdict).toBe("too early");
  });

  it("does not say holds while a process that draws nothing could put the rate over", async () => {
    const { send, audit } = await deployment();
    await send({ decisions: 2000, probability: 0.5, label: wrongEvery(100) });
    await send({ decisions: 30, probability: 0 });
    expect((await audit()).verdict).toBe("holds");
    await send({ decisions: 150, probability: 0 });
    expect((await audit()).policies[0]!.claims).toMatchObject([
      { verdict: "too early", reason: expect.stringContaining("every process") },
    ]);
  });

  it("does not say holds for a lock that another has replaced", async () => {
    const { journal, send, audit } = await deployment();
    await send({ decisions: 500, label: wrongEvery(100) });
    await sendTraffic(journal, (await simulatedLock(scratch(), { max_error: 0.04 })).lock, { decisions: 5, day: 2 });
    expect((await audit()).verdict).toBe("too early");
    await send({ decisions: 5, label: wrongEvery(100), day: 3 });
    expect((await audit()).verdict).toBe("holds");
  });

  it("says how many labels were corrected to agree with the model", async () => {
    const { folder, journal, send } = await deployment();
    await send({ decisions: 20, label: wrongEvery(1) });
    const { id, answers } = journalEvents(journal, "decision").find(({ answers }) => answers[0].verdict.band === "act");
    const labels = openJournal({ journal });
    vi.setSystemTime(Date.UTC(2027, 0, 2));
    labels.label(id, answers[0].value, { source: "correction" });
    vi.useRealTimers();
    await labels.close();
    expect((await sureline(["audit", "journal"], { cwd: folder })).stdout).toContain("1 label corrected to agree");
  });

  it("stops saying holds when sampling or labelling stops", async () => {
    for (const probability of [0, 1]) {
      const { send, audit } = await deployment();
      await send({ decisions: 500, label: wrongEvery(100) });
      await send({ decisions: 100, probability, day: 2 });
      await send({ decisions: 100, probability, day: 12 });
      const { verdict, reason } = (await audit()).policies[0]!.claims[0]!;
      expect([verdict, reason]).toEqual(["too early", expect.stringMatching(probability ? /overdue/ : /Too few/)]);
    }
  });

  it("holds each option and band to its own target", async () => {
    const { send, audit } = await deployment({
      max_error: 0.04,
      confirm_error: 0.15,
      options: [{ answer: "a", max_error: 0.03 }],
    });
    await send({ decisions: 2400, label: (value, turn) => (value === "a" && turn % 9 === 0 ? "b" : value) });
    const verdicts = (await audit()).policies[0]!.claims.map((one) => [one.option, one.target, one.verdict]);
    expect(verdicts).toContainEqual(["a", 0.03, "broken"]);
    expect(verdicts).toContainEqual([null, 0.04, "holds"]);
    expect(verdicts).toContainEqual([null, 0.15, "holds"]);
    expect(verdicts).not.toContainEqual(["a", 0.15, "broken"]);
  });

  it("finds a guard's misses, whose true yeses it only warned of", async () => {
    const folder = scratch();
    const questions = { attack: { type: "noul", instructions: "Is it an attack?" } } as const;
    const engine = defineEngine({
      name: "guard",
      answer({ state }) {
        const { yes } = state as { yes: number };
        return { model: "guard-1", answers: { attack: { value: yes > 0.5, probability: Math.max(yes, 1 - yes) } } };
      },
    });
    const caseAt = (n: number, attack = 0.9) => ({
      state: { n, yes: n % 2 ? attack : 0.1 },
      expected: { attack: n % 2 === 1 },
    });
    const cases = Array.from({ length: 600 }, (_, n) => caseAt(n));
    const { run } = await bench({ questions, cases, engines: [engine], out: join(folder, "run") });
    const [lock, journal] = [join(folder, "lock.json"), join(folder, "journal")];
    await calibrate({
      run,
      out: lock,
      policies: { attack: { guard: { max_false_positive_rate: 0.05, min_recall: 0.9 } } },
    });
    const verdictsAfter = async (attack: number) => {
      const app = recorder(gate(engine, await readLock(lock)), {
        journal,
        audit: { probability: 1, among: "accepted" },
      });
      for (let n = 0; n < 300; n++) {
        const { state, expected } = caseAt(n, attack);
        app.label(await app.decide({ state, questions }), expected.attack);
      }
      await app.close();
      return (await auditJournals({ paths: [journal], lock })).policies[0]!.claims.map((one) => [
        one.measure,
        one.verdict,
      ]);
    };
    expect(Object.fromEntries(await verdictsAfter(0.9))).toEqual({ false_positive_rate: "holds", miss_rate: "holds" });
    expect(Object.fromEntries(await verdictsAfter(0.6))).toEqual({ false_positive_rate: "holds", miss_rate: "broken" });
  });

  it("flags a new model, coverage, mix and a shadow without labels", async () => {
    const { send, audit } = await deployment();
    const kinds = async () => (await audit()).policies[0]!.flags.map(({ kind }) => kind);
    await send({ decisions: 1000, shadow: model({ seed: 1 }) });
    expect(await kinds()).toEqual([]);
    await send({
      decisions: 600,
      engine: model({ skill: 1 }),
      shadow: model({ seed: 1 }),
      caseOf: (turn) => 4 * turn,
      day: 1,
    });
    expect(await kinds()).toEqual(["coverage", "answer_mix", "shadow_disagreement"]);
    await send({ decisions: 500, engine: model({ model: "model-2" }), day: 2 });
    expect(await kinds()).toContain("new_model");
  });

  it("refuses the lock of another question or engine", async () => {
    const { folder, journal } = await deployment();
    const other = recorder(lexical(), { journal });
    await other.decide({ state: "a", questions: QUESTIONS });
    await other.close();
    const { code, stderr } = await sureline(["audit", "journal"], { cwd: folder });
    expect([code, stderr]).toEqual([2, expect.stringContaining('"team" by "lexical"')]);
  });

  it("refuses a copied file, which would count each label twice", async () => {
    const { journal, send, audit } = await deployment();
    await send({ decisions: 5 });
    cpSync(join(journal, readdirSync(journal)[0]!), join(journal, "copy.jsonl"));
    await expect(audit()).rejects.toThrow(/appears twice/);
  });
});

describe("claims", () => {
  const answer = { band: "act", stage: "slow", value: "a", escalated: true };
  const stage = (engine: string) => ({
    engine,
    lines: [{ option: null, max_error: 0.05, threshold: 0.9, confirm_threshold: null }],
  });
  const policy = (fields: object) =>
    ({ stages: [stage("fast"), stage("slow")], route: {}, targets: {}, ...fields }) as Policy;

  it("are on a cascade's stages together only when it was certified so", () => {
    const covering = (pooled: boolean) =>
      claimsOf(policy({ pooled })).map((claim) => [claim.stage, claim.covers(answer)]);
    expect(covering(true)).toEqual([[null, true]]);
    expect(covering(false)).toEqual([
      ["fast", false],
      ["slow", true],
    ]);
  });

  it("of a guard count a warning as a miss, and each rate on its own side", () => {
    const [positives, misses] = claimsOf(policy({ guard: { false_positive_bound: 0.02, recall_bound: 0.9 } }));
    const outcomes = (band: string, truth: string) =>
      [positives!, misses!].map((claim) => claim.isWrong({ ...answer, band }, [truth]));
    expect([positives!.target, misses!.target]).toEqual([0.02, 0.1]);
    expect(outcomes("warn", "true")).toEqual([null, true]);
    expect(outcomes("quarantine", "true")).toEqual([null, false]);
    expect(outcomes("quarantine", "false")).toEqual([true, null]);
    expect(outcomes("allow", "false")).toEqual([false, null]);
    expect(misses!.extremes({ ...answer, band: "allow" })).toEqual([null, true]);
  });
});
