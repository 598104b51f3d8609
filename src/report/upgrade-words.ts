import type {
  LockVerdict,
  QuestionVerdict,
  RateVerdict,
  UpgradeEngine,
  UpgradeReport,
} from "../contracts/upgrade/results.js";
import { count, percent, percentWithInterval, points, signedPoints, UNKNOWN, whole } from "../core/format.js";

// What the terminal, the job summary and JUnit all say about an upgrade.

export function upgradeTitle({ from, to }: UpgradeReport): string {
  const name = ({ engine, run, models }: UpgradeEngine): string => {
    const details = [...models.filter((model) => model !== engine), ...(from.run === to.run ? [] : [run])];
    return details.length > 0 ? `${engine} (${details.join(", ")})` : engine;
  };
  return `Upgrade from ${name(from)} to ${name(to)}`;
}

export function upgradeTable({ questions }: UpgradeReport): { head: string[]; rows: string[][] } {
  return {
    head: ["question", "verdict", "cases", "differ", "from", "to", "change", "95% interval"],
    rows: questions.map(({ question, verdict, cases, differing, accuracy, difference, interval }) => [
      question,
      verdict,
      whole(cases),
      whole(differing),
      percent(accuracy.from),
      percent(accuracy.to),
      difference === null ? UNKNOWN : signedPoints(difference),
      interval === null ? UNKNOWN : interval.map(signedPoints).join(" to "),
    ]),
  };
}

export function findingsOn(one: QuestionVerdict, report: UpgradeReport): string[] {
  if (one.reason === "incomplete" || one.reason === "no_cases") return [groundsOf(one, report)];
  const tally = `The candidate gains ${count(one.gained, "case")} and loses ${whole(one.lost)}.`;
  return [
    one.guard ? `On all cases: ${groundsOf(one, report)}` : groundsOf(one, report),
    ...Object.entries(one.guard ?? {}).map(([name, rate]) => rateLine(name, rate)),
    ...(one.gained + one.lost > 0 ? [tally] : []),
    ...(one.labelled < one.cases || one.noise !== null ? noiseLines(one) : []),
    ...(one.lock ? lockLines(one.lock) : []),
  ];
}

function groundsOf(one: QuestionVerdict, { margin, from, to }: UpgradeReport): string {
  const loss = margin === 0 ? "any loss" : `a loss of ${points(margin)} points`;
  const further =
    one.further_cases === null
      ? ""
      : ` At these rates, about ${count(one.further_cases, "more case")} would make it a ${one.further_verdict}.`;
  switch (one.reason) {
    case "within_margin":
      return one.interval![0] > 0 ? "The candidate is better." : `The interval rules out ${loss}.`;
    case "any_labels":
      return `They differ so rarely that ${loss} is ruled out, whatever the missing labels are.`;
    case "worse":
      return one.interval![1] <= -margin
        ? "The candidate is worse by more than the margin."
        : `The candidate is worse, and ${loss} is not ruled out.`;
    case "needs_cases":
      return `The cases neither rule out ${loss} nor show that the candidate is worse.${further}`;
    case "needs_labels":
      return `Label the ${count(one.to_label, "case")} on which they differ to learn which is better.`;
    case "several_questions":
      return `The candidate looks worse, but with several tests at once chance could do that.${further}`;
    case "baseline_outage":
      return `The baseline missed ${count(one.baseline_outages, "case")}, enough to hide ${loss}. ${resume(from)}`;
    case "incomplete": {
      const down = from.incomplete ? from : to;
      return `${down.engine} gave too few answers for a verdict. ${resume(down)}`;
    }
    case "no_cases":
      return "No case was put to both engines.";
  }
}

function rateLine(name: string, { verdict, cases, difference, interval }: RateVerdict): string {
  const change = interval
    ? `${signedPoints(difference!)} points (${interval.map(signedPoints).join(" to ")})`
    : UNKNOWN;
  return `The guard's ${name}, on ${count(cases, "labelled case")}: ${verdict}. The change is ${change}.`;
}

function resume({ run }: UpgradeEngine): string {
  return `Run bench again with --out ${run} to ask what is missing.`;
}

function noiseLines({ disagreement, disagreement_interval, noise, noise_interval }: QuestionVerdict): string[] {
  if (disagreement === null) return [];
  return [
    `They disagree on ${percentWithInterval(disagreement, disagreement_interval)} of answers.`,
    noise === null
      ? "Bench with --repeats 2 to see how often the baseline disagrees with itself."
      : `The baseline disagrees with itself on ${percentWithInterval(noise, noise_interval)}.`,
  ];
}

function lockLines(lock: LockVerdict): string[] {
  const { changed_actions, now_acts, now_defers, acts_differently, coverage, new_policy: fresh } = lock;
  const kinds = `: it acts on ${whole(now_acts)} more, stops acting on ${whole(now_defers)}, and acts otherwise on ${whole(acts_differently)}`;
  const changed = `At the deployed ${lineName(lock.threshold)}, ${count(changed_actions, "action")} would change`;
  const bound = fresh.error_bound === null ? "its targets" : `an error of at most ${percent(fresh.error_bound)}`;
  const promise = `The candidate is ${fresh.status} at ${lineName(fresh.threshold)} for ${bound} (${percent(fresh.confidence_level)} confidence), and acts on ${percent(fresh.coverage)} of cases against the baseline's ${percent(coverage.from)}.`;
  return [
    `${changed}${changed_actions > 0 ? kinds : ""}.`,
    fresh.status === "advisory" ? `No threshold is certified for the candidate. ${fresh.reason}` : promise,
    `Lock: ${lockWords(lock)}.`,
  ];
}

function lockWords({ verdict, threshold, new_policy: fresh }: LockVerdict): string {
  if (verdict === "drop-in") return verdict;
  if (verdict === "worse") return "worse. It cannot act as often as the baseline without more wrong actions";
  const moved = threshold !== null && fresh.threshold !== null && threshold !== fresh.threshold;
  const safe = moved
    ? `safe at ${lineName(fresh.threshold)} instead of ${figure(threshold)}`
    : "safe with the new lock";
  if (verdict === "retune") return safe;
  return fresh.status === "advisory" ? verdict : `inconclusive. It is ${safe}, but acts less often, perhaps by chance`;
}

function lineName(threshold: number | null): string {
  return threshold === null ? "thresholds" : `threshold ${figure(threshold)}`;
}

/** With two decimals at least, and up to six, since thresholds crowd near 1. */
function figure(threshold: number): string {
  return threshold.toFixed(6).replace(/0{1,4}$/, "");
}

export function closingLines({ disagreements: file, new_lock }: UpgradeReport): string[] {
  return [
    file?.cases &&
      `${file.path} has ${count(file.cases, "case")} to label. Fill in "expected", then give it as --labels.`,
    new_lock &&
      `The new lock is ${new_lock}. Deploy it with the candidate: a gate refuses a model that its lock lacks.`,
  ].filter((line) => typeof line === "string");
}
