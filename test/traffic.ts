import { join } from "node:path";
import { vi } from "vitest";
import { calibrate, type Engine, gate, type Lock, readLock, recorder } from "../src/index.js";
import { seededRandom } from "../src/stats/random.js";
import type { PolicySettings } from "../src/suite/policy-settings.js";
import { simulatedEngine, simulatedRun } from "./simulated-run.js";

export const OPTIONS = ["a", "b", "c", "d"];
export const QUESTIONS = { team: { type: "choice", criteria: OPTIONS } } as const;
export const model = (traits = {}) => simulatedEngine("model", { skill: 8, latencyMs: 40, usdPer1k: 0.1, ...traits });

export async function simulatedLock(folder: string, settings: PolicySettings = { max_error: 0.05 }) {
  const { run } = await simulatedRun({ out: join(folder, "run"), cases: 2000, engines: [model()] });
  const path = join(folder, "sureline.lock.json");
  await calibrate({ run, out: path, policies: { team: settings } });
  return { path, lock: await readLock(path) };
}

interface Traffic {
  readonly decisions: number;
  readonly probability?: number;
  /** The label for an answer, or undefined for none. */
  readonly label?: (value: string, turn: number) => string | undefined;
  readonly engine?: Engine;
  readonly shadow?: Engine;
  readonly caseOf?: (turn: number) => number;
  readonly day?: number;
}

/** Gates and records decisions as an application would. */
export async function sendTraffic(journal: string, lock: Lock, traffic: Traffic): Promise<void> {
  const { decisions, probability = 1, engine = model(), shadow, caseOf = (turn) => 10_000 + turn, day = 0 } = traffic;
  vi.useFakeTimers({ toFake: ["Date"], now: Date.UTC(2027, 0, 1 + day) });
  const audit = { probability, recordInputs: true, random: seededRandom(day + 1) };
  const recorded = recorder(gate(engine, lock), { journal, audit, shadow });
  try {
    for (let turn = 0; turn < decisions; turn++) {
      vi.advanceTimersByTime(1000);
      const decision = await recorded.decide({ state: { n: caseOf(turn) }, questions: QUESTIONS });
      const label = traffic.label?.(String((decision.answers.team as { value?: string }).value), turn);
      if (label !== undefined) recorded.label(decision, label);
      if (shadow) await new Promise(setImmediate);
    }
  } finally {
    await recorded.close();
    vi.useRealTimers();
  }
}

/** Labels one answer in `every` as wrong. */
export const wrongEvery = (every: number) => (value: string, turn: number) =>
  turn % every === every - 1 ? OPTIONS.find((option) => option !== value) : value;
