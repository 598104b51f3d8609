import { count, dollars, fixed, milliseconds, percent, printable, UNKNOWN, whole } from "../../core/format.js";
import type { Calibration, Choice } from "../../policy/calibrate.js";
import type { Candidate, Line, Policy } from "../../policy/lock.js";
import { rankingPromise } from "../kinds.js";
import { boundPercent, plainPercent, probabilityText } from "../words.js";
import { paint, table } from "./table.js";

type Policies = readonly Policy[];

const LOOK_NOTES: Record<Choice["look"], readonly string[]> = {
  new: [],
  repeat: ["This repeats an earlier calibration, so it costs no confidence."],
  free: ["Nothing could have passed, whatever the labels, so trying this target again costs no confidence."],
};

/** For each question: what may be acted on and with what promise, then the figures behind it. */
export function calibrateText({ policies, choices }: Pick<Calibration, "policies" | "choices">): string {
  return choices
    .map((choice) => {
      const own = policies.filter(({ question }) => question === choice.question);
      const chosen = own.find(({ id }) => id === choice.policy);
      const sections = [
        `${paint.bold(printable(choice.question))}\n${indented([...conclusion(chosen), ...LOOK_NOTES[choice.look]])}`,
        chosen && !chosen.ranking ? summary(own) : "",
        indented(own.flatMap(remarks)),
        linesTable(own),
        frontierTable(choice),
        offersTable(own),
      ];
      return sections.filter(Boolean).join("\n\n");
    })
    .join("\n\n");
}

function indented(lines: readonly string[]): string {
  return lines.map((line) => `  ${printable(line)}`).join("\n");
}

function probability(value: number | null): string {
  return value === null ? UNKNOWN : probabilityText(value);
}

function conclusion(policy: Policy | undefined): string[] {
  if (!policy) return ["No engine meets the target: each policy below is advisory, and a gate never applies one."];
  if (policy.ranking) return [`With ${policy.engine}, rerank (${policy.status}).`, rankingPromise(policy)];
  const { engine, guard, targets, coverage, fallback } = policy;
  const unit = policy.unit === "group" ? ", each group counting once" : "";
  const terms = `at ${boundPercent(policy.confidence_level, Math.floor)} confidence, if traffic resembles these cases${unit}.`;
  const caveat = policy.status === "validated" ? ["Validated on a holdout, and not certified."] : [];
  if (guard) {
    return [
      `With ${engine}, quarantine at ${probability(guard.quarantine)} or above, ${guard.warn < guard.quarantine ? `warn from ${probability(guard.warn)}, ` : ""}and allow the rest.`,
      ...caveat,
      `Of the cases that it answers, that quarantines at least ${boundPercent(guard.recall_bound, Math.floor)} of true yeses and at most ${boundPercent(guard.false_positive_bound, Math.ceil)} of true noes, ${terms}`,
    ];
  }
  const confirm = policy.confirm_coverage > 0 ? `confirm ${percent(policy.confirm_coverage)}, ` : "";
  const promise = `At most ${boundPercent(policy.error_bound!, Math.ceil)} of the answers acted on are wrong, ${terms}`;
  return [
    `With ${engine}, act on ${percent(coverage)} of cases, ${confirm}and hand the rest to ${fallback}.`,
    ...caveat,
    promise,
    ...(confirm && policy.status === "certified"
      ? [`With those confirmed, at most ${plainPercent(targets.confirm_error!)} are wrong.`]
      : []),
  ];
}

function summary(policies: Policies): string {
  const rows = policies.map((policy) => {
    const { engine, status, stages, cases } = policy;
    if (status === "advisory") return [engine, status, UNKNOWN, UNKNOWN, UNKNOWN, whole(cases)];
    const lines = stages.flatMap((stage) => stage.lines);
    const threshold = lines.length > 1 ? "see below" : probability(policy.threshold);
    return [engine, status, threshold, percent(policy.coverage), wrongOf(policy), whole(cases)];
  });
  return table(["engine", "status", "threshold", "coverage", "wrong", `${policies[0]!.unit}s`], rows, 2);
}

function wrongOf({ errors, accepted }: Pick<Line, "errors" | "accepted">): string {
  return `${whole(errors)} of ${whole(accepted)}`;
}

