import { DAY_MS } from "../src/core/units.js";
import type { Draw, Terms } from "../src/policy/audit/judge.js";
import type { Random } from "../src/stats/random.js";

export const TERMS: Terms = { target: 0.05, alarmRisk: 0.05, horizonDays: 365, overdueMs: 0 };

/** Labelled draws at an even pace, each wrong with the chance that `rate` gives for its position. */
export function drawsOf(length: number, perDay: number, rate: (at: number) => number, random: Random): Draw[] {
  return Array.from({ length }, (_, at) => {
    const wrong = random() < rate(at);
    return {
      ms: Math.floor((at * DAY_MS) / perDay),
      chance: 0.01,
      alarmWeight: 1,
      boundWeight: 1,
      labelled: true,
      best: wrong,
      worst: wrong,
    };
  });
}

export const unlabelled = (draw: Draw): Draw => ({ ...draw, labelled: false, best: false, worst: true });
