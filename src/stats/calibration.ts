const BINS = 10;

/** From this variance on, the normal approximation to a bin's expected gap is within about 0.5%. */
const NORMAL_VARIANCE = 25;

export interface ReliabilityBin {
  /** The bin holds `low <= probability < high`, and the last one holds 1 too. */
  readonly low: number;
  readonly high: number;
  readonly count: number;
  readonly meanProbability: number | null;
  readonly accuracy: number | null;
}

function binOf(probability: number): number {
  return Math.min(Math.floor(probability * BINS), BINS - 1);
}

/** All ten bins, empty ones included. */
export function reliabilityBins(probabilities: ArrayLike<number>, hits: ArrayLike<number>): ReliabilityBin[] {
  const counts = new Int32Array(BINS);
  const claimed = new Float64Array(BINS);
  const right = new Float64Array(BINS);
  for (let row = 0; row < probabilities.length; row++) {
    const bin = binOf(probabilities[row]!);
    counts[bin]!++;
    claimed[bin]! += probabilities[row]!;
    right[bin]! += hits[row]!;
  }
  return Array.from(counts, (count, bin) => ({
    low: bin / BINS,
    high: (bin + 1) / BINS,
    count,
    meanProbability: count ? claimed[bin]! / count : null,
    accuracy: count ? right[bin]! / count : null,
  }));
}

/** Expected calibration error: the gap between probability and accuracy, averaged over the bins by their counts. */
export function ece(probabilities: ArrayLike<number>, hits: ArrayLike<number>): number | null {
  if (probabilities.length === 0) return null;
  let gaps = 0;
  for (const { count, meanProbability, accuracy } of reliabilityBins(probabilities, hits)) {
    if (count) gaps += count * Math.abs(meanProbability! - accuracy!);
  }
  return gaps / probabilities.length;
}

/** The ECE that chance alone gives, on average, to a perfectly calibrated engine with these probabilities. */
export function eceFloor(probabilities: ArrayLike<number>): number | null {
  if (probabilities.length === 0) return null;
  // Hits and misses stray from their means by the same amount, so each bin counts the rarer of the two.
  const chances = Array.from({ length: BINS }, (): number[] => []);
  for (let row = 0; row < probabilities.length; row++) {
    const probability = probabilities[row]!;
    const rarer = Math.min(probability, 1 - probability);
    if (rarer > 0) chances[binOf(probability)]!.push(rarer);
  }
  return chances.reduce((total, bin) => total + meanAbsoluteDeviation(bin), 0) / probabilities.length;
}

/** How far a count of independent events, each with a chance of at most a half, is from its mean on average. */
function meanAbsoluteDeviation(chances: readonly number[]): number {
  let expected = 0;
  let variance = 0;
  for (const chance of chances) {
    expected += chance;
    variance += chance * (1 - chance);
  }
  if (variance >= NORMAL_VARIANCE) return Math.sqrt((2 * variance) / Math.PI);

  // Shortfalls and excesses balance, so the counts below the mean are enough, and there are at most 50 of them.
  const masses = new Float64Array(Math.floor(expected) + 1);
  masses[0] = 1;
  for (const chance of chances) {
    for (let count = masses.length - 1; count > 0; count--)
      masses[count]! += chance * (masses[count - 1]! - masses[count]!);
    masses[0]! *= 1 - chance;
  }
  return 2 * masses.reduce((total, mass, count) => total + mass * (expected - count), 0);
}
