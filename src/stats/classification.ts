/** The chance that a positive row outscores a negative one, a tie counting half. Null unless there are both. */
export function auroc(scores: ArrayLike<number>, positives: ArrayLike<number>): number | null {
  const parted = new Float64Array(scores.length);
  let positiveCount = 0;
  for (let row = 0, end = scores.length; row < scores.length; row++) {
    parted[positives[row] ? positiveCount++ : --end] = scores[row]!;
  }
  const negatives = parted.subarray(positiveCount).sort();
  if (positiveCount === 0 || negatives.length === 0) return null;

  let wins = 0;
  let below = 0;
  let notAbove = 0;
  for (const score of parted.subarray(0, positiveCount).sort()) {
    while (below < negatives.length && negatives[below]! < score) below++;
    while (notAbove < negatives.length && negatives[notAbove]! <= score) notAbove++;
    wins += (below + notAbove) / 2;
  }
  return wins / (positiveCount * negatives.length);
}

export interface ConfusionRates {
  readonly truePositives: number;
  readonly falsePositives: number;
  readonly falseNegatives: number;
  readonly trueNegatives: number;
  readonly precision: number | null;
  readonly recall: number | null;
  readonly specificity: number | null;
  readonly f1: number | null;
}

/** Both lists hold 1 for yes and 0 for no. */
export function confusionRates(predicted: ArrayLike<number>, actual: ArrayLike<number>): ConfusionRates {
  const cells: [number, number, number, number] = [0, 0, 0, 0];
  for (let row = 0; row < predicted.length; row++) cells[(predicted[row] ? 2 : 0) + (actual[row] ? 1 : 0)]!++;
  const [trueNegatives, falseNegatives, falsePositives, truePositives] = cells;
  return {
    truePositives,
    falsePositives,
    falseNegatives,
    trueNegatives,
    precision: shareOf(truePositives, falsePositives),
    recall: shareOf(truePositives, falseNegatives),
    specificity: shareOf(trueNegatives, falsePositives),
    f1: shareOf(2 * truePositives, falsePositives + falseNegatives),
  };
}

function shareOf(part: number, rest: number): number | null {
  return part + rest === 0 ? null : part / (part + rest);
}
