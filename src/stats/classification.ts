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
