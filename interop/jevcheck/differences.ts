import type { Fields, Trial } from "./generate.js";

/**
 * The listed difference that accounts for two verdicts on one question, if there is one. Each is a line of a report
 * without its case and question, or undefined for "unchanged".
 */
export function listedDifference(trial: Trial, id: string, name: string, theirs?: string, ours?: string) {
  const { defaults, cases } = trial.contract;
  const written = cases.find((one: Fields) => one.id === id).expect[name];
  const [before, after] = [trial.baseline, trial.candidate].map((replay) => replay[id]?.answers?.[name]);
  const yesFrom = defaults.noul_true_threshold ?? 0.5;
  const isFlip = (line?: string) => line?.endsWith("[flip]") === true;

  if (trial.mode === "compare" && isFlip(theirs) && ours !== undefined && !isFlip(ours)) {
    const level = (score: number) =>
      score % 1 === 0.5 || score % 1 === -0.5 ? 2 * Math.round(score / 2) : Math.round(score);
    const own = written.score_tolerance ?? defaults.score_tolerance;
    const tolerance = own === undefined ? 0.5 : (own ?? -1);
    const isRight = ({ choice, noul, score }: Fields) => {
      if (choice !== undefined) return choice === written.choice;
      if (noul !== undefined) return noul >= yesFrom === (written.noul_true ?? written.noul >= yesFrom);
      return level(score) === level(written.score) || Math.abs(score - written.score) <= tolerance + 1e-9;
    };
    return isRight(after) && !isRight(before) ? "a corrected mistake is fixed" : undefined;
  }
  // Only the rules on confidence may differ: a flip, a drift or a broken min_noul is the same in both.
  const statesNo = trial.mode === "eval" && written.noul_true !== true && (written.baseline_confidence ?? 1) < yesFrom;
  const aboutNo = after?.noul !== undefined && (after.noul < yesFrom || statesNo);
  const ofConfidence = (line?: string) => !isFlip(line) && !line?.includes("min_noul");
  if (!aboutNo || !ofConfidence(theirs) || !ofConfidence(ours)) return undefined;
  const sideOf = (yes: number) => (yes >= yesFrom ? yes : 1 - yes);
  const stated = statesNo ? 1 - written.baseline_confidence : written.baseline_confidence;
  const earlier = trial.mode === "compare" ? sideOf(before.noul) : (stated ?? 0);
  const low = sideOf(after.noul) < (written.min_confidence ?? defaults.min_confidence ?? 0) - 1e-12;
  const dropped =
    earlier - sideOf(after.noul) > (written.confidence_tolerance ?? defaults.confidence_tolerance ?? 1) + 1e-9;
  return (low || dropped) === (ours !== undefined) ? 'a confident "no" is confident' : undefined;
}
