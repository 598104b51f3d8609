import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { drawsOf, TERMS, unlabelled } from "../../../test/draws.js";
import { frequency, withNoise } from "../../../test/simulate.js";
import { anytimeUpperBound } from "../../stats/confidence-sequence.js";
import { budgetShare } from "../../stats/e-detector.js";
import { type Random, seededRandom } from "../../stats/random.js";
import { judgeDraws } from "./judge.js";
import { hasMoved, mixShift } from "./shifts.js";

describe("verdicts", { timeout: 30_000 }, () => {
  it("rarely call a policy at its target broken in a year", () => {
    const broken = frequency(
      200,
      (random) =>
        judgeDraws(
          drawsOf(3650, 10, () => 0.05, random),
          TERMS,
        ).alarm !== null,
    );
    expect(broken).toBeLessThanOrEqual(0.05);
  });

  it("rest on a bound that is rarely ever too low, with unequal chances too", () => {
    const missed = frequency(200, (random) => {
      // Half the traffic has 18% error and is drawn a quarter as often as the other half, which has 2%.
      const trials = Array.from({ length: 1000 }, () =>
        random() < 0.2 ? { wrong: random() < 0.18, weight: 1 } : { wrong: random() < 0.02, weight: 0.25 },
      );
      return Array.from({ length: 20 }, (_, day) => trials.slice(0, 50 * day + 50)).some(
        (seen) => anytimeUpperBound(seen, 0.05) < 0.1,
      );
    });
    expect(missed).toBeLessThanOrEqual(withNoise(0.05, 200));
  });

  it("spend at most a day's budget in a day", () => {
    expect(Array.from({ length: 100_000 }, (_, at) => budgetShare(at)).reduce((a, b) => a + b)).toBeLessThan(1);
  });

  it("let no good history hide a break, or go on saying holds", () => {
    const draws = drawsOf(51_500, 100, (at) => (at < 50_000 ? 0.03 : 0.1), seededRandom(1));
    const after = (labels: number) => judgeDraws(draws.slice(0, 50_000 + labels), TERMS).verdict;
    expect([after(0), after(300) === "holds", after(1500)]).toEqual(["holds", false, "broken"]);
  });

  it("are not moved by labelling easy cases or complaints first", () => {
    const bad = drawsOf(3000, 100, () => 0.08, seededRandom(2));
    const good = drawsOf(3000, 100, () => 0.03, seededRandom(3));
    expect(
      judgeDraws(
        bad.map((draw) => (draw.best ? unlabelled(draw) : draw)),
        TERMS,
      ).verdict,
    ).toBe("too early");
    expect(
      judgeDraws(
        good.map((draw) => (draw.best ? draw : unlabelled(draw))),
        TERMS,
      ).verdict,
    ).toBe("too early");
  });

  it("keep holds over a fresh backlog, but not over errors known inside it", () => {
    const draws = drawsOf(3000, 100, () => 0.01, seededRandom(4)).map((draw, at) =>
      at < 2500 ? draw : unlabelled(draw),
    );
    const complaints = draws.map((draw, at) =>
      at > 2900 && at % 6 === 0 ? { ...draw, labelled: true, best: true } : draw,
    );
    expect([draws, complaints].map((some) => judgeDraws(some, TERMS).verdict)).toEqual(["holds", "too early"]);
  });

  it("say nothing with labels missing that they would not say with all", () => {
    const share = fc.integer({ min: 0, max: 20 }).map((points) => points / 100);
    const property = fc.property(fc.nat(), share, share, share, (seed, rate, hideRight, hideWrong) => {
      const random = seededRandom(seed);
      const all = drawsOf(600, 50, () => rate, random);
      const some = all.map((draw) =>
        random() < (draw.best ? 5 * hideWrong : hideRight / 10) ? unlabelled(draw) : draw,
      );
      const { alarm, through, upper_bound } = judgeDraws(some, TERMS);
      if (alarm) expect(judgeDraws(all, TERMS).verdict).toBe("broken");
      const covered = all.filter(({ ms }) => through !== null && ms <= Date.parse(through));
      if (through) expect(judgeDraws(covered, TERMS).upper_bound).toBeLessThanOrEqual(upper_bound! + 1e-9);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});

describe("flags", () => {
  const mixOf = (size: number, options: number, random: Random, skew = 2) => {
    const mix = new Map<string, number>();
    for (let left = size; left > 0; left--) {
      const outcome = String(Math.floor(random() ** skew * options));
      mix.set(outcome, (mix.get(outcome) ?? 0) + 1);
    }
    return mix;
  };

  it.each([
    [2, 60, 500],
    [150, 300, 500],
    [150, 2000, 30],
    [1000, 500, 2000],
  ])("ignore noise in %i options", (options, before, after) => {
    expect(frequency(200, (random) => !!mixShift(mixOf(before, options, random), mixOf(after, options, random)))).toBe(
      0,
    );
  });

  it("see a broad shift in many small shares", () => {
    const random = seededRandom(1);
    expect(mixShift(mixOf(3000, 150, random, 1), mixOf(3000, 75, random, 1))).toBeDefined();
  });

  it("ignore a small difference, however certain", () => {
    expect(hasMoved([800_000, 1e6], [780_000, 1e6])).toBe(false);
    expect(hasMoved([800, 1000], [700_000, 1e6])).toBe(true);
  });
});
