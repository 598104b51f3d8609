/** Room for engines that compute in single or half precision and do not round. */
const ARITHMETIC_SLACK = 1e-3;
/** However many options there are, a sum further off than this says nothing about them. */
const WIDEST_SUM_ERROR = 0.1;
const EPSILON = 1e-9;

/** The most that rounding can have moved a value: half a unit of the last decimal place that any of them uses. */
export function halfUnit(values: ArrayLike<number>, declaredDecimals = 2): number {
  let scale = 10 ** declaredDecimals;
  for (let at = 0; at < values.length; at++) {
    const value = values[at]!;
    while (scale < 1e7 && Math.abs(Math.round(value * scale) / scale - value) > 5e-8) scale *= 10;
  }
  return 0.5 / scale;
}

export function sumIsHonest(values: ArrayLike<number>, sum: number, decimals?: number): boolean {
  const error = Math.abs(sum - 1) - EPSILON;
  return error <= ARITHMETIC_SLACK || error <= Math.min(values.length * halfUnit(values, decimals), WIDEST_SUM_ERROR);
}

/** On a near tie, rounding can put the option that won one unit below another. */
export function gapIsHonest(values: ArrayLike<number>, gap: number, decimals?: number): boolean {
  return gap <= 1e-6 || gap <= 2 * halfUnit(values, decimals) + EPSILON;
}

/** A stated mean was rounded once itself, and each level's probability once. It may be of the rescaled ones. */
export function meanIsHonest(values: ArrayLike<number>, stated: number, decimals?: number): boolean {
  const levels = values.length;
  let mean = 0;
  let sum = 0;
  for (let level = 0; level < levels; level++) {
    mean += level * values[level]!;
    sum += values[level]!;
  }
  const rounding = halfUnit([stated], decimals) + (halfUnit(values, decimals) * levels * (levels - 1)) / 2;
  const error = Math.min(Math.abs(stated - mean), Math.abs(stated - mean / sum));
  return error <= Math.max(rounding, ARITHMETIC_SLACK * (levels - 1)) + EPSILON;
}

/** Drops float noise, so that 1 - 0.07 is 0.93 and meets a threshold or a bin edge of 0.93. */
export function tidy(probability: number): number {
  return Math.round(probability * 1e12) / 1e12;
}

/** As Python rounds, which the tools whose files we read do. */
export function roundHalfEven(value: number): number {
  const rounded = Math.round(value);
  return Math.abs(value % 1) === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}