function remarks({
  engine,
  reason,
  grey_zone: zone,
  temperature,
  guard,
  ranking,
  status,
  errors,
  cases,
}: Policy): string[] {
  const said: string[] = reason === null ? [] : [reason];
  if (ranking)
    said.push(`NDCG ${fixed(ranking.ndcg)}, ${status}. It made ${whole(errors)} of ${whole(cases)} orders worse.`);
  if (zone) {
    const yes = zone.yes === null ? "never yes" : `yes at ${probability(zone.yes)} or above`;
    said.push(
      `By the probability of yes: ${yes}, ${zone.no === null ? "never no" : `no at ${probability(zone.no)} or below`}.`,
    );
  }
  if (guard) {
    const noes = `${whole(guard.false_positives)} of ${count(guard.negatives, "no", "noes")}`;
    said.push(`Quarantined ${whole(guard.caught)} of ${count(guard.positives, "yes", "yeses")}, and ${noes}.`);
  }
  if (temperature) {
    const loss = `where the label is an option, held-out log loss goes from ${fixed(temperature.log_loss_before)} to ${fixed(temperature.log_loss_after)}`;
    said.push(`Temperature ${fixed(temperature.value, 2)} is ${temperature.kept ? "kept" : "not kept"}: ${loss}.`);
  }
  return said.map((text) => `${engine}: ${text}`);
}

function linesTable(policies: Policies): string {
  const rows = policies.flatMap(({ engine, status, stages, pooled }) => {
    const lines = stages.flatMap((stage) => stage.lines.map((line) => ({ stage: stage.engine, line })));
    const isPlain = lines.length === 1 && lines[0]!.line.confirm_threshold === null;
    if (status === "advisory" || isPlain) return [];
    return lines.map(({ stage, line }) => {
      const answer = line.option ?? (lines.some((one) => one.line.option !== null) ? "any other" : "any");
      const lack = line.labels_needed === null ? "not met" : `needs ${whole(line.labels_needed)} more cases`;
      return [
        engine,
        stages.length > 1 ? `${answer}, from ${stage}` : answer,
        `${plainPercent(line.max_error)}${pooled ? " together" : ""}`,
        probability(line.threshold),
        probability(line.confirm_threshold),
        line.threshold === null ? lack : wrongOf(line),
      ];
    });
  });
  return rows.length > 0 ? table(["engine", "answer", "target", "act at", "confirm at", "wrong"], rows, 2) : "";
}

function frontierTable({ frontier, by }: Choice): string {
  if (frontier.length < 2) return "";
  const rows = frontier.map((one) => [
    `${one.chosen ? "*" : " "} ${one.engine}`,
    one.thresholds.includes(null) ? "see above" : one.thresholds.map(probability).join(", "),
    one.stages.length > 1 ? percent(one.escalated) : "",
    percent(one.coverage),
    milliseconds(one.latency_ms),
    dollars(one.usd_per_1k),
    ...(by === "cost" ? [dollars(one.total_usd_per_1k)] : []),
  ]);
  const head = ["", "thresholds", "passed on", "coverage", "mean time", "calls per 1k"];
  const title =
    by === "cost" ? "The choice, then the cheapest:" : "The choice, then the widest (--review-cost chooses by cost):";
  const [winner, next] = frontier as [Candidate, Candidate];
  const overtook = by === "cost" ? winner.total_usd_per_1k! > next.total_usd_per_1k! : winner.coverage < next.coverage;
  const why = overtook ? `\n  * Cheaper or faster than the next, and within a standard error of its coverage.` : "";
  return `  ${title}\n${table(by === "cost" ? [...head, "with review"] : head, rows, 2)}${why}`;
}

function offersTable(policies: Policies): string {
  const offering = policies.filter(({ offers }) => offers.some(({ coverage }) => coverage > 0));
  if (offering.length === 0) return "";
  const head = ["max error", ...offering[0]!.offers.map(({ max_error }) => plainPercent(max_error))];
  const rows = offering.map(({ engine, offers }) => [
    engine,
    ...offers.map(({ coverage }) => (coverage > 0 ? percent(coverage) : "none")),
  ]);
  return `  Coverage on offer at other targets (a preview; taking one is another look):\n${table(head, rows)}`;
}
