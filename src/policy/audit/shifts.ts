import { wilson } from "../../stats/interval.js";

export type Tally = readonly [hits: number, of: number];

/** Small, since the test is repeated every day. */
const RISK = 0.001;
const LEAST_MIX_SHIFT = 0.1;

/** Whether two shares differ beyond chance, and by enough to matter: 5 points, or 2 when that doubles the smaller. */
export function hasMoved(a: Tally, b: Tally, comparisons = 1): boolean {
  if (a[1] === 0 || b[1] === 0) return false;
  const [low, high] = a[0] / a[1] < b[0] / b[1] ? [a, b] : [b, a];
  const level = 1 - RISK / comparisons;
  const least = Math.min(0.05, Math.max(0.02, low[0] / low[1]));
  return high[0] / high[1] - low[0] / low[1] >= least && wilson(...low, level)![1] < wilson(...high, level)![0];
}

export interface MixShift {
  readonly outcome: string;
  readonly before: number;
  readonly after: number;
}

/** The answer whose share moved most, if one has moved or a tenth of all answers have, beyond what chance moves. */
export function mixShift(
  before: ReadonlyMap<string, number>,
  after: ReadonlyMap<string, number>,
): MixShift | undefined {
  const [earlier, later] = [before, after].map((mix) => [...mix.values()].reduce((sum, one) => sum + one, 0));
  if (!earlier || !later) return undefined;
  const outcomes = [...new Set([...before.keys(), ...after.keys()])];
  let [excess, variance] = [0, 0];
  const shifts = outcomes.map((outcome) => {
    const [was, is] = [before.get(outcome) ?? 0, after.get(outcome) ?? 0];
    const pooled = (was + is) / (earlier + later);
    const spread = pooled * (1 - pooled) * (1 / earlier + 1 / later);
    const size = Math.abs(is / later - was / earlier);
    // Total variation, less what two samples of one mix would show.
    excess += (size - Math.sqrt((2 / Math.PI) * spread)) / 2;
    variance += spread / 4;
    const moved = hasMoved([was, earlier], [is, later], outcomes.length);
    return { outcome, before: was / earlier, after: is / later, size, moved };
  });
  shifts.sort((a, b) => b.size - a.size);
  const broad = excess >= Math.max(LEAST_MIX_SHIFT, 4 * Math.sqrt(variance));
  return shifts.find(({ moved }) => moved || broad);
}
