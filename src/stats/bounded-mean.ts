import { boundary } from "./search.js";

/** The shares of its wealth that each gambler stakes. Small ones suit many noisy values, and large ones a clear lead. */
const STAKES = [0.02, 0.05, 0.12, 0.3, 0.6, 0.95];

/**
 * A bound that the true mean is above, except with chance `risk`, for independent values that cannot go under `least`.
 * It holds for any distribution and any number of values.
 *
 * Gamblers bet on each value that the mean exceeds a guess. If it does not, their average wealth is expected to stay at
 * 1 or less, so by Markov's inequality it seldom reaches 1 / risk. The idea is that of Waudby-Smith and Ramdas; fixed
 * stakes make the result independent of the values' order.
 */
export function meanLowerBound(values: readonly number[], least: number, risk: number): number {
  const isRuledOut = (guess: number): boolean => {
    let wealth = 0;
    for (const stake of STAKES) {
      let growth = 0;
      for (const value of values) growth += Math.log1p((stake * (value - guess)) / (guess - least));
      wealth += Math.exp(growth);
    }
    return wealth >= STAKES.length / risk;
  };
  return boundary(
    least,
    values.reduce((most, value) => Math.max(most, value), least),
    isRuledOut,
  );
}
